import { checkKernel } from '@isobit/conformance/testing';
import { digest, type Engine, type HostArray } from '@isobit/engine';
import { scalarsIn } from '@isobit/ir';
import { fromWgsl, type WgslKernel } from '@isobit/wgsl';
import type { EntryPoint } from './entries.ts';
import { wordsFor, type Sizes } from './inputs.ts';

/** The inputs and the dispatch that an entry point gets. */
export interface Trial {
  readonly sizes: Sizes;
  readonly workgroups: readonly number[];
}

export interface Outcome {
  /** Why it did not run. */
  readonly failure?: string;
  readonly digest?: string;
  /** Whether any word of any buffer changed. */
  readonly wrote?: boolean;
  /** Why a dispatch ran on the CPU instead of the device. */
  readonly onCpu?: string;
  /** The rest come from the interpreter. */
  readonly trial?: Trial;
  readonly race?: string;
}

const SIZES: readonly Sizes[] = [
  { side: 8, count: 100, counters: 0 },
  { side: 2, count: 3, counters: 1 },
  { side: 32, count: 500, counters: 1 },
];
const ARRAYS = { f32: Float32Array, i32: Int32Array, u32: Uint32Array };

const kernelOf = ({ source, name, file, settings }: EntryPoint): WgslKernel =>
  fromWgsl(source, { entry: name, file, overrides: settings.overrides });

function argumentsFor(
  kernel: WgslKernel,
  { settings }: EntryPoint,
  { sizes }: Trial,
): Record<string, HostArray | Uint8Array> {
  const arrays = kernel.bindings.map((binding) => {
    const buffer = wordsFor(binding, sizes, settings).buffer as ArrayBuffer;
    const [scalar, ...others] = scalarsIn(binding.shape);
    const Kind =
      binding.role === 'uniform' ? Uint8Array : ARRAYS[others.length ? 'u32' : (scalar as 'u32')];
    return [binding.name, new Kind(buffer)];
  });
  return Object.fromEntries(arrays);
}

const countFor = (kernel: WgslKernel, { workgroups }: Trial): number[] =>
  kernel.workgroup.map((side, axis) => side * (workgroups[axis] ?? 1));

async function run(
  engine: Engine,
  kernel: WgslKernel,
  entry: EntryPoint,
  trial: Trial,
): Promise<Outcome> {
  const given = argumentsFor(kernel, entry, trial);
  const buffers = new Map(
    kernel.bindings
      .filter(({ role }) => role !== 'uniform')
      .map(({ name }) => [name, engine.buffer(given[name] as HostArray)]),
  );
  try {
    engine.run(kernel, countFor(kernel, trial), { ...given, ...Object.fromEntries(buffers) });
    const after = await digest(...buffers.values());
    const before = await digest(...Array.from(buffers.keys(), (name) => given[name]));
    const { onCpu } = await engine.profile({ reset: true });
    return { digest: after, wrote: after !== before, onCpu: onCpu[0]?.reason };
  } finally {
    for (const buffer of buffers.values()) buffer.dispose();
  }
}

export function runTrial(engine: Engine, entry: EntryPoint, trial: Trial): Promise<Outcome> {
  return run(engine, kernelOf(entry), entry, trial);
}

/**
 * Runs an entry point on the interpreter, with the first sizes that make it write something. Many
 * shaders expect one workgroup along an axis, so it gets the first dispatch that has no race.
 */
export async function findTrial(interpreter: Engine, entry: EntryPoint): Promise<Outcome> {
  const kernel = kernelOf(entry);
  const { workgroups } = entry.settings;
  const rows = kernel.workgroup[1] > 1 ? 2 : 1;
  const dispatches = workgroups ? [workgroups] : [[2, rows], [1, 2], [1]];
  let first: Outcome | undefined;
  for (const sizes of SIZES) {
    const raceIn = (workgroups: readonly number[]): string | undefined => {
      const trial = { sizes, workgroups };
      const args = argumentsFor(kernel, entry, trial) as never;
      const findings = checkKernel(kernel, countFor(kernel, trial), args);
      return findings.find(({ kind }) => kind === 'race')?.message;
    };
    const calm = dispatches.find((each) => !raceIn(each));
    const trial = { sizes, workgroups: calm ?? dispatches.at(-1)! };
    const race = calm ? undefined : raceIn(trial.workgroups);
    const outcome = { ...(await run(interpreter, kernel, entry, trial)), trial, race };
    if (outcome.wrote) return outcome;
    first ??= outcome;
  }
  return first!;
}
