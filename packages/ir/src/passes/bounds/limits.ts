import type { IndexAnalysis } from '../../analysis/indices.ts';
import { wordConstant, type Ids } from '../../ids.ts';
import { isConstant, type Memory, type Operand, type Statement } from '../../nodes.ts';

const LARGEST_FOLDED_INDEX = 0x10000;

/** How many elements past its first an access of `words` reaches. */
export function reachOf(stride: number, offset: number, words: number): number {
  return Math.floor((offset + words - 1) / stride);
}

/** The first index for which element `index + reach` does not exist. It appends to `into`. */
export function limitOf(memory: Memory, reach: number, ids: Ids, into: Statement[]): Operand {
  if (memory.space !== 'buffer') return wordConstant(Math.max(memory.length - reach, 0));
  const length = ids.define(into, 'u32', { kind: 'length', memory: memory.name });
  if (reach === 0) return length;
  const past = wordConstant(reach);
  return ids.compute(into, 'sub', ids.compute(into, 'max', length, past), past);
}

/** An index as a value plus small constants, which an instruction can add by itself. */
export function splitIndex(
  index: Operand,
  indices: IndexAnalysis,
): { root: Operand; ahead: number } {
  const sum = indices.expressionOf(index);
  if (sum?.kind === 'op' && sum.op === 'add') {
    const [value, addend] = sum.args;
    if (isConstant(addend) && addend.bits[0] <= LARGEST_FOLDED_INDEX) {
      const { root, ahead } = splitIndex(value, indices);
      return { root, ahead: ahead + addend.bits[0] };
    }
  }
  return { root: index, ahead: 0 };
}
