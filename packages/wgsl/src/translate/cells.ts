/** How a variable's numbers lie in the cells of an IR memory, which matters once some are halves. */
import {
  construct,
  currentTrace,
  define,
  lanesOf,
  scalarOf,
  u32,
  u32x2,
  withScalar,
  type Access,
  type Type,
  type Value,
} from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { elementOf, leafTypes, type WgslType } from '../language/types.ts';

/**
 * - `words`: it has no halves.
 * - `halves`: it has nothing else, and each is a cell.
 * - `shorts`: each 16 bits are a cell, so that neighbours can store their halves apart.
 * - `words with halves`: its atomics need whole words, so a half is stored with atomics too.
 */
export type Cells = 'words' | 'halves' | 'shorts' | 'words with halves';

export function cellsOf(type: WgslType): Cells {
  const leaves = leafTypes(type);
  const halves = leaves.filter((leaf) => elementOf(leaf) === 'f16').length;
  if (halves === 0) return 'words';
  if (halves === leaves.length) return 'halves';
  return leaves.some(({ kind }) => kind === 'atomic') ? 'words with halves' : 'shorts';
}

export const cellsPerWord = (type: WgslType): 1 | 2 => (cellsOf(type).startsWith('words') ? 1 : 2);

export interface CellAddress {
  readonly cells: Cells;
  /** Some words on from the place's start. */
  accessAt(ahead: number): Access;
  /** The same, counted in halves from the variable's start. */
  halfAt(ahead: number): Word;
}

const isHalf = (type: Type): boolean => scalarOf(type) === 'f16';
const shiftAt = ({ halfAt }: CellAddress, lane: number): Word =>
  halfAt(lane / 2)
    .and(1)
    .shl(4);

export function loadCells(address: CellAddress, type: Type): Value {
  const { cells, accessAt } = address;
  const load = (as: Type, ahead = 0): Word =>
    define(as as 'u32', { kind: 'load', ...accessAt(ahead) });
  const byLane = (bitsAt: (lane: number) => Word): Value => {
    const lanes = Array.from({ length: lanesOf(type) }, (_, lane) => bitsAt(lane));
    return construct(withScalar(type, 'u32') as 'u32', lanes).bitcast(scalarOf(type) as 'u32');
  };
  if (cells === 'words with halves' && isHalf(type))
    return byLane((lane) => load('u32', lane / 2).shr(shiftAt(address, lane)));
  if (cells !== 'shorts') return load(type);
  if (isHalf(type)) return load(withScalar(type, 'u32')).bitcast('f16');
  return byLane((lane) => {
    const [low, high] = load('u32x2', lane);
    return low.or(high.shl(16));
  });
}

/** Gives the step that stores, which the caller may put in a branch. */
export function storeCells(address: CellAddress, value: Value): () => void {
  const { cells, accessAt } = address;
  const stores =
    (...parts: [access: Access, part: Value][]) =>
    (): void => {
      for (const [access, part] of parts)
        currentTrace().add({ kind: 'store', ...access, value: part.operand() });
    };
  const sharesWords = cells === 'words with halves' && isHalf(value.type);
  if (cells !== 'shorts' && !sharesWords) return stores([accessAt(0), value]);
  const bits = (value as Word).bitcast('u32');
  if (!isHalf(value.type))
    return stores(
      ...bits.lanes().map((word, k): [Access, Value] => [accessAt(k), u32x2(word, word.shr(16))]),
    );
  if (!sharesWords) return stores([accessAt(0), bits]);
  return () =>
    bits.lanes().forEach((half, lane) => {
      const [access, shift] = [accessAt(lane / 2), shiftAt(address, lane)];
      const update = (op: 'and' | 'or', word: Word): Word =>
        define('u32', { kind: 'atomic', op, args: [word.operand()], ...access });
      update('and', u32(0xffff).shl(shift).not());
      update('or', half.shl(shift));
    });
}
