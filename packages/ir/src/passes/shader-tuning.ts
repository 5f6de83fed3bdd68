/**
 * Shaders are written for a GPU's compiler, and leave to it what a builder kernel settles as it is
 * traced: ids in variables, coordinates in vectors, running sums in arrays.
 */
import type { LaneUniformity } from '../analysis/lanes.ts';
import {
  memoryNamed,
  type Block,
  type Kernel,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { isWide, lanesOf, wordsOf } from '../types.ts';
import { accessOf, blocksOf, definitionsIn, isLoop, statementsIn } from '../walk.ts';
import { foldComparisons } from './bounds/comparisons.ts';
import { hoistInvariants } from './code-motion.ts';
import { shareEqualIndices } from './equal-indices.ts';
import { forwardVariables } from './forward-variables.ts';
import { replaceArraysWithScalars } from './scalar-replacement.ts';
import { scalariseCoordinates } from './scalarise.ts';
import { simplify, tidy } from './simplify.ts';
import { tuning } from './tuning-hook.ts';
import { ASSUMED_ROUNDS, roundsOf, unrollLoops } from './unroll.ts';
import { loopOverRows } from './workgroup-rows.ts';

/** The vector registers of x86. */
const REGISTERS = 16;

/** Arrays that are variables before barrier fission stay in registers through each phase. */
function beforeLoops(kernel: Kernel): Kernel {
  // A nest's true size shows once its inner loops are written out.
  const held = replaceArraysWithScalars(unrollLoops(unrollLoops(kernel)));
  return simplify(scalariseCoordinates(forwardVariables(held)));
}

function afterLoops(task: Kernel, width: number): Kernel {
  const plain = simplify(foldComparisons(shareEqualIndices(forwardVariables(task))));
  return tidy(hoistInvariants(loopOverRows(plain, width)));
}

/**
 * A store goes lane by lane. So lanes keep the order of invocations if each memory that they
 * write has just one access, to one element, outside any loop.
 */
function keepsSequence(kernel: Kernel, { body }: StatementOf<'for'>): boolean {
  const statements = statementsIn(body);
  const repeated = new Set(statementsIn(statements.filter(isLoop)));
  return statements.every((store) => {
    if (store.kind !== 'store') return true;
    const { name, space, stride } = memoryNamed(kernel, store.memory);
    const isAlone = statements.every((each) => each === store || accessOf(each)?.memory !== name);
    const fits = store.offset + wordsOf(store.value.type) <= stride && !isWide(store.value.type);
    return space === 'local' || (isAlone && fits && !repeated.has(store));
  });
}

/** A vector that a loop carries takes a register for each word, and past the last it lives in memory. */
function spillsIn(block: Block, lanes: LaneUniformity): number {
  const wordsIn = (variables: Iterable<Reference>): number =>
    [...variables].reduce((total, { type }) => total + wordsOf(type), 0);
  function spillsAt(statement: Statement): number {
    const inner = blocksOf(statement).reduce((total, nested) => total + spillsIn(nested, lanes), 0);
    if (!isLoop(statement)) return inner;
    const declared = definitionsIn(statement.body);
    const carried = statementsIn(statement.body)
      .flatMap((each) =>
        each.kind === 'set' && !lanes.isUniform(each.variable) ? each.variable : [],
      )
      .filter(({ id, type }) => lanesOf(type) > 1 && !declared.has(id));
    const isCrowded =
      wordsIn(new Map(carried.map((each) => [each.id, each])).values()) >= REGISTERS;
    const rounds = (statement.kind === 'for' && roundsOf(statement)) || ASSUMED_ROUNDS;
    return rounds * (inner + (isCrowded ? 2 * wordsIn(carried) : 0));
  }
  return block.reduce((total, statement) => total + spillsAt(statement), 0);
}

export function tuneShaders(): void {
  tuning.forShaders ??= { beforeLoops, afterLoops, keepsSequence, spillsIn };
}
