import type { Sheet } from './tables.ts';

type Columns = Sheet['columns'];

/** Of the finite values. */
export function rangeOf(columns: Columns): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  for (const { values } of columns) {
    for (const each of values) {
      const value = Number(each);
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  return low <= high ? [low, high] : [0, 0];
}

/** A row is a pixel: words that are opaque colours, or else its first channels over their range. */
export function pixelsOf({ rows, columns }: Sheet): { bytes: Uint8ClampedArray; key: string } {
  const [{ values: first }] = columns;
  if (
    columns.length === 1 &&
    first instanceof Uint32Array &&
    first.every((word) => word >>> 24 === 255)
  )
    return {
      bytes: new Uint8ClampedArray(first.slice().buffer),
      key: 'each word as red, green and blue bytes',
    };
  const channels = columns.slice(0, 3);
  const [least, most] = rangeOf(channels);
  const isUnit = channels.length > 1 && least >= 0 && most <= 1;
  const [low, high] = isUnit ? [0, 1] : [least, most];
  const bytes = new Uint8ClampedArray(4 * rows).fill(255);
  for (let k = 0; k < 3; k++) {
    const values = channels[channels.length === 1 ? 0 : k]?.values;
    for (let row = 0; row < rows; row++)
      bytes[4 * row + k] = values ? (255 * (Number(values[row]) - low)) / (high - low || 1) : 0;
  }
  const [from, to] = [low, high].map((end) => Number(end.toPrecision(6)));
  const colours = channels
    .map(({ name }, k) => `${name} in ${['red', 'green', 'blue'][k]}`)
    .join(', ');
  return {
    bytes,
    key:
      channels.length === 1
        ? `black is ${from} and white is ${to}`
        : `${colours}, from ${from} to ${to}`,
  };
}
