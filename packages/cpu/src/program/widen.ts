/** Chooses the loops over invocations that run four at a time, and splits off their last few rounds. */
import { isConstant, lanesOf, type Op } from '@isobit/ir';
import { copySteps, roundsOf } from './copy.ts';
import type { Program } from './program.ts';
import { Spread, WIDTH } from './spread.ts';
import {
  accessedType,
  mapNested,
  placeOf,
  stepsIn,
  word,
  type Ids,
  type Step,
  type StepOf,
  type Steps,
} from './steps.ts';

const LONGEST_WIDE_LOOP = 4000;
const ASSUMED_ROUNDS = 16;
/** Lanes idle while the longest of four loops ends. */
const UNEVEN_LOOP_WASTE = 1.4;
/** What a branch on data costs in mispredictions, in instructions. */
const BRANCH_COST = 4;
/** Instructions for one vector, where that is not one. */
const VECTOR_COSTS: Partial<Record<Op, number>> = {
  shl: 14,
  shr: 14,
  leadingZeros: 12,
  trailingZeros: 12,
  mulHigh: 7,
};

/** Instructions for one invocation alone, and for four side by side. */
interface Costs {
  alone: number;
  wide: number;
}

function costOfAccess(step: Step, spread: Spread, localArrays: ReadonlySet<string>): Costs {
  const { index, memory } = placeOf(step)!;
  const words = lanesOf(accessedType(step));
  const stride = spread.strideOf(index);
  if (stride === undefined) return { alone: 3, wide: words === 1 ? 17 : 25 };
  const isOneLoad = localArrays.has(memory)
    ? stride === 0
    : stride === 0 || (stride === 1 && words === 1);
  return { alone: 2, wide: isOneLoad ? 1 + words : 7 + 2 * words };
}

function costOfLet({ result, expression }: StepOf<'let'>, spread: Spread): Costs {
  if (expression.kind === 'get') return { alone: 0, wide: 0 };
  if (spread.strideOf(result) !== undefined) return { alone: 1, wide: 1 };
  if (expression.kind !== 'op') return { alone: 1, wide: 0 };
  const { op, args } = expression;
  const lanes = lanesOf(result.type);
  const isSlow = op === 'div' || op === 'rem' || op === 'sqrt';
  if (isSlow) return { alone: 8, wide: lanes * (result.type.startsWith('f32') ? 8 : 24) };
  const isEvenShift = (op === 'shl' || op === 'shr') && spread.isUniform(args[1]);
  return { alone: 1, wide: lanes * (isEvenShift ? 1 : (VECTOR_COSTS[op] ?? 1)) };
}

function costOfSteps(steps: Steps, spread: Spread, localArrays: ReadonlySet<string>): Costs {
  const total = { alone: 0, wide: 0 };
  const add = ({ alone, wide }: Costs, timesAlone = 1, timesWide = timesAlone): void => {
    total.alone += alone * timesAlone;
    total.wide += wide * timesWide;
  };
  const of = (nested: Steps): Costs => costOfSteps(nested, spread, localArrays);
  for (const step of steps) {
    if (placeOf(step)) add(costOfAccess(step, spread, localArrays));
    else if (step.kind === 'let') add(costOfLet(step, spread));
    else if (step.kind === 'region') add(of(step.body));
    else if (step.kind === 'if') {
      add(
        spread.parts(step) ? { alone: BRANCH_COST, wide: BRANCH_COST + 4 } : { alone: 1, wide: 1 },
      );
      for (const branch of [step.accept, step.reject])
        add(of(branch), 0.5, spread.parts(step) ? 0.9 : 0.5);
    } else if (step.kind === 'for' || step.kind === 'loop') {
      const rounds = (step.kind === 'for' && roundsOf(step)) || ASSUMED_ROUNDS;
      const isUneven = spread.parts(step) || spread.losesLanes(step.body);
      add(of(step.body), rounds, isUneven ? rounds * UNEVEN_LOOP_WASTE : rounds);
      add({ alone: 2, wide: isUneven ? 8 : 2 }, rounds);
    } else if (step.kind === 'set' && spread.masked.has(step))
      add({ alone: 0, wide: 3 }, lanesOf(step.value.type));
  }
  return total;
}

function canRunWide({ body }: StepOf<'for'>): boolean {
  const steps = stepsIn(body);
  const isOneByOne = (step: Step): boolean =>
    placeOf(step)?.copy !== undefined ||
    (step.kind === 'let' && (step.expression.kind === 'atomic' || step.expression.kind === 'call'));
  return steps.length <= LONGEST_WIDE_LOOP && !steps.some(isOneByOne);
}

/** Rewrites each counted loop whose bounds differ between lanes as a plain loop. */
function openUnevenLoops(steps: Steps, spread: Spread, ids: Ids): Steps {
  return steps.map((original): Step => {
    const step = mapNested(original, (nested) => openUnevenLoops(nested, spread, ids));
    if (step.kind !== 'for' || !spread.parts(step)) return step;
    const [label, variable] = [{}, ids.fresh('u32')];
    const round: Step[] = [
      { kind: 'let', result: step.counter, expression: { kind: 'get', variable } },
    ];
    const condition = ids.define(round, 'bool', {
      kind: 'op',
      op: 'ge',
      args: [step.counter, step.to],
    });
    round.push(
      { kind: 'if', condition, accept: [{ kind: 'leave', label }], reject: [] },
      ...step.body,
    );
    const value = ids.compute(round, 'add', step.counter, word(step.step));
    round.push({ kind: 'set', variable, value });
    return {
      kind: 'region',
      label,
      body: [
        { kind: 'var', variable, value: step.from },
        { kind: 'loop', body: round },
      ],
    };
  });
}

/** With `isForced`, every loop that can is widened, whether or not that pays. */
export function widenLoops(program: Program, body: Steps, isForced: boolean): Steps {
  const { ids, localArrays } = program;
  return body.flatMap((step): Step | Steps => {
    if (step.kind !== 'for' || !step.independent)
      return mapNested(step, (nested) => widenLoops(program, nested, isForced));
    if (!canRunWide(step)) return step;
    const spread = new Spread(step, localArrays);
    const { alone, wide } = costOfSteps(step.body, spread, localArrays);
    if (!isForced && wide > 0.85 * WIDTH * alone) return step;

    const steps: Step[] = [];
    const rounds = roundsOf(step);
    const spare =
      rounds === undefined
        ? ids.compute(steps, 'and', ids.compute(steps, 'sub', step.to, step.from), word(WIDTH - 1))
        : word(rounds % WIDTH);
    const middle =
      isConstant(spare) && isConstant(step.to)
        ? word(step.to.bits[0] - spare.bits[0])
        : ids.compute(steps, 'sub', step.to, spare);
    steps.push({
      ...step,
      to: middle,
      step: WIDTH,
      isWide: true,
      body: openUnevenLoops(step.body, spread, ids),
    });
    if (isConstant(spare) && spare.bits[0] === 0) return steps;
    return [...steps, ...copySteps([{ ...step, from: middle, isRare: true }], ids)];
  });
}
