import {
  fromWords,
  isWide,
  lanesOf,
  scalarOf,
  toBits,
  toWords,
  Value,
  type Scalar,
  type Type,
  type WideScalar,
} from '@isobit/ir';
import { edgesOf, randomPair } from '../cases/wide/operands.ts';
import { bitsOfDouble } from '../cases/wide/subjects.ts';
import type { Dice } from '../dice.ts';

const INTEGER_EDGES = [
  0, 1, 2, 3, 7, 31, 32, 33, 255, 768, 0xffff, 0x10000, 0x1000001, 0x7fffffff, 0x80000000,
  0x80000001, 0xffffff80, 0xfffffffe, 0xffffffff,
];
const FLOAT_EDGES = [0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, 2, 3, 0.1, -7.1, 0.99999994];
/** Around the subnormals and around infinity, then NaNs: the one, a signalling one and a payload. */
const EXTREME_MAGNITUDES = [
  1, 3, 0x7fffff, 0x800000, 0x800001, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x7f800001, 0x7fd12345,
];
/** Exponents at which sums underflow, products underflow, and both overflow. */
const EXTREME_SPANS = [
  [-126, -100],
  [-80, -50],
  [60, 127],
] as const;

/** Most are ordinary, or NaN would soon swallow every result. */
function drawFloat(dice: Dice): number {
  if (!dice.oneIn(4))
    return dice.oneIn(4) ? toBits('f32', dice.pick(FLOAT_EDGES)) : dice.floatBits(-10, 10);
  const sign = dice.below(2) * 0x80000000;
  if (dice.oneIn(3)) return sign + (dice.word() >>> (9 + dice.below(8)));
  if (dice.oneIn(2)) return sign + dice.pick(EXTREME_MAGNITUDES);
  const [lowest, highest] = dice.pick(EXTREME_SPANS);
  return dice.floatBits(lowest, highest);
}

function drawWord(dice: Dice, scalar: Scalar): number {
  if (scalar === 'bool') return dice.below(2);
  if (scalar === 'f32') return drawFloat(dice);
  if (dice.oneIn(3)) return dice.pick(INTEGER_EDGES);
  return dice.oneIn(2) ? dice.below(20) : dice.word();
}

function drawWide(dice: Dice, scalar: WideScalar): bigint {
  if (dice.oneIn(6)) return dice.pick(edgesOf(scalar, 1));
  if (dice.oneIn(scalar === 'f64' ? 5 : 2)) return randomPair(scalar, dice)[0];
  return scalar === 'f64' ? bitsOfDouble((dice.word() | 0) / 3e7) : BigInt(dice.below(70));
}

export const drawWords = (dice: Dice, scalar: Scalar): number[] =>
  isWide(scalar) ? toWords('u64', drawWide(dice, scalar as WideScalar)) : [drawWord(dice, scalar)];

/** What JavaScript can pass as a number, so with no NaN but the one. */
export const drawNumber = (dice: Dice, scalar: Scalar): number[] =>
  toWords(scalar, fromWords(scalar, drawWords(dice, scalar))[0]);

/** The scalars to draw from: without the wide ones, or with the wide kin of each. */
export function scalarsFor(scalars: readonly Scalar[], wide: boolean | undefined): Scalar[] {
  if (!wide) return scalars.filter((scalar) => !isWide(scalar));
  return scalars.flatMap((scalar) => [scalar, scalar.replace('32', '64') as Scalar]);
}

export function drawLiteral(dice: Dice, type: Type): Value {
  const bits = Array.from({ length: lanesOf(type) }, () => drawWords(dice, scalarOf(type)));
  return new Value({ type, bits: (dice.oneIn(2) ? bits.fill(bits[0]) : bits).flat() });
}
