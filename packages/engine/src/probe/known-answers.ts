import { f32x4, localArray, range, select, type Op, type Value } from '@isobit/ir';

type Number32 = 'f32' | 'i32' | 'u32';

export interface KnownAnswer<S extends Number32 = Number32> {
  /** For the report, in terms of the operands `a` and `b`. */
  readonly formula: string;
  readonly type: S;
  readonly resultType: Number32;
  readonly operands: readonly [number, number];
  /** It is computed twice: with `b` loaded, and with `b` a literal. */
  compute(a: Value<S>, b: Value<S>): Value<Number32>;
  readonly answer: number;
  /** The operations to do without if the answer is wrong, one more at each try. */
  readonly suspects: readonly Op[];
  /** Lowering makes up for it on a GPU, at a cost. */
  readonly isOptional?: boolean;
}

function known<S extends Number32>(
  type: S,
  formula: string,
  operands: [number, number],
  answer: number,
  compute: KnownAnswer<S>['compute'],
  ...suspects: Op[]
): KnownAnswer {
  return { formula, type, resultType: type, operands, compute, answer, suspects } as KnownAnswer;
}

const giving = (resultType: Number32, answer: KnownAnswer): KnownAnswer => ({
  ...answer,
  resultType,
});

function fromLocalArray(a: Value<'u32'>, b: Value<'u32'>): Value<'u32'> {
  const table = localArray('u32', 64);
  range(0, 64, (k) => table.put(k, k.mul(b)));
  return table.at(a);
}

/** Each is an operation that some driver is known to get wrong, or that a language leaves open. */
// prettier-ignore
const integerAnswers = (): KnownAnswer[] => [
  // Apple GPUs
  known('u32', 'a / b', [4294967294, 3], 1431655764, (a, b) => a.div(b), 'div'),
  known('u32', 'a % b', [4294967294, 3], 2, (a, b) => a.rem(b), 'rem', 'div'),
  known('u32', 'element a of a local array of multiples of b', [37, 3], 111, fromLocalArray),
  // NVIDIA, and drivers that divide in floats
  known('i32', 'a % b', [-1, 768], -1, (a, b) => a.rem(b), 'rem', 'div'),
  known('u32', 'a % b', [91, 7], 0, (a, b) => a.rem(b), 'rem', 'div'),
  // Adreno
  known('u32', 'a | b', [12568701, 771751936], 784320637, (a, b) => a.or(b)),
  giving('u32', known('i32', 'u32(a) >> b', [-5, 31], 1, (a, b) => a.bitcast('u32').shr(b.bitcast('u32')), 'shr')),
  known('i32', 'a >> b', [-77, 3], -10, (a, b) => a.shr(b), 'shr'),
  known('i32', 'a + b * i32(a < b)', [5, 9], 14, (a, b) => a.add(b.mul(a.lt(b).to('i32'))), 'convert'),
  // Signed overflow is undefined in Metal and DXIL.
  known('i32', 'max(a + b, a)', [0x7fffffff, 1], 0x7fffffff, (a, b) => a.add(b).max(a), 'max'),
  known('i32', 'a * b >> 1', [0x40000001, 2], -0x3fffffff, (a, b) => a.mul(b).shr(1), 'shr'),
  known('i32', 'max(abs(a), b)', [-0x80000000, -1], -1, (a, b) => a.abs().max(b), 'abs', 'max'),
  known('u32', 'the high word of a * b', [0xffffffff, 0xfffffffd], 0xfffffffc, (a, b) => a.mulHigh(b), 'mulHigh'),
  known('u32', 'countOnes(a)', [0xf0f00001, 0], 9, (a) => a.countOnes(), 'countOnes'),
  known('u32', 'leadingZeros(a)', [0x01ffffff, 0], 7, (a) => a.leadingZeros(), 'leadingZeros'),
  known('u32', 'trailingZeros(a)', [0, 0], 32, (a) => a.trailingZeros(), 'trailingZeros'),
];

const TWO_TO_24 = 0x1000000;
const SMALLEST_NORMAL = 1.1754943508222875e-38;

