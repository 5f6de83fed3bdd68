/** Numbers as unsigned words in the same order, so that no float unit has a say in comparing them. */
import { i32, u32, type Value } from '@isobit/ir';

export type Scalar32 = 'u32' | 'i32' | 'f32';
/** Typed as one lane, though all that is done with it works on vectors too. */
export type Word = Value<'u32'>;

/** The end of the order that NaNs of either sign go to. */
export type NanPlace = 'first' | 'last';

const SIGN = 0x80000000;
const NANS_OF_ONE_SIGN = 0x7fffff;

const signFill = (bits: Word): Word => bits.bitcast(i32).shr(31).bitcast(u32);

/** One to one, with -0 below +0. */
export function rankOf(bits: Word, scalar: Scalar32, nans: NanPlace = 'last'): Word {
  if (scalar !== 'f32') return scalar === 'u32' ? bits : bits.xor(SIGN);
  const ordered = bits.xor(signFill(bits).or(SIGN));
  // NaNs lie at both ends, and wrapping round brings them together.
  return nans === 'last' ? ordered.sub(NANS_OF_ONE_SIGN) : ordered.add(NANS_OF_ONE_SIGN);
}

export function bitsOfRank(rank: Word, scalar: Scalar32, nans: NanPlace = 'last'): Word {
  if (scalar !== 'f32') return rankOf(rank, scalar);
  const ordered = nans === 'last' ? rank.add(NANS_OF_ONE_SIGN) : rank.sub(NANS_OF_ONE_SIGN);
  return ordered.xor(signFill(ordered.not()).or(SIGN));
}
