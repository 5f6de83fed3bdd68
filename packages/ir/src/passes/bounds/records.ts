/** Checks the fields of a record once, where data decides which record it is. */
import { IndexAnalysis } from '../../analysis/indices.ts';
import type { Ids } from '../../ids.ts';
import {
  isConstant,
  memoryNamed,
  type Block,
  type Kernel,
  type Operand,
  type Statement,
} from '../../nodes.ts';
import { wordsOf } from '../../types.ts';
import {
  accessedType,
  accessOf,
  definitionsIn,
  mapBlocks,
  statementsIn,
  withAccess,
} from '../../walk.ts';
import { copyOf } from '../copy.ts';
import { limitOf, reachOf, splitIndex } from './limits.ts';

/** Each check copies the rest of the loop's body, up to this many statements in all. */
const MOST_COPIED = 500;

export function checkRecordsOnce(kernel: Kernel, body: Block, ids: Ids): Block {
  const indices = new IndexAnalysis(definitionsIn(body));
  let budget = MOST_COPIED;

  /** How far past `record` a checked access to `memory` starts, if it is counted from there. */
  function fieldOf(statement: Statement, memory: string, record: Operand): number | undefined {
    const access = accessOf(statement);
    if (access?.memory !== memory || access.inBounds) return undefined;
    const { root, ahead } = splitIndex(access.index, indices);
    return !isConstant(root) && !isConstant(record) && root.id === record.id ? ahead : undefined;
  }

  function check(rest: Block): Block | undefined {
    const first = accessOf(rest[0])!;
    const memory = memoryNamed(kernel, first.memory);
    const { name, stride } = memory;
    const { root } = splitIndex(first.index, indices);
    const all = statementsIn(rest);
    if (all.length > budget) return undefined;
    const reaches: number[] = [];
    for (const each of all) {
      const field = fieldOf(each, name, root);
      if (field === undefined) continue;
      reaches.push(field + reachOf(stride, accessOf(each)!.offset, wordsOf(accessedType(each))));
    }
    if (reaches.length < 2) return undefined;
    budget -= all.length;

    const mark = (statement: Statement): Statement => {
      const field = fieldOf(statement, name, root);
      if (field === undefined) return mapBlocks(statement, (nested) => nested.map(mark));
      const offset = accessOf(statement)!.offset + field * stride;
      return withAccess(statement, { index: root, offset, inBounds: true });
    };
    const test: Statement[] = [];
    const condition = ids.compare(
      test,
      'ge',
      root,
      limitOf(memory, Math.max(...reaches), ids, test),
    );
    // V8 puts the second branch in line, and gives it the first pick of the registers.
    return [
      ...test,
      { kind: 'if', condition, accept: copyOf(rest, ids), reject: walk(rest.map(mark)) },
    ];
  }

  function walk(block: Block): Block {
    for (let position = 0; position < block.length; position++) {
      const access = accessOf(block[position]);
      if (!access || access.inBounds || block.length - position > budget) continue;
      const checked = check(block.slice(position));
      if (checked) return [...block.slice(0, position), ...checked];
    }
    const last = block.at(-1);
    return last?.kind === 'block' ? block.with(-1, mapBlocks(last, walk)) : block;
  }

  return walk(body);
}