/** Each has a different result if the driver rewrites it, or rounds in another way. */
// prettier-ignore
const floatAnswers = (): KnownAnswer[] => [
  known('f32', 'a * a - b', [4097, 16785408], 0, (a, b) => a.mul(a).sub(b)),
  known('f32', 'b - ((a + b) - a)', [TWO_TO_24, 1], 1, (a, b) => b.sub(a.add(b).sub(a))),
  known('f32', 'a * b + a * 3', [3, TWO_TO_24], 50331656, (a, b) => a.mul(b).add(a.mul(3))),
  known('f32', 'a * b * 3', [5592407, 3], 50331660, (a, b) => a.mul(b).mul(3)),
  known('f32', 'a + b', [TWO_TO_24, 3], TWO_TO_24 + 4, (a, b) => a.add(b)),
  known('f32', 'a * b', [-3, 0], -0, (a, b) => a.mul(b)),
  known('f32', 'a + b', [-0, 0], 0, (a, b) => a.add(b)),
  known('f32', '-(a - b)', [2, 2], -0, (a, b) => a.sub(b).neg()),
  known('f32', 'min(a, b)', [0, -0], 0, (a, b) => a.min(b)),
  known('f32', 'a / b', [5, 3], 5 / 3, (a, b) => a.div(b)),
  known('f32', 'sqrt(a)', [7, 0], Math.sqrt(7), (a) => a.sqrt()),
  known('f32', 'round(a)', [2.5, 0], 2, (a) => a.round()),
  giving('u32', known('f32', 'u32(a)', [3e9, 0], 3e9, (a) => a.to('u32'))),
  giving('i32', known('f32', 'i32(a)', [1e20, 0], 0x7fffffff, (a) => a.to('i32'))),
  giving('f32', known('u32', 'f32(a)', [0x80000081, 0], 0x80000100, (a) => a.to('f32'))),
];

const SMALLEST = SMALLEST_NORMAL / 0x800000;

const isNan = (x: Value<'f32'>): Value<'u32'> =>
  x.bitcast('u32').and(0x7fffffff).gt(0x7f800000).to('u32');

/** What lowering leaves to the hardware beyond the normal range. */
// prettier-ignore
const rangeAnswers = (): KnownAnswer[] => [
  known('f32', 'a * b', [3e38, -2], -Infinity, (a, b) => a.mul(b)),
  known('f32', 'a + b', [Infinity, -3e38], Infinity, (a, b) => a.add(b)),
  giving('u32', known('f32', 'isNaN(a - b)', [Infinity, Infinity], 1, (a, b) => isNan(a.sub(b)))),
  giving('u32', known('f32', 'isNaN(a * b)', [Infinity, 0], 1, (a, b) => isNan(a.mul(b)))),
  giving('u32', known('f32', 'isNaN(floor(a) + b)', [NaN, 2], 1, (a, b) => isNan(a.floor().add(b)))),
];

/** A copy keeps its bits even where arithmetic flushes. */
// prettier-ignore
const copyAnswers = (): KnownAnswer[] => [
  known('f32', 'b < 3 ? a : b', [-SMALLEST, 2], -SMALLEST, (a, b) => select(b.lt(3), a, b)),
];

/** A device may fail these. One that passes them all is spared the code for gradual underflow. */
// prettier-ignore
const subnormalAnswers = (): KnownAnswer[] => [
  known('f32', 'a + b', [3 * SMALLEST, -SMALLEST], 2 * SMALLEST, (a, b) => a.add(b)),
  known('f32', 'a * b', [5 * SMALLEST, 0.5], 2 * SMALLEST, (a, b) => a.mul(b)),
  known('f32', 'a * b + a in a vector', [SMALLEST, 3], 4 * SMALLEST, (a, b) => f32x4(a, b, b, a).mul(b).add(a).w),
];

// prettier-ignore
const flushAnswers = (): KnownAnswer[] => [
  known('f32', 'a * b', [-3 * SMALLEST_NORMAL, 0.25], -0, (a, b) => a.mul(b)),
  known('f32', 'a - b', [2 * SMALLEST_NORMAL, 2.5 * SMALLEST_NORMAL], -0, (a, b) => a.sub(b)),
];

export function knownAnswers(flush: boolean): KnownAnswer[] {
  const optional = flush ? [] : subnormalAnswers().map((each) => ({ ...each, isOptional: true }));
  const ofMode = flush ? flushAnswers() : copyAnswers();
  return [...integerAnswers(), ...floatAnswers(), ...rangeAnswers(), ...ofMode, ...optional];
}
