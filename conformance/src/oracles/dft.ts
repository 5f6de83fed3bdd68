/** The transform by its definition, in doubles, along each axis of a batch of row-major arrays. */
export function directTransform(
  values: ArrayLike<number>,
  shape: readonly number[],
  sign: number,
): Float64Array {
  let current = Float64Array.from(values);
  let stride = 1;
  for (const length of shape.toReversed()) {
    const angles = Float64Array.from({ length }, (_, k) => (sign * 2 * Math.PI * k) / length);
    const [cosines, sines] = [angles.map(Math.cos), angles.map(Math.sin)];
    const next = new Float64Array(current.length);
    for (let at = 0; at < current.length / 2; at++) {
      const k = Math.floor(at / stride) % length;
      for (let j = 0, turn = 0; j < length; j++, turn = (turn + k) % length) {
        const from = 2 * (at + (j - k) * stride);
        next[2 * at] += current[from] * cosines[turn] - current[from + 1] * sines[turn];
        next[2 * at + 1] += current[from] * sines[turn] + current[from + 1] * cosines[turn];
      }
    }
    current = next;
    stride *= length;
  }
  return current;
}

export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  let [error, size] = [0, 0];
  for (let at = 0; at < expected.length; at++) {
    error += (actual[at] - expected[at]) ** 2;
    size += expected[at] ** 2;
  }
  return Math.sqrt(error / size);
}
