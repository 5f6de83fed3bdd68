/** Which page of a TIFF file is which plane, by the descriptions of ImageJ and of tifffile. */
import type { Channel, Point, Stack } from '../types.ts';
import { viewOf } from './file-bytes.ts';

export interface PageStack extends Stack {
  /** The page of each plane. */
  readonly pages: readonly number[];
  readonly stagePosition?: Point;
  readonly series?: number;
}

export type Counts = Readonly<Record<'C' | 'Z' | 'T', number>>;
export type Axis = keyof Counts;

const MICROMETRES: readonly [RegExp, number][] = [
  [/^([uµμ]m|\\u00b5m|microns?|micromet(er|re)s?)$/i, 1],
  [/^(nm|nanomet(er|re)s?)$/i, 1e-3],
  [/^(Å|\\u00c5|angstroms?)$/i, 1e-4],
  [/^pm$/, 1e-6],
  [/^(mm|millimet(er|re)s?)$/i, 1e3],
  [/^cm$/i, 1e4],
  [/^(m|met(er|re)s?)$/i, 1e6],
  [/^in(ch(es)?)?$/i, 25400],
];

/** NaN for what is no unit of length. */
export const micrometresIn = (unit: string): number =>
  MICROMETRES.find(([form]) => form.test(unit))?.[1] ?? NaN;

/** The number of a plane in a file whose axes run in `order`, the fastest first. */
export function indexIn(order: readonly Axis[], counts: Counts, place: Counts): number {
  return order.reduceRight((index, axis) => index * counts[axis] + place[axis], 0);
}

export function placeIn(order: readonly Axis[], counts: Counts, index: number): Counts {
  const place = { C: 0, Z: 0, T: 0 };
  let rest = index;
  for (const axis of order) {
    place[axis] = rest % counts[axis];
    rest = Math.floor(rest / counts[axis]);
  }
  return place;
}

export const OUR_ORDER: readonly Axis[] = ['C', 'Z', 'T'];

function stackOf(order: readonly Axis[], counts: Counts, pageCount: number): PageStack {
  const planes = counts.C * counts.Z * counts.T;
  if (
    planes !== pageCount ||
    !Object.values(counts).every((count) => Number.isInteger(count) && count > 0)
  )
    throw new Error(`it describes ${planes} planes, and has ${pageCount} pages`);
  return {
    channels: Array.from({ length: counts.C }, () => ({})),
    slices: counts.Z,
    frames: counts.T,
    pages: Array.from({ length: planes }, (_, plane) =>
      indexIn(order, counts, placeIn(OUR_ORDER, counts, plane)),
    ),
  };
}

/** Pages that nothing describes are taken for slices. */
export function plainStack(description: string, pageCount: number): PageStack {
  if (/^\{.*"truncated": true/.test(description))
    throw new Error('only its first plane has a page; save it without truncate');
  const shape = /^\{.*"shape": \[([\d, ]+)\]/.exec(description)?.[1].split(',').map(Number) ?? [];
  const axes =
    /"axes": "([CZT]+)YXS?"/.exec(description)?.[1] ??
    (shape.length === 4 && shape[0] * shape[1] === pageCount ? 'ZC' : '');
  const [C, Z, T] = OUR_ORDER.map((axis) => shape[axes.indexOf(axis)] ?? 1);
  return C * Z * T === pageCount
    ? stackOf([...axes].toReversed() as Axis[], { C, Z, T }, pageCount)
    : stackOf(OUR_ORDER, { C: 1, Z: pageCount, T: 1 }, pageCount);
}

/** `resolution` is in pixels to the description's unit. */
export function imageJStack(
  description: string,
  pageCount: number,
  resolution: Point,
  palettes: readonly Uint16Array[],
): PageStack {
  const valueOf = (key: string): string | undefined =>
    new RegExp(`^${key}=(.*)$`, 'm').exec(description)?.[1].trim();
  const [C, T] = ['channels', 'frames'].map((key) => Number(valueOf(key) ?? 1));
  const Z = Number(valueOf('slices') ?? Number(valueOf('images') ?? pageCount) / (C * T));
  const [x, y, z] = ['unit', 'yunit', 'zunit'].map((key) =>
    micrometresIn(valueOf(key) ?? valueOf('unit') ?? ''),
  );
  const stated = [...(valueOf('order') ?? '').toUpperCase()] as Axis[];
  const order = stated.toSorted().join('') === 'CTZ' ? stated : OUR_ORDER;
  const stack = stackOf(order, { C, Z, T }, pageCount);
  return {
    ...stack,
    channels: stack.channels.map((_, channel): Channel => ({ palette: palettes[channel] })),
    pixelSize: pixelSizeOf(x / resolution.x, y / resolution.y, z * Number(valueOf('spacing'))),
  };
}

export function pixelSizeOf(x: number, y: number, z = NaN): Stack['pixelSize'] {
  const [hasX, hasY, hasZ] = [x, y, z].map((length) => length > 0 && length < Infinity);
  return hasX ? { x, y: hasY ? y : x, ...(hasZ && { z }) } : undefined;
}

/** ImageJ's private field is a list of types with their counts, and then the entries, of `lengths` bytes. */
export function imageJPalettes(bytes: Uint8Array, lengths: readonly number[]): Uint16Array[] {
  const view = viewOf(bytes);
  const palettes: Uint16Array[] = [];
  const isLittle = bytes[0] === 0x4a;
  for (let at = 4, entry = 1, start = lengths[0]; at + 8 <= lengths[0]; at += 8) {
    const isTable = view.getUint32(at, isLittle) === 0x6c757473;
    for (let left = view.getUint32(at + 4, isLittle); left > 0 && entry < lengths.length; left--) {
      const content = bytes.subarray(start, (start += lengths[entry++]));
      if (isTable && content.length === 3 * 256)
        palettes.push(Uint16Array.from(content, (level) => 257 * level));
    }
  }
  return palettes;
}
