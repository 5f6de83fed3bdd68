/** 64-bit operations for four invocations at a time. */
import {
  isConstant,
  isWide,
  lanesOf,
  scalarOf,
  type ExpressionOf,
  type Operand,
  type Type,
} from '@isobit/ir';
import { shuffle, v128, type Code } from '../../wasm/code.ts';
import { onPairs, splat } from './operations.ts';

const countTo = (length: number): number[] => Array.from({ length }, (_, k) => k);

/** From a vector of low words and one of high words, for each lane, to vectors of whole numbers. */
export const zipped = (words: readonly Code[]): Code[] =>
  words.map((_, k) => shuffle(words[k & ~1], words[k | 1], k % 2 ? [2, 6, 3, 7] : [0, 4, 1, 5]));

export const unzipped = (pairs: readonly Code[]): Code[] =>
  pairs.map((_, k) => shuffle(pairs[k & ~1], pairs[k | 1], k % 2 ? [1, 3, 5, 7] : [0, 2, 4, 6]));

export const maskAt = (mask: Code, position: number): Code =>
  shuffle(mask, mask, position % 2 ? [2, 2, 3, 3] : [0, 0, 1, 1]);

export function spread(operand: Operand, value: Code): Code[] {
  const lanes = lanesOf(operand.type);
  return countTo(2 * lanes).map((position) => {
    const words = [0, 1, 0, 1].map((word) => (position & ~1) + word);
    if (isConstant(operand)) return v128(words.map((word) => operand.bits[word]));
    return lanes === 1 ? splat(scalarOf(operand.type), value) : shuffle(value, value, words);
  });
}

export function operateAcross(
  expression: ExpressionOf<'op'>,
  type: Type,
  vectors: readonly Code[][],
): Code[] {
  const { op, args } = expression;
  const to = scalarOf(type);
  if (op === 'bitcast' || op === 'opaque') {
    if (isWide(args[0].type) === isWide(type)) return vectors[0];
    return isWide(type) ? zipped(vectors[0]) : unzipped(vectors[0]);
  }
  const pairAt = ({ type: own }: Operand, k: number, position: number): Code => {
    if (isWide(own)) return vectors[k][position];
    const vector = vectors[k][position >> 1];
    if (scalarOf(own) === 'bool') return maskAt(vector, position);
    return position % 2 ? shuffle(vector, vector, [2, 3, 2, 3]) : vector;
  };
  const pairs = countTo(2 * lanesOf(type)).map((position) =>
    onPairs(
      expression,
      args.map((arg, k) => pairAt(arg, k, position)),
      to,
    ),
  );
  if (isWide(type)) return pairs;
  return countTo(lanesOf(type)).map((lane) =>
    shuffle(pairs[2 * lane], pairs[2 * lane + 1], to === 'bool' ? [0, 2, 4, 6] : [0, 1, 4, 5]),
  );
}
