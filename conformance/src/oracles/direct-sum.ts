/** Non-uniform Fourier sums from their definition, in double precision. */
type Numbers = ArrayLike<number>;

/** Σ values[j]·exp(sign·i·targets[k]·sources[j]) for each k, with complex parts in turn. */
export function directSum(
  sources: Numbers,
  values: Numbers,
  targets: Numbers,
  dimensions: number,
  sign: number,
): Float64Array {
  const sums = new Float64Array((2 * targets.length) / dimensions);
  for (let k = 0; k < sums.length / 2; k++) {
    for (let j = 0; j < values.length / 2; j++) {
      let angle = 0;
      for (let axis = 0; axis < dimensions; axis++)
        angle += targets[k * dimensions + axis] * sources[j * dimensions + axis];
      const [cosine, sine] = [Math.cos(angle), sign * Math.sin(angle)];
      sums[2 * k] += values[2 * j] * cosine - values[2 * j + 1] * sine;
      sums[2 * k + 1] += values[2 * j] * sine + values[2 * j + 1] * cosine;
    }
  }
  return sums;
}

/** A product as its nearest double and the rest, by Dekker's method. */
function wholeProduct(a: number, b: number): [number, number] {
  const [[a1, a2], [b1, b2]] = [a, b].map((x) => {
    const leading = 134217729 * x - (134217729 * x - x);
    return [leading, x - leading];
  });
  return [a * b, a1 * b1 - a * b + a1 * b2 + a2 * b1 + a2 * b2];
}

/** The same, but slower and good to 1e-15: no phase is rounded, and no sum loses digits. */
export function preciseSum(
  sources: Numbers,
  values: Numbers,
  targets: Numbers,
  dimensions: number,
  sign: number,
): Float64Array {
  const sums = new Float64Array((2 * targets.length) / dimensions);
  const lost = new Float64Array(sums.length);
  for (let k = 0; k < sums.length / 2; k++) {
    for (let j = 0; j < values.length / 2; j++) {
      let term = [values[2 * j], values[2 * j + 1]];
      for (let axis = 0; axis < dimensions; axis++) {
        for (const angle of wholeProduct(
          targets[k * dimensions + axis],
          sources[j * dimensions + axis],
        )) {
          const [cosine, sine] = [Math.cos(angle), sign * Math.sin(angle)];
          term = [term[0] * cosine - term[1] * sine, term[0] * sine + term[1] * cosine];
        }
      }
      for (let at = 2 * k; at < 2 * k + 2; at++) {
        const [before, addend] = [sums[at], term[at & 1] - lost[at]];
        sums[at] += addend;
        lost[at] = sums[at] - before - addend;
      }
    }
  }
  return sums;
}

/** The frequencies of a row-major array of modes, each axis rising from -⌊N/2⌋. */
export function modeFrequencies(modes: readonly number[]): Float64Array {
  const strides = modes.map((_, axis) => modes.slice(axis + 1).reduce((a, b) => a * b, 1));
  return new Float64Array(modes.length * modes[0] * strides[0]).map((_, at) => {
    const axis = at % modes.length;
    return (Math.floor(at / modes.length / strides[axis]) % modes[axis]) - (modes[axis] >> 1);
  });
}

/** Type 1 or 2. The library's sine reduces the points first, which is exact at any size. */
export function periodicSum(
  type: 1 | 2,
  points: Numbers,
  values: Numbers,
  modes: readonly number[],
  sign: number,
): Float64Array {
  const reduced = Float64Array.from(points, (x) => Math.atan2(Math.sin(x), Math.cos(x)));
  const ends = [reduced, modeFrequencies(modes)];
  return directSum(ends[type - 1], values, ends[2 - type], modes.length, sign);
}

/** ‖actual - expected‖ / ‖expected‖, which is NaN if their lengths differ. */
export function relativeError(actual: Numbers, expected: Numbers): number {
  let [wrong, whole] = [0, 0];
  for (let at = 0; at < Math.max(actual.length, expected.length); at++) {
    wrong += (actual[at] - expected[at]) * (actual[at] - expected[at]);
    whole += expected[at] * expected[at];
  }
  return Math.sqrt(wrong / whole);
}
