/**
 * Unroll-and-jam across invocations. One invocation takes the steps of four neighbours in turn, so
 * what they share is computed once, and what they read side by side comes in one load. Where they
 * part ways, each has its own copy of the statement.
 */
import { LaneUniformity } from '../analysis/lanes.ts';
import { positionsOf } from '../analysis/positions.ts';
import { bool, construct } from '../builder/constructors.ts';
import { variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, select, type Value } from '../builder/value.ts';
import { Ids, wordConstant } from '../ids.ts';
import { addReplaced, builtinWord, derive, wordOf, type Word } from './derive.ts';
import {
  isConstant,
  memoryNamed,
  type Block,
  type Expression,
  type Kernel,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { lanesOf, scalarOf, vectorOf } from '../types.ts';
import {
  accessedType,
  accessOf,
  blocksOf,
  definedReference,
  isLoop,
  isPure,
  mapBlocks,
  mapOperands,
  operandsOf,
  referencesOf,
  statementsIn,
  withAccess,
} from '../walk.ts';
import { Copier } from '../passes/copy.ts';
import { addWithoutExits, hasExit } from '../passes/exits.ts';
import { foldIntegers, isOnFloats } from '../passes/fold.ts';
import { slotWordsOf } from '../passes/own-slots.ts';

export const JAMMED = 4;
const LANES = [0, 1, 2, 3];
/** Past this, compiling four copies costs more than they save. */
const MOST_STATEMENTS = 200;

/**
 * For a kernel whose count is a multiple of four and whose only id is its index. Gives one to run a
 * quarter as often, if its slots are single words and it would load less.
 */
export function jam(source: Kernel): Kernel | undefined {
  const statements = statementsIn(source.body);
  const isFixed = (statement: Statement): boolean => {
    // Copying would fold it, ahead of the float mode.
    if (isOnFloats(statement) && operandsOf(statement).every(isConstant)) return false;
    const access = accessOf(statement);
    const memory = access && memoryNamed(source, access.memory);
    if (!memory || !('slot' in memory)) return memory?.space !== 'local';
    const isWord = slotWordsOf(memory) === 1 && isConstant(access.index);
    return isWord && access.index.bits[0] === 0 && lanesOf(accessedType(statement)) === 1;
  };
  const hasWideSlot = source.memories.some((memory) => 'slot' in memory && slotWordsOf(memory) > 1);
  if (statements.length > MOST_STATEMENTS || hasWideSlot || !statements.every(isFixed))
    return undefined;

  let lane!: Reference;
  const spelled = derive(source, () => {
    const trace = currentTrace();
    const hasReturned = variable(bool(false), 'hasReturned');
    // An id that the kernel does not use stands for the lane.
    lane = builtinWord('localIndex').operand() as Reference;
    addWithoutExits(
      trace.block(() => addByQuads(source.body, wordOf(lane))),
      { raise: () => hasReturned.set(true), isDown: () => hasReturned.not() },
    );
  });
  const kernel = foldIntegers(spelled);
  const body = kernel.body.filter((statement) => definedReference(statement)?.id !== lane.id);
  const jammer = new Jammer(kernel, body, lane);
  const jammed = jammer.jam(body);
  if (jammer.savedLoads === 0) return undefined;
  const memories = kernel.memories.map((memory) =>
    'slot' in memory ? { ...memory, slot: JAMMED } : memory,
  );
  return withRunsFromBelowZero({ ...kernel, memories, body: jammed }, jammer.runs);
}

/** Spells the index as `4 * quad + lane`, and works out its quotients and remainders from the quad. */
function addByQuads(body: Block, lane: Word): void {
  const quads = new Map<number, Word>();
  addReplaced(body, (statement) => {
    if (statement.kind !== 'let' || statement.result.type !== 'u32') return undefined;
    const { expression, result } = statement;
    const inQuad = (quad: Word): Word => {
      quads.set(result.id, quad);
      return quad.mul(JAMMED).add(lane);
    };
    if (expression.kind === 'builtin') return inQuad(builtinWord('index'));
    if (!('args' in expression) || isConstant(expression.args[0])) return undefined;
    const [quad, other] = [quads.get(expression.args[0].id), expression.args[1]];
    if (quad && expression.kind === 'shuffle' && !other) return inQuad(quad);
    if (!quad || expression.kind !== 'op' || !other || !isConstant(other)) return undefined;
    const [{ op }, [constant]] = [expression, other.bits];
    if (op === 'shr' && constant % 32 >= 2) return quad.shr((constant % 32) - 2);
    if (op === 'and' && constant % 4 === 3) return inQuad(quad.and(constant >>> 2));
    if (constant === 0 || constant % 4 !== 0) return undefined;
    if (op === 'div') return quad.div(constant / 4);
    return op === 'rem' ? inQuad(quad.rem(constant / 4)) : undefined;
  });
}

class Jammer {
  savedLoads = 0;
  /** The ids of the loads that stand for four. */
  readonly runs = new Set<number>();
  readonly #kernel: Kernel;
  readonly #ids: Ids;
  readonly #lanes: LaneUniformity;
  readonly #copiers: Copier[];

  constructor(kernel: Kernel, body: Block, lane: Reference) {
    this.#kernel = kernel;
    this.#ids = Ids.beside(kernel.body);
    const [from, to] = [0, JAMMED].map(wordConstant);
    const slots = kernel.memories.flatMap((memory) => ('slot' in memory ? memory.name : []));
    this.#lanes = new LaneUniformity(
      { kind: 'for', counter: lane, from, to, step: 1, body },
      new Set(slots),
    );
    this.#copiers = LANES.map((own) => {
      const index = wordConstant(own);
      const copier = new Copier(this.#ids, (statement, into) => {
        if (!slots.includes(accessOf(statement)?.memory ?? '')) return false;
        const moved = withAccess(statement, { index });
        if (moved.kind === 'let')
          copier.replace(moved.result, this.#ids.define(into, moved.result.type, moved.expression));
        else into.push(moved);
        return true;
      });
      copier.replace(lane, index);
      return copier;
    });
  }

  jam(block: Block, into: Statement[] = []): Statement[] {
    const [first, ...others] = this.#copiers;
    const share = (reference: Reference | undefined): void => {
      for (const copier of reference ? others : [])
        copier.replace(reference!, first.renamed(reference!));
    };
    for (const statement of block) {
      const defined = definedReference(statement);
      if (this.#isRun(statement)) {
        this.#addRun(statement, into);
      } else if (this.#differs(statement)) {
        const [rest] =
          statement.kind === 'if' ? this.#withoutSharedLoads(statement, into) : [statement];
        for (const copier of this.#copiers) copier.copy([rest], into);
      } else {
        const [copy] = first.copy([mapBlocks(statement, () => [])]);
        share(defined);
        if (accessOf(statement)) this.savedLoads++;
        const nested = blocksOf(statement).map((inner) => this.jam(inner));
        if (copy) into.push(mapBlocks(copy, () => nested.shift()!));
      }
    }
    return into;
  }

  #differs(statement: Statement): boolean {
    const touched = [definedReference(statement) ?? [], referencesOf(statement)].flat();
    if (statement.kind === 'store' || !touched.every((each) => this.#lanes.isUniform(each)))
      return true;
    const jumpsApart = (each: Statement): boolean =>
      each.kind === 'if' &&
      hasExit(each) &&
      (this.#lanes.diverges(each) || blocksOf(each).flat().some(jumpsApart));
    return isLoop(statement) && statement.body.some(jumpsApart);
  }

  #isRun(statement: Statement): statement is StatementOf<'let'> {
    if (statement.kind !== 'let' || statement.expression.kind !== 'load') return false;
    const memory = memoryNamed(this.#kernel, statement.expression.memory);
    const isWord = memory.stride === 1 && statement.result.type === scalarOf(statement.result.type);
    return isWord && this.#lanes.strideOf(statement.expression.index) === 1;
  }

  #addRun(load: StatementOf<'let'>, into: Statement[]): void {
    const { type } = load.result;
    const { expression } = mapOperands(load, this.#copiers[0].renamed) as StatementOf<'let'>;
    const run = this.#ids.define(into, vectorOf(scalarOf(type), JAMMED), expression);
    this.runs.add(run.id);
    this.savedLoads++;
    this.#copiers.forEach((copier, lane) => {
      const pick: Expression = { kind: 'shuffle', args: [run], lanes: [lane] };
      copier.replace(load.result, this.#ids.define(into, type, pick));
    });
  }

  /** Makes the loads that the four can share, with their indices, before a branch that parts them. */
  #withoutSharedLoads(branch: Statement, into: Statement[]): Block {
    const inside = new Map(
      statementsIn([branch]).map((each) => [definedReference(each)?.id, each]),
    );
    const moved = new Set<Statement>();
    const sliceOf = (statement: Statement): Statement[] | undefined => {
      const sources = referencesOf(statement).flatMap(({ id }) => inside.get(id) ?? []);
      const slices = sources.map((each) =>
        each.kind === 'let' && isPure(each.expression) ? sliceOf(each) : undefined,
      );
      return slices.every(Boolean)
        ? [...new Set([...(slices.flat() as Statement[]), statement])]
        : undefined;
    };
    for (const statement of statementsIn([branch])) {
      const isShared =
        statement.kind === 'let' && accessOf(statement) && this.#lanes.isUniform(statement.result);
      if (isShared || this.#isRun(statement))
        for (const each of sliceOf(statement) ?? []) moved.add(each);
    }
    this.jam([...moved], into);
    const without = (block: Block): Block =>
      block.filter((each) => !moved.has(each)).map((each) => mapBlocks(each, without));
    return without([branch]);
  }
}

/** A run's first index may have wrapped round where its last has not. One that is aligned cannot. */
function withRunsFromBelowZero(kernel: Kernel, runs: ReadonlySet<number>): Kernel {
  const positions = positionsOf(kernel);
  return derive(kernel, () =>
    addReplaced(kernel.body, (statement) => {
      if (statement.kind !== 'let' || statement.expression.kind !== 'load') return undefined;
      const { expression, result } = statement;
      if (!runs.has(result.id) || positions.get(expression)!.alignment === JAMMED) return undefined;
      // With no branch, since some drivers run both sides of every one.
      const first = wordOf(expression.index);
      const below = select(first.gt(-JAMMED >>> 0), first.neg(), 0).named('below');
      const loaded = define(result.type, { ...expression, index: first.add(below).operand() });
      const movedUp = (words: Word[], by: number): Word[] =>
        words.map((word, lane) => select(below.and(by).eq(0), word, words[lane - by] ?? 0));
      const words = [1, 2].reduce(movedUp, (loaded as Value<'u32x4'>).bitcast('u32').lanes());
      return construct('u32x4', words).bitcast(scalarOf(result.type) as 'u32');
    }),
  );
}
