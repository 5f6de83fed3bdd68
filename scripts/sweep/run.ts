import { checkKernel } from '@isobit/conformance/testing';
import {
  digest,
  disposeBuffers,
  type DeviceBuffer,
  type Engine,
  type HostArray,
  type UntypedArguments,
} from '@isobit/engine';
import { scalarsIn } from '@isobit/ir';
import { fromWgsl, type WgslKernel } from '@isobit/wgsl';
import type { EntryPoint } from './entries.ts';
import { wordsFor, type Sizes } from './inputs.ts';
import { samplerFor, textureFor } from './textures.ts';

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
      binding.role === 'uniform'
        ? Uint8Array
        : ARRAYS[others.length || scalar === 'f16' ? 'u32' : (scalar as 'u32')];
    return [binding.name, new Kind(buffer)];
  });
  return Object.fromEntries(arrays);
}

const countFor = (kernel: WgslKernel, { workgroups }: Trial): number[] =>
  kernel.workgroup.map((side, axis) => side * (workgroups[axis] ?? 1));

async function withArguments<R>(
  engine: Engine,
  kernel: WgslKernel,
  entry: EntryPoint,
  trial: Trial,
  work: (args: UntypedArguments, memories: DeviceBuffer[]) => Promise<R>,
): Promise<R> {
  const given = argumentsFor(kernel, entry, trial);
  const buffers = new Map(
    kernel.bindings
      .filter(({ role }) => role !== 'uniform')
      .map(({ name }) => [name, engine.buffer(given[name] as HostArray)]),
  );
  const textures = new Map(kernel.textures.map((each) => [each.name, textureFor(engine, each)]));
  const samplers = kernel.samplers.map((each) => [each.name, samplerFor(each)] as const);
  const memories = [...buffers.values(), ...Array.from(textures.values(), ({ texels }) => texels)];
  try {
    const args = { ...given, ...Object.fromEntries([...buffers, ...textures, ...samplers]) };
    return await work(args, memories);
  } finally {
    disposeBuffers(memories);
  }
}

function run(
  engine: Engine,
  kernel: WgslKernel,
  entry: EntryPoint,
  trial: Trial,
): Promise<Outcome> {
  return withArguments(engine, kernel, entry, trial, async (args, memories) => {
    const before = await digest(...memories);
    engine.run(kernel, countFor(kernel, trial), args);
    const after = await digest(...memories);
    const { onCpu } = await engine.profile({ reset: true });
    return { digest: after, wrote: after !== before, onCpu: onCpu[0]?.reason };
  });
}

function raceIn(
  engine: Engine,
  kernel: WgslKernel,
  entry: EntryPoint,
  trial: Trial,
): Promise<string | undefined> {
  return withArguments(engine, kernel, entry, trial, async (args) => {
    const program = engine.record(() => void engine.run(kernel, countFor(kernel, trial), args));
    const findings = await checkKernel(program).finally(() => program.dispose());
    return findings.find(({ kind }) => kind === 'race')?.message;
  });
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
    let [trial, race]: [Trial?, string?] = [];
    for (const workgroups of dispatches) {
      trial = { sizes, workgroups };
      race = await raceIn(interpreter, kernel, entry, trial);
      if (!race) break;
    }
    const outcome = { ...(await run(interpreter, kernel, entry, trial!)), trial, race };
    if (outcome.wrote) return outcome;
    first ??= outcome;
  }
  return first!;
}
