/** Removes bounds checks: for good where constants prove it, or behind one test before a loop. */
import { cursorsIn } from '../../analysis/cursors.ts';
import { IndexAnalysis } from '../../analysis/indices.ts';
import { constantOf, Ranges, type Range } from '../../analysis/ranges.ts';
import { Ids } from '../../ids.ts';
import {
  isConstant,
  memoryNamed,
  type Access,
  type Block,
  type Kernel,
  type Memory,
  type Operand,
  type Statement,
} from '../../nodes.ts';
import { wordsOf } from '../../types.ts';
import {
  accessedType,
  accessOf,
  definitionsIn,
  mapBlocks,
  someStatement,
  statementsIn,
  withAccess,
} from '../../walk.ts';
import { copyOf } from '../copy.ts';
import { roundsOf } from '../unroll.ts';
import { limitOf, reachOf, splitIndex } from './limits.ts';
import { checkRecordsOnce } from './records.ts';

/** An inner loop this short is covered by the test before the loop round it. */
const MOST_COVERED_ROUNDS = 32;
const MOST_COVERED_LANES = 128;
const LONGEST_DOUBLED_LOOP = 1500;

class Prover {
  readonly ranges: Ranges;
  /** What must hold for the accesses that were marked as in bounds. */
  readonly conditions = new Set<Operand>();
  readonly #kernel: Kernel;
  readonly #ids: Ids;
  readonly #indices: IndexAnalysis;
  readonly #mayTest: boolean;
  readonly #limits = new Map<string, Operand>();

  constructor(kernel: Kernel, ids: Ids, scope: Block, mayTest: boolean) {
    this.#kernel = kernel;
    this.#ids = ids;
    this.#indices = new IndexAnalysis(definitionsIn(scope));
    this.#mayTest = mayTest;
    this.ranges = new Ranges(ids, this.#indices, mayTest);
  }

  mark(block: Block): Block {
    return block.map((statement) => {
      const access = accessOf(statement);
      if (!access) return mapBlocks(statement, (nested) => this.mark(nested));
      const proven = !access.inBounds && this.#prove(access, wordsOf(accessedType(statement)));
      return proven ? withAccess(statement, proven) : statement;
    });
  }

  #prove({ memory: name, index, offset }: Access, words: number): Partial<Access> | undefined {
    const memory = memoryNamed(this.#kernel, name);
    const isArray = memory.space !== 'buffer';
    if (!isArray && !this.#mayTest) return undefined;
    // Accesses that differ by a constant share one range, and an instruction adds the constant.
    const { root, ahead } = splitIndex(index, this.#indices);
    const range = this.ranges.of(root);
    if (range.isLoose && !(isArray && isCertain(range))) return undefined;
    const limit = this.#limitOf(memory, ahead + reachOf(memory.stride, offset, words));
    const fits = this.ranges.compute('lt', range.high, limit);
    if (constantOf(fits) === 0) return undefined;
    for (const condition of [...range.conditions, fits])
      if (!isConstant(condition)) this.conditions.add(condition);
    return { index: root, offset: offset + ahead * memory.stride, inBounds: true };
  }

  #limitOf(memory: Memory, reach: number): Operand {
    const key = `${reach} ${memory.name}`;
    if (!this.#limits.has(key))
      this.#limits.set(key, limitOf(memory, reach, this.#ids, this.ranges.statements));
    return this.#limits.get(key)!;
  }
}

function isCertain({ high, conditions }: Range): boolean {
  return isConstant(high) && conditions.length === 0;
}

function isLongLoop(statement: Statement): boolean {
  if (statement.kind !== 'for') return statement.kind === 'loop';
  if (statement.body.some((inner) => inner.kind === 'for' && inner.schedule)) return true;
  const most = statement.schedule === 'vector' ? MOST_COVERED_LANES : MOST_COVERED_ROUNDS;
  return (roundsOf(statement) ?? Infinity) > most;
}

/**
 * Marks accesses as `inBounds`, in a kernel whose slots are expanded. Each innermost counted loop
 * gets a twin without the checks that one test beforehand covers.
 */
export function eliminateBoundsChecks(kernel: Kernel): Kernel {
  const ids = Ids.beside(kernel.body);

  function version(block: Block, inVectorLoop: boolean): Block {
    return block.flatMap((loop): Statement | Block => {
      if (loop.kind === 'let' || (loop.kind === 'for' && loop.schedule === 'remainder'))
        return loop;
      const isVector = inVectorLoop || (loop.kind === 'for' && loop.schedule === 'vector');
      if (loop.kind !== 'for' || someStatement(loop.body, isLongLoop))
        return mapBlocks(loop, (nested) => version(nested, isVector));
      if (statementsIn(loop.body).length > LONGEST_DOUBLED_LOOP) return loop;
      const prover = new Prover(kernel, ids, [loop], true);
      const { ranges, conditions } = prover;
      for (const [id, cursor] of cursorsIn(loop)) ranges.follow(id, cursor, loop);
      const marked = prover.mark(loop.body);
      const accept = [{ ...loop, body: isVector ? marked : checkRecordsOnce(kernel, marked, ids) }];
      if (conditions.size === 0) return accept;
      const condition = [...conditions].reduce((all, each) => ranges.compute('and', all, each));
      const reject = copyOf([loop], ids);
      return [...ranges.statements, { kind: 'if', condition, accept, reject, isGuard: true }];
    });
  }

  const hasArrays = kernel.memories.some(({ space }) => space !== 'buffer');
  const body = hasArrays
    ? new Prover(kernel, ids, kernel.body, false).mark(kernel.body)
    : kernel.body;
  return { ...kernel, body: version(body, false) };
}
