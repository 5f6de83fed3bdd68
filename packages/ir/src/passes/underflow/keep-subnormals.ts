/**
 * Gives sums and products their IEEE 754 results on a device that may flush subnormals.
 *
 * An operation that provably stays clear of them is left native. Any other has a gradual form, some
 * twenty times as long. Where those are many, or in a loop, the code around them is speculated:
 * it runs natively, and runs again only if one of a few tested values is tiny but not zero.
 */
import { uniformityOf } from '../../analysis/uniformity.ts';
import { FloatBounds } from '../../analysis/float-bounds.ts';
import { arithmeticIn, bulkOf, loopsIn } from '../../analysis/size.ts';
import { currentTrace } from '../../builder/trace.ts';
import { holdsMeeting } from '../../analysis/phases.ts';
import type { Target } from '../../device.ts';
import type { Block, Kernel, Statement } from '../../nodes.ts';
import { lanesOf } from '../../types.ts';
import { blocksOf, isJump, mapBlocks, statementsIn } from '../../walk.ts';
import { mapBodies, traceBeside } from '../rewrite.ts';
import { gradualBlock } from './gradual-block.ts';
import { addSpeculated, regionOf } from './speculate.ts';

/** Outside loops, fewer operations than this cost less than their loads, even in gradual form. */
const FEWEST_SPECULATED = 8;
const LOOP_WEIGHT = 4;
/** In a kernel with more sums and products than this, second attempts take turns at the gradual form. */
const MOST_WRITTEN_OUT = 40;
/** How much bulk the second attempts of one body may repeat. */
const MOST_REPEATED_BULK = 3000;
/** Mesa counts all of a shader's loops against one cap, and LLVM's time on that doubles with each. */
const MOST_CAPPED_LOOPS = 10;

/** Whether it changes nothing but variables, and control always reaches its end. */
function isRepeatable(statement: Statement, inLoop = false): boolean {
  if (holdsMeeting(statement) || statement.kind === 'store' || statement.kind === 'emit')
    return false;
  if (isJump(statement)) return inLoop && statement.kind !== 'return';
  if (statement.kind === 'let') return statement.expression.kind !== 'atomic';
  return blocksOf(statement).every((block) =>
    block.every((inner) => isRepeatable(inner, inLoop || 'body' in statement)),
  );
}

interface Rules {
  readonly capsLoops: boolean;
  readonly takesTurns: boolean;
  /** Whether a value may come to depend on all the others of its region. */
  mayDiverge(id: number): boolean;
}

class Protector {
  readonly #bounds = new FloatBounds();
  readonly #risky = new Set<number>();
  readonly #rules: Rules;
  #spareLoops: number;
  #spareBulk = MOST_REPEATED_BULK;

  constructor(body: Block, rules: Rules) {
    this.#rules = rules;
    this.#spareLoops = rules.capsLoops ? Math.max(MOST_CAPPED_LOOPS - loopsIn(body), 0) : Infinity;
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

  /** The longest run from `start` that may be repeated, with something risky at each end. */
  #runAt(block: Block, start: number): Block {
    let [end, loops, bulk] = [start, 0, 0];
    for (let next = start; next < block.length && isRepeatable(block[next]); next++) {
      loops += loopsIn([block[next]]);
      bulk += bulkOf([block[next]]);
      if (loops > this.#spareLoops || bulk > this.#spareBulk) break;
      if (this.#weightOf([block[next]]) > 0) end = next + 1;
      else if (next === start) break;
    }
    return block.slice(start, end);
  }

  #addRun(run: Block, inLoop: boolean): void {
    const { capsLoops, takesTurns, mayDiverge } = this.#rules;
    if (this.#weightOf(run) * (inLoop ? LOOP_WEIGHT : 1) >= FEWEST_SPECULATED) {
      const region = regionOf(run, this.#risky);
      if ([...region.results, ...region.changedVariables].every(({ id }) => mayDiverge(id))) {
        this.#spareLoops -= loopsIn(run);
        this.#spareBulk -= bulkOf(run);
        // Turns inside a loop would use up a cap many times as fast.
        const mayLoop = !capsLoops || !(inLoop || loopsIn(run) > 0);
        const careful = gradualBlock(run, this.#risky, takesTurns && mayLoop);
        return addSpeculated(region, careful, this.#bounds);
      }
    }
    for (const statement of gradualBlock(run, this.#risky, false)) currentTrace().add(statement);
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
}

export function keepSubnormals(kernel: Kernel, { loopCap }: Target): Kernel {
  const capsLoops = loopCap !== undefined;
  const isLong = arithmeticIn(kernel) > MOST_WRITTEN_OUT;
  // What decides whether a barrier is reached must stay visibly the same across the workgroup.
  const varying = statementsIn(kernel.body).some(holdsMeeting) && uniformityOf(kernel).varying;
  return mapBodies(kernel, (body, routine) => {
    if ((routine ?? kernel).normalFloats) return body;
    const protector = new Protector(body, {
      capsLoops,
      // A routine may be called in a loop.
      takesTurns: isLong && !(capsLoops && routine),
      mayDiverge: (id) => !!routine || !varying || varying.has(id),
    });
    const trace = traceBeside(kernel.name, body, routine?.parameters);
    return trace.block(() => protector.add(body, false));
  });
}
