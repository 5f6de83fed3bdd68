/**
 * Gives sums and products their IEEE 754 results on a device that may flush subnormals.
 *
 * An operation that provably stays clear of them is left native. Any other has a gradual form, some
 * twenty times as long. Where those are many, or in a loop, the code around them is speculated:
 * it runs natively, and runs again only if one of a few tested values is tiny but not zero.
 */
import { divergenceOf } from '../../analysis/divergence.ts';
import { FloatBounds } from '../../analysis/float-bounds.ts';
import { currentTrace } from '../../builder/trace.ts';
import { Value } from '../../builder/value.ts';
import { gradualAdd, gradualMul } from '../../maths/gradual-underflow.ts';
import type { Block, ExpressionOf, Kernel, Statement, StatementOf } from '../../nodes.ts';
import { lanesOf } from '../../types.ts';
import { blocksOf, isJump, mapBlocks, statementsIn } from '../../walk.ts';
import { mapBodies, traceBeside } from '../rewrite.ts';
import { addSpeculated, regionOf } from './speculate.ts';

/** Outside loops, fewer operations than this cost less than their loads, even in gradual form. */
const FEWEST_SPECULATED = 8;
const LOOP_WEIGHT = 4;

const isMeeting = (statement: Statement): boolean =>
  statement.kind === 'barrier' ||
  (statement.kind === 'let' && statement.expression.kind === 'subgroup');

/** Whether it changes nothing but variables, and control always reaches its end. */
function isRepeatable(statement: Statement, inLoop = false): boolean {
  if (isMeeting(statement) || statement.kind === 'store' || statement.kind === 'emit') return false;
  if (isJump(statement)) return inLoop && statement.kind !== 'return';
  if (statement.kind === 'let') return statement.expression.kind !== 'atomic';
  return blocksOf(statement).every((block) =>
    block.every((inner) => isRepeatable(inner, inLoop || 'body' in statement)),
  );
}

/** The same definition, by way of gradual underflow. */
function gradual(statement: StatementOf<'let'>): Block {
  const { op, args } = statement.expression as ExpressionOf<'op'>;
  const [a, b] = args.map((arg) => new Value<'f32'>(arg));
  const steps = currentTrace().block(() =>
    op === 'mul' ? gradualMul(a, b) : gradualAdd(a, op === 'sub' ? b.neg() : b),
  );
  const { expression } = steps.at(-1) as StatementOf<'let'>;
  return steps.with(-1, { ...statement, expression });
}

class Protector {
  readonly #bounds = new FloatBounds();
  readonly #risky = new Set<number>();
  /** Whether a value may come to depend on all the others of its region. */
  readonly #mayDiverge: (id: number) => boolean;

  constructor(body: Block, mayDiverge: (id: number) => boolean) {
    this.#mayDiverge = mayDiverge;
    for (const statement of statementsIn(body)) {
      if (statement.kind !== 'let') continue;
      if (this.#bounds.mayUnderflow(statement)) this.#risky.add(statement.result.id);
      this.#bounds.learn(statement);
    }
  }

  add(block: Block, inLoop: boolean): void {
    const trace = currentTrace();
    for (let start = 0; start < block.length;) {
      const run = this.#runAt(block, start);
      if (run.length > 0) this.#addRun(run, inLoop);
      else {
        const isInner = inLoop || 'body' in block[start];
        trace.add(mapBlocks(block[start], (inner) => trace.block(() => this.add(inner, isInner))));
      }
      start += Math.max(run.length, 1);
    }
  }

  /** The longest repeatable run from `start` that begins and ends with something risky. */
  #runAt(block: Block, start: number): Block {
    let end = start;
    for (let next = start; next < block.length && isRepeatable(block[next]); next++) {
      if (this.#weightOf([block[next]]) > 0) end = next + 1;
      else if (next === start) break;
    }
    return block.slice(start, end);
  }

  #addRun(run: Block, inLoop: boolean): void {
    const careful = this.#carefully(run);
    if (this.#weightOf(run) * (inLoop ? LOOP_WEIGHT : 1) >= FEWEST_SPECULATED) {
      const region = regionOf(run, this.#risky);
      if ([...region.results, ...region.changedVariables].every(({ id }) => this.#mayDiverge(id)))
        return addSpeculated(region, careful, this.#bounds);
    }
    for (const statement of careful) currentTrace().add(statement);
  }

  #weightOf(block: Block): number {
    const weights = block.map((statement) => {
      if (statement.kind === 'let')
        return this.#risky.has(statement.result.id) ? lanesOf(statement.result.type) : 0;
      const inner = this.#weightOf(blocksOf(statement).flat());
      return 'body' in statement ? inner * FEWEST_SPECULATED : inner;
    });
    return weights.reduce((total, weight) => total + weight, 0);
  }

  #carefully(block: Block): Block {
    return block.flatMap((statement) =>
      statement.kind === 'let' && this.#risky.has(statement.result.id)
        ? gradual(statement)
        : mapBlocks(statement, (inner) => this.#carefully(inner)),
    );
  }
}

export function keepSubnormals(kernel: Kernel): Kernel {
  // What decides whether a barrier is reached must stay visibly the same across the workgroup.
  const varying = statementsIn(kernel.body).some(isMeeting) && divergenceOf(kernel).varying;
  return mapBodies(kernel, (body, routine) => {
    if ((routine ?? kernel).normalFloats) return body;
    const protector = new Protector(body, (id) => !!routine || !varying || varying.has(id));
    const trace = traceBeside(kernel.name, body, routine?.parameters);
    return trace.block(() => protector.add(body, false));
  });
}
