/** Angles as fractions of a turn, from arithmetic that every JavaScript engine rounds alike. */

const TAYLOR_TERMS = 8;

/** The cosine and sine of `turns` whole circles. */
export function unitCircle(turns: number): [cosine: number, sine: number] {
  const fraction = turns - Math.floor(turns);
  const quarters = Math.round(4 * fraction);
  const angle = 2 * Math.PI * (fraction - quarters / 4);
  const square = angle * angle;
  let [cosine, sine] = [1, 1];
  for (let order = 2 * TAYLOR_TERMS; order > 0; order -= 2) {
    cosine = 1 - cosine * (square / (order * (order - 1)));
    sine = 1 - sine * (square / (order * (order + 1)));
  }
  const sign = quarters & 2 ? -1 : 1;
  sine *= sign * angle;
  cosine *= sign;
  return quarters & 1 ? [-sine, cosine] : [cosine, sine];
}

function arccotangent(x: bigint, one: bigint): bigint {
  let sum = 0n;
  for (let [power, order] = [one / x, 1n]; power !== 0n; order += 2n) {
    sum += power / order;
    power /= -x * x;
  }
  return sum;
}

const PRECISION = 1280n;

/**
 * For each exponent from `lowest`, the fraction of a turn that 2^exponent radians leave: 96 bits,
 * the most significant word first, in four words.
 */
export function turnsOfPowers(lowest: number, count: number): Uint32Array {
  const one = 1n << PRECISION;
  const circle = 32n * arccotangent(5n, one) - 8n * arccotangent(239n, one);
  const turnsPerRadian = (one * one) / circle;
  const table = new Uint32Array(4 * count);
  for (let row = 0; row < count; row++) {
    for (let word = 0; word < 3; word++) {
      const places = PRECISION - BigInt(lowest + row + 32 * (word + 1));
      table[4 * row + word] = Number(BigInt.asUintN(32, turnsPerRadian >> places));
    }
  }
  return table;
}
