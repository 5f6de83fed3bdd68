/** The bits of operands on which 64-bit operations are likely to go wrong. */
import type { Dice } from '../../dice.ts';
import { bitsOfDouble, type Operands } from './subjects.ts';

const DOUBLES = [
  ...[0, -0, 1, -1, 3, 0.1, -2.5, Infinity, -Infinity, Number.MIN_VALUE, -Number.MAX_VALUE].map(
    bitsOfDouble,
  ),
  0xfff0000000000001n,
  0x000fffffffffffffn,
  0x0010000000000000n,
  0x3fefffffffffffffn,
  0x3ca0000000000001n,
];

/** Around where rounding and conversions change their minds. */
const MORE_DOUBLES = [
  ...[0.5, 1.5, 4503599627370495.5, 2147483647.5, 2147483648, 2147483649, 4294967295.5, 4294967296]
    .flatMap((x) => [x, -x])
    .map(bitsOfDouble),
  ...[0x43e, 0x43f, 0x47f, 0x381, 0x36a, 0x369].flatMap((field) =>
    [-1n, 0n, 1n, -0x10000000n].map((step) => (BigInt(field) << 52n) + step),
  ),
  0xc3e0000000000000n,
  0x3ff0000010000000n,
  0x3ff0000030000000n,
];

const LONGS = [
  0n,
  1n,
  7n,
  32n,
  63n,
  -1n,
  -3n,
  0xffffffffn,
  1n << 32n,
  (1n << 63n) - 1n,
  1n << 63n,
  0x123456789abcdef1n,
];
const MORE_LONGS = [
  (1n << 53n) + 1n,
  (1n << 53n) + 3n,
  (1n << 60n) + (1n << 36n) + 1n,
  -(1n << 60n) - (1n << 36n),
  -1000n,
];
const WORDS = [
  0n,
  1n,
  0x007fffffn,
  0x3fc00000n,
  0x5f000000n,
  0x5f800000n,
  0x7f800000n,
  0x7fffffffn,
  0x80000000n,
  0xdf000001n,
  0xff800000n,
  0xffffffffn,
];

export function edgesOf(scalar: Operands, arity: 1 | 2): bigint[] {
  if (scalar.endsWith('32')) return WORDS;
  const [few, more] = scalar === 'f64' ? [DOUBLES, MORE_DOUBLES] : [LONGS, MORE_LONGS];
  return (arity === 2 ? few : [...few, ...more]).map((bits) => BigInt.asUintN(64, bits));
}

/** Runs of ones and zeros make the carries and ties that even noise never does. */
function patternOf(dice: Dice): bigint {
  const noise = (BigInt(dice.word()) << 32n) | BigInt(dice.word());
  const run = (): bigint => (1n << BigInt(dice.below(65))) - 1n;
  return [
    noise,
    noise & run(),
    noise & ~run(),
    noise | run(),
    run() ^ run(),
    run() ^ run() ^ run(),
  ][dice.below(6)];
}

const withField = (bits: bigint, field: number): bigint =>
  (bits & ~(0x7ffn << 52n)) | (BigInt(Math.min(Math.max(field, 0), 0x7ff)) << 52n);

/** Two operands. Doubles are often near each other, or have a product or quotient near an end of the range. */
export function randomPair(scalar: Operands, dice: Dice): [bigint, bigint] {
  const [a, b] = [patternOf(dice), patternOf(dice)];
  if (scalar !== 'f64') return [a, b];
  const near = (field: number): number =>
    field + dice.below(7) - 3 + (dice.below(2) && dice.below(121) - 60);
  const first = [
    near(1023),
    near(1023),
    near(1075),
    near(0),
    near(2046),
    near(897),
    dice.below(2048),
  ][dice.below(7)];
  const second = near(
    [first, first, 1023, 1023 - first, 3069 - first, first + 1023, first - 1023][dice.below(7)],
  );
  return [
    withField(a, first),
    withField(dice.below(8) === 0 ? a ^ (b & 0x80000000000000ffn) : b, second),
  ];
}
