/** IEEE 754's half floats from their definition: a list of them all, which rounding searches. */

const INFINITY = 0x7c00;
const SIGN = 0x8000;

let list: Float64Array | undefined;

/** By their bits. In infinity's place is 65,536, which is what rounding takes it for. */
function sizes(): Float64Array {
  if (list) return list;
  list = new Float64Array(INFINITY + 1);
  let step = 1 / 0x1000000;
  for (let bits = 1; bits <= INFINITY; bits++) {
    list[bits] = list[bits - 1] + step;
    if (bits % 1024 === 0 && bits > 1024) step *= 2;
  }
  return list;
}

export function halfFromBits(bits: number): number {
  const index = bits % SIGN;
  const size = index < INFINITY ? sizes()[index] : index === INFINITY ? Infinity : NaN;
  return bits >= SIGN ? -size : size;
}

export function halfToBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const [all, size] = [sizes(), Math.abs(value)];
  let [low, high] = [0, INFINITY];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (all[middle] <= size) low = middle;
    else high = middle;
  }
  const halfway = (all[low] + all[high]) / 2;
  const nearest = size < halfway || (size === halfway && low % 2 === 0) ? low : high;
  return value < 0 || Object.is(value, -0) ? nearest + SIGN : nearest;
}

export const nearestHalf = (value: number): number => halfFromBits(halfToBits(value));

/** Zeros, the ends of each range, ties, infinities and NaNs. */
export const EDGE_HALVES: readonly number[] = [
  0, 1, 2, 3, 0x1ff, 0x200, 0x3ff, 0x400, 0x401, 0x7ff, 0x800, 0x1000, 0x1400, 0x3555, 0x37ff,
  0x3800, 0x3bff, 0x3c00, 0x3c01, 0x3e00, 0x4100, 0x4200, 0x4c00, 0x5bff, 0x6400, 0x67ff, 0x6800,
  0x7bfe, 0x7bff, 0x7c00, 0x7c01, 0x7e00, 0x7fff,
].flatMap((bits) => [bits, bits + SIGN]);
