import {
  buffersOf,
  currentTrace,
  define,
  exit,
  invocationCount,
  kernel,
  lanesOf,
  localIndex,
  scalarOf,
  u32,
  variable,
  wordsOf,
  workgroupIndex,
  type BufferMemory,
  type Kernel,
  type NumericType,
  type Value,
} from '@isobit/ir';
import { Dice } from '../dice.ts';
import * as control from './control-steps.ts';
import { drawNumber, drawWords } from './data.ts';
import { drawLayout, TRAIL, type Layout } from './layout.ts';
import * as memory from './memory-steps.ts';
import * as ordered from './ordered-steps.ts';
import type { Recipe, Step, StepKind } from './recipe.ts';
import { Scope } from './scope.ts';
import { anyOp, anyShuffle, floatOps } from './value-steps.ts';

/** A kernel with all that one dispatch of it needs. */
export interface Program {
  readonly kernel: Kernel;
  readonly count: number;
  /** When set, the count is to be read from the device: `count` is the lower of these two. */
  readonly deviceCount?: { readonly word: number; readonly max: number };
  /** First contents, in the order of `buffersOf(kernel)`. */
  readonly buffers: readonly Uint32Array[];
  readonly uniforms: Uint32Array;
}

const WRITERS: Record<StepKind, (scope: Scope, step: Step, write: control.WriteBlock) => void> = {
  op: anyOp,
  floatOp: floatOps,
  shuffle: anyShuffle,
  variable: control.declareVariable,
  assign: control.assign,
  jump: control.jump,
  branch: control.branch,
  count: control.countedLoop,
  rounds: control.sharedLoop,
  repeat: control.openLoop,
  call: control.call,
  load: memory.load,
  store: memory.store,
  emit: memory.emit,
  storage: memory.freeStore,
  atomic: memory.atomicStep,
  exchange: memory.exchange,
  tally: memory.tally,
  subgroup: memory.subgroupTally,
  ticket: ordered.ticket,
  rank: ordered.rank,
  localRank: ordered.localRank,
  fold: ordered.fold,
  scatter: ordered.scatter,
  storeRun: ordered.storeRun,
  acrossLanes: ordered.acrossLanes,
  byWorkgroup: ordered.byWorkgroup,
};

function writeBlock(scope: Scope, steps: readonly Step[]): void {
  for (const step of steps) {
    scope.dice = new Dice(step.seed);
    WRITERS[step.kind](scope, step, writeBlock);
  }
  scope.close();
}

function writeKernel(recipe: Recipe, layout: Layout, index: Value<'u32'>): void {
  const { lanes, memories, uniforms } = layout;
  const trace = currentTrace();
  trace.isChecked = false;
  trace.memories.push(...memories);
  trace.uniforms.push(...uniforms);
  const trail = variable(u32(1), 'trail');
  const storeTrail = (): void =>
    trace.add({
      kind: 'store',
      memory: TRAIL.name,
      index: u32(0).operand(),
      offset: 0,
      value: trail.operand(),
    });
  const leave = (): void => {
    storeTrail();
    exit();
  };
  const hasBarriers = recipe.scheduled && recipe.seed % 4 !== 0;
  const scope = new Scope(
    {
      memories: memories.filter((each) => each !== TRAIL),
      lanes,
      wide: recipe.wide,
      trail,
      emitted: memories.some((each) => 'emits' in each) ? variable(u32(0), 'emitted') : undefined,
      leave: hasBarriers ? undefined : leave,
      inLoop: false,
      together: hasBarriers || !recipe.scheduled,
      seed: recipe.seed >>> 8,
      made: { scatters: 0 },
    },
    recipe.seed,
  );

  const loaded = (name: string, type: NumericType, at: Value<'u32'>): Value =>
    define(type, { kind: 'load', memory: name, index: at.operand(), offset: 0 });
  const givens = [
    index,
    invocationCount(),
    ...(recipe.scheduled ? [localIndex(), workgroupIndex()] : []),
    ...uniforms.map(({ name, type }) => define(type, { kind: 'uniform', uniform: name })),
    ...memories.slice(0, 2).map(({ name, type }) => loaded(name, type, index)),
    loaded('reals', 'f32', index.add(1)),
    loaded('reals', 'f32', index.shr(1)),
    loaded('words', 'u32', index.shr(1)),
    loaded('words', 'i32', index.add(2)),
  ];
  for (const value of givens) scope.add(value, { spare: true });
  const first = [scope.drawType(), scope.drawType()].map((type) => variable(scope.pick(type)));
  for (const each of first) scope.addVariable(each);
  writeBlock(scope, recipe.steps);
  storeTrail();
}

const LENGTHS: Record<string, (count: number) => number> = {
  bins: () => 9,
  tickets: (count) => 4 + count,
  ranks: () => 8,
  sums: () => 4,
  scattered: () => 16,
  runs: (count) => ordered.RUN_LENGTH * count,
};

function drawContents(
  dice: Dice,
  buffer: BufferMemory,
  count: number,
  { wholeSlots }: Recipe,
): Uint32Array {
  const needed = 'slot' in buffer ? count * buffer.slot : (LENGTHS[buffer.name]?.(count) ?? count);
  const length = Math.max(
    wholeSlots && 'slot' in buffer ? needed : 0,
    needed + dice.pick([0, 0, 0, 1, 5, -1, -3]),
  );
  const scalar = scalarOf(buffer.type);
  const numbers = Math.ceil(buffer.stride / wordsOf(scalar));
  const drawElement = (): number[] =>
    Array.from({ length: numbers }, () => drawWords(dice, scalar))
      .flat()
      .slice(0, buffer.stride);
  return Uint32Array.from(Array.from({ length }, drawElement).flat());
}

function emits(steps: readonly Step[]): boolean {
  return steps.some(({ kind, blocks }) => kind === 'emit' || blocks.some(emits));
}

export function programOf(recipe: Recipe): Program {
  const dice = new Dice(~recipe.seed);
  const layout = drawLayout(dice, recipe, emits(recipe.steps));
  const { workgroupSize } = layout;
  const built = kernel('random', {}, (_, index) => writeKernel(recipe, layout, index), {
    workgroupSize,
  });

  const count = dice.pick([1, 3, 7, 16, 18, 21, 33, 67]);
  const max = count + dice.pick([0, 1, 9]);
  const deviceCount = dice.oneIn(5) ? { word: max === count ? count + 4 : count, max } : undefined;
  const uniforms = Uint32Array.from(
    built.uniforms.flatMap(({ type }) =>
      Array.from({ length: lanesOf(type) }, () => drawNumber(dice, scalarOf(type))).flat(),
    ),
  );
  const buffers = buffersOf(built).map((buffer) =>
    drawContents(new Dice(recipe.seed + buffer.name.charCodeAt(0)), buffer, max, recipe),
  );
  return { kernel: built, count, deviceCount, buffers, uniforms };
}
