/**
 * Shader compilers refuse deep nesting: WGSL allows 127 levels, and counts two for each `if`. A long
 * chain of `else if`s or early returns is therefore laid out flat, as runs of statements that each
 * stand behind one flag.
 */
import { bool } from '../builder/constructors.ts';
import { variable, when, type Variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { Value } from '../builder/value.ts';
import type { Block, Kernel, Reference, Statement } from '../nodes.ts';
import { wordsOf } from '../types.ts';
import {
  blocksOf,
  definedReference,
  mapBlocks,
  operandsOf,
  renameIn,
  statementsIn,
} from '../walk.ts';
import { mapBodies, traceBeside } from './rewrite.ts';

const DEEPEST_BRANCH = 24;

interface Run {
  readonly flag: Variable<'bool'> | undefined;
  readonly statements: Block;
}

function nestsDeeperThan(levels: number, block: Block): boolean {
  return (
    levels < 0 ||
    block.some((each) => blocksOf(each).some((inner) => nestsDeeperThan(levels - 1, inner)))
  );
}

/** Declares a flag for each side of each deep branch, and gives the runs between such branches. */
function runsOf(block: Block, flag?: Variable<'bool'>, runs: Run[] = []): Run[] {
  const trace = currentTrace();
  let statements: Statement[] = [];
  for (const statement of block) {
    if (!nestsDeeperThan(DEEPEST_BRANCH, [statement])) statements.push(statement);
    else if (statement.kind !== 'if') statements.push(mapBlocks(statement, flattened));
    else {
      const [accepted, rejected] = [0, 1].map(() => variable(bool(false), 'taken'));
      const condition = new Value<'bool'>(statement.condition);
      const decision = trace.block(() => {
        accepted.set(condition);
        rejected.set(condition.not());
      });
      runs.push({ flag, statements: [...statements, ...decision] });
      statements = [];
      runsOf(statement.accept, accepted, runs);
      runsOf(statement.reject, rejected, runs);
    }
  }
  if (statements.length > 0) runs.push({ flag, statements });
  return runs;
}

function declareZero(variable: Reference): void {
  const value = { type: variable.type, bits: Array<number>(wordsOf(variable.type)).fill(0) };
  currentTrace().add({ kind: 'var', variable, value });
}

/** What a run defines ends with its `if`, so later runs get it from a variable outside. */
function flattened(block: Block): Block {
  const trace = currentTrace();
  const holders = new Map<number, Reference>();

  function carried(statement: Statement): Block {
    const defined = definedReference(statement);
    if (!defined || statement.kind === 'for') return [statement];
    if (statement.kind === 'var') {
      declareZero(defined);
      return [{ kind: 'set', variable: defined, value: statement.value }];
    }
    const holder = trace.reference(defined.type);
    holders.set(defined.id, holder);
    declareZero(holder);
    return [statement, { kind: 'set', variable: holder, value: defined }];
  }

  function add({ flag, statements }: Run): void {
    const needed = statementsIn(statements)
      .flatMap(operandsOf)
      .flatMap((operand) => ('id' in operand && holders.has(operand.id) ? operand.id : []));
    const own = flag ? statements.flatMap(carried) : statements;
    const write = (): void => {
      const names = new Map<number, Reference>();
      for (const id of new Set(needed)) {
        const holder = holders.get(id)!;
        names.set(id, trace.define(holder.type, { kind: 'get', variable: holder }));
      }
      for (const statement of renameIn(own, names)) trace.add(statement);
    };
    if (flag) when(flag, write);
    else write();
  }

  return trace.block(() => runsOf(block).forEach(add));
}

/** Gives the kernel itself if nothing in it is deep. */
export function keepBranchesShallow(kernel: Kernel): Kernel {
  let isChanged = false;
  const shallow = mapBodies(kernel, (body, routine) => {
    if (!nestsDeeperThan(DEEPEST_BRANCH, body)) return body;
    isChanged = true;
    let flat!: Block;
    traceBeside(kernel.name, body, routine?.parameters).block(() => (flat = flattened(body)));
    return flat;
  });
  return isChanged ? shallow : kernel;
}
