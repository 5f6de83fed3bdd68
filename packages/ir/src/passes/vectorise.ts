/** Chooses the loops over invocations that run several at a time, and splits off their last rounds. */
import { LaneUniformity } from '../analysis/lanes.ts';
import { Ids, wordConstant } from '../ids.ts';
import { isConstant, type Block, type Kernel, type Statement, type StatementOf } from '../nodes.ts';
import { mapBlocks, statementsIn } from '../walk.ts';
import { copyOf } from './copy.ts';
import { localArraysOf, roundsOf } from './unroll.ts';

const LONGEST_VECTOR_LOOP = 4000;

export interface VectorTarget {
  /** A power of two. */
  readonly width: number;
  /** The back end's cost model. */
  pays(loop: StatementOf<'for'>, lanes: LaneUniformity): boolean;
}

function isOneByOne(statement: Statement): boolean {
  const { kind } = statement.kind === 'let' ? statement.expression : statement;
  return ['atomic', 'call', 'break', 'continue', 'return'].includes(kind);
}

function canVectorise({ body }: StatementOf<'for'>): boolean {
  const statements = statementsIn(body);
  return statements.length <= LONGEST_VECTOR_LOOP && !statements.some(isOneByOne);
}

/** Rewrites each counted loop whose bounds differ between lanes as a plain loop. */
function openUnevenLoops(block: Block, lanes: LaneUniformity, ids: Ids): Block {
  return block.map((original): Statement => {
    const loop = mapBlocks(original, (nested) => openUnevenLoops(nested, lanes, ids));
    if (loop.kind !== 'for' || !lanes.diverges(loop)) return loop;
    const [label, variable] = [ids.next(), ids.fresh('u32')];
    const round: Statement[] = [
      { kind: 'let', result: loop.counter, expression: { kind: 'get', variable } },
    ];
    const condition = ids.compare(round, 'ge', loop.counter, loop.to);
    round.push(
      { kind: 'if', condition, accept: [{ kind: 'leave', label }], reject: [] },
      ...loop.body,
    );
    const value = ids.compute(round, 'add', loop.counter, wordConstant(loop.step));
    round.push({ kind: 'set', variable, value });
    const body: Block = [
      { kind: 'var', variable, value: loop.from },
      { kind: 'loop', body: round },
    ];
    return { kind: 'block', label, body };
  });
}

/**
 * Marks `parallel` loops as `vector` where that pays. Their jumps must be labelled, and their bounds
 * in order. Inside a `vector` loop, every `for` has the same bounds in all lanes.
 */
export function vectoriseLoops(kernel: Kernel, { width, pays }: VectorTarget): Kernel {
  const ids = Ids.beside(kernel.body);
  const localArrays = localArraysOf(kernel);

  function vectorise(loop: Statement): Statement | Block {
    if (loop.kind !== 'for' || loop.schedule !== 'parallel')
      return mapBlocks(loop, (nested) => nested.flatMap(vectorise));
    if (!canVectorise(loop)) return loop;
    const lanes = new LaneUniformity(loop, localArrays);
    if (!pays(loop, lanes)) return loop;

    const split: Statement[] = [];
    const { from, to } = loop;
    const rounds = roundsOf(loop);
    const spare =
      rounds === undefined
        ? ids.compute(split, 'and', ids.compute(split, 'sub', to, from), wordConstant(width - 1))
        : wordConstant(rounds % width);
    const middle =
      isConstant(spare) && isConstant(to)
        ? wordConstant(to.bits[0] - spare.bits[0])
        : ids.compute(split, 'sub', to, spare);
    const body = openUnevenLoops(loop.body, lanes, ids);
    split.push({ ...loop, to: middle, schedule: 'vector', body });
    if (isConstant(spare) && spare.bits[0] === 0) return split;
    return [...split, ...copyOf([{ ...loop, from: middle, schedule: 'remainder' }], ids)];
  }
  return { ...kernel, body: kernel.body.flatMap(vectorise) };
}
