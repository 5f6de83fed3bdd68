/** Numbers as unsigned words in the same order, so that no float unit has a say in comparing them. */
import { isWide, withScalar, type NumericType, type ScalarOf, type Value } from '@isobit/ir';

export type Scalar32 = 'u32' | 'i32' | 'f32';
export type NumericScalar = ScalarOf<NumericType>;
/** Typed as one lane of 32 bits, though all that is done with it works on vectors and `u64` too. */
export type Word = Value<'u32'>;

/** The end of the order that NaNs of either sign go to. */
export type NanPlace = 'first' | 'last';

/** The unsigned type with the same lanes and size, for a type of 32 or 64 bits. */
export const unsignedOf = (type: NumericType): 'u32' =>
  withScalar(type, isWide(type) ? 'u64' : 'u32') as 'u32';

const FORMATS = {
  32: { sign: 0x80000000, nansOfOneSign: 0x7fffff, signed: 'i32', last: 31 },
  64: { sign: 0x8000000000000000n, nansOfOneSign: 0xfffffffffffffn, signed: 'i64', last: 63 },
} as const;

const formatOf = ({ type }: Word): (typeof FORMATS)[32] => FORMATS[(isWide(type) ? 64 : 32) as 32];

function signFill(bits: Word): Word {
  const { signed, last } = formatOf(bits);
  return bits.bitcast(signed).shr(last).bitcast(bits.type);
}

/** One to one, with -0 below +0. */
export function rankOf(bits: Word, scalar: NumericScalar, nans: NanPlace = 'last'): Word {
  const { sign, nansOfOneSign } = formatOf(bits);
  if (scalar[0] !== 'f') return scalar[0] === 'u' ? bits : bits.xor(sign);
  const ordered = bits.xor(signFill(bits).or(sign));
  // NaNs lie at both ends, and wrapping round brings them together.
  return nans === 'last' ? ordered.sub(nansOfOneSign) : ordered.add(nansOfOneSign);
}

export function bitsOfRank(rank: Word, scalar: NumericScalar, nans: NanPlace = 'last'): Word {
  if (scalar[0] !== 'f') return rankOf(rank, scalar);
  const { sign, nansOfOneSign } = formatOf(rank);
  const ordered = nans === 'last' ? rank.add(nansOfOneSign) : rank.sub(nansOfOneSign);
  return ordered.xor(signFill(ordered.not()).or(sign));
}
