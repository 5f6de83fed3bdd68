import fc from 'fast-check';
import { Dice } from '../dice.ts';

const NESTING = ['branch', 'count', 'repeat', 'call', 'rounds', 'byWorkgroup'] as const;
const PORTABLE = [
  'op',
  'op',
  'op',
  'floatOp',
  'floatOp',
  'shuffle',
  'load',
  'load',
  'store',
  'store',
  'variable',
  'assign',
  'assign',
  'jump',
  'branch',
  'branch',
  'count',
  'repeat',
  'call',
] as const;
const SCHEDULED = ['exchange', 'tally', 'atomic', 'storage', 'rounds'] as const;
const ORDERED = [
  'ticket',
  'rank',
  'localRank',
  'fold',
  'scatter',
  'storeRun',
  'acrossLanes',
  'byWorkgroup',
] as const;

export type StepKind =
  (typeof PORTABLE | typeof SCHEDULED | typeof ORDERED)[number] | 'emit' | 'subgroup';

/** A few statements, whose every detail follows from `seed`. Any list of steps is a valid kernel. */
export interface Step {
  readonly kind: StepKind;
  readonly seed: number;
  readonly blocks: readonly (readonly Step[])[];
}

export interface Recipe {
  /** Decides the buffers, their contents and the count. */
  readonly seed: number;
  readonly scheduled: boolean;
  readonly ordered?: boolean;
  readonly wholeSlots?: boolean;
  readonly wide?: boolean;
  readonly steps: readonly Step[];
}

export interface RecipeOptions {
  /** Lets programs emit to collectives, which only an engine or the interpreter can run. */
  readonly collectives?: boolean;
  /** Lets some programs use free stores, atomics, workgroup memory and barriers, without racing. */
  readonly scheduled?: boolean;
  /** Lets scheduled programs use subgroups, in ways that do not show their size. */
  readonly subgroups?: boolean;
  /** Lets them show the order of invocations and the size of subgroups, which only an engine keeps. */
  readonly ordered?: boolean;
  /** Gives each invocation all of its slots, where otherwise an output may be too short. */
  readonly wholeSlots?: boolean;
  /** Mixes in `f64`, `i64` and `u64`, which only an engine or the interpreter can run. */
  readonly wide?: boolean;
  /** The most steps at the top level. */
  readonly size?: number;
}

function drawRecipe(dice: Dice, options: RecipeOptions): Recipe {
  const scheduled = dice.oneIn(options.ordered ? 2 : 3) && options.scheduled === true;
  const allowed: StepKind[] = [...PORTABLE];
  if (options.collectives) allowed.push('emit', 'emit');
  if (scheduled) allowed.push(...SCHEDULED, ...SCHEDULED);
  if (scheduled && options.subgroups) allowed.push('subgroup');
  if (scheduled && options.ordered) allowed.push(...ORDERED, ...ORDERED);
  // Leaving kinds out lets the rest pile up, and reaches the paths for simple kernels.
  const kinds = ['op' as const, ...allowed.filter(() => !dice.oneIn(3))];

  const drawSteps = (most: number, depth: number): Step[] =>
    Array.from({ length: 1 + dice.below(most) }, () => {
      const nests = (kind: StepKind): boolean => NESTING.some((nesting) => nesting === kind);
      const kind = dice.pick(depth < 3 ? kinds : kinds.filter((each) => !nests(each)));
      const blocks = kind === 'branch' ? 1 + dice.below(2) : Number(nests(kind));
      return {
        kind,
        seed: dice.word(),
        blocks: Array.from({ length: blocks }, () => drawSteps(5 - depth, depth + 1)),
      };
    });
  return {
    seed: dice.word(),
    scheduled,
    ordered: options.ordered,
    wholeSlots: options.wholeSlots,
    wide: options.wide,
    steps: drawSteps(options.size ?? 20, 0),
  };
}

/** Lists with a run of steps removed, a step replaced by its contents, or its contents shrunk. */
function* smaller(steps: readonly Step[]): Generator<readonly Step[]> {
  for (let run = steps.length; run >= 1; run >>= 1) {
    for (let end = steps.length; end >= run; end -= run) yield steps.toSpliced(end - run, run);
  }
  for (const [position, step] of steps.entries()) {
    for (const [side, block] of step.blocks.entries()) {
      yield steps.toSpliced(position, 1, ...block);
      for (const shorter of smaller(block)) {
        yield steps.with(position, { ...step, blocks: step.blocks.with(side, shorter) });
      }
    }
  }
}

class Recipes extends fc.Arbitrary<Recipe> {
  readonly #options: RecipeOptions;

  constructor(options: RecipeOptions) {
    super();
    this.#options = options;
  }

  generate(random: fc.Random): fc.Value<Recipe> {
    const dice = new Dice(random.nextInt(0, 0x7fffffff));
    return new fc.Value(drawRecipe(dice, this.#options), undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Recipe {
    return false;
  }

  shrink(recipe: Recipe): fc.Stream<fc.Value<Recipe>> {
    return fc
      .stream(smaller(recipe.steps))
      .map((steps) => new fc.Value({ ...recipe, steps }, undefined));
  }
}

export function recipes(options: RecipeOptions = {}): fc.Arbitrary<Recipe> {
  return new Recipes(options);
}
