/**
 * Random programs, compared with the interpreter. A failure rejects with a shrunk kernel.
 *
 *     await checkDevice(device, { runs: 50, seed: 1 });
 *     await checkEngine(engine, { runs: 50, seed: 1 });
 *     await checkRandomPrograms((program) => myRun(program), { collectives: true });
 *     const [program] = samplePrograms({ runs: 1, seed: 7 });
 */
import type { Engine } from '@isobit/engine';
import {
  buffersOf,
  isWide,
  removeDeadCode,
  scalarOf,
  type Device,
  type Feature,
  type LowerOptions,
} from '@isobit/ir';
import fc from 'fast-check';
import { describeDifference } from '../mismatch.ts';
import { describeKernel } from './describe.ts';
import { programOf, type Program } from './program.ts';
import { recipes, type Recipe, type RecipeOptions } from './recipe.ts';
import { deviceRunner, engineRunner, runInterpreted, type Runner } from './runners.ts';

export { describeKernel, deviceRunner, runInterpreted, type Program, type Runner };

const SCHEDULING: readonly Feature[] = ['stores', 'atomics', 'workgroups'];

export interface RandomOptions extends RecipeOptions {
  readonly runs?: number;
  readonly seed?: number;
}

export function samplePrograms({ runs = 50, seed = 1, ...options }: RandomOptions = {}): Program[] {
  return fc.sample(recipes(options), { numRuns: runs, seed }).map(programOf);
}

function describeProgram({ kernel, count, deviceCount, buffers, uniforms }: Program): string {
  const lengths = buffersOf(kernel).map(
    ({ name, stride }, slot) => `${name} ${buffers[slot].length / stride}`,
  );
  return [
    describeKernel(removeDeadCode(kernel)),
    `count ${count}${deviceCount ? `, on the device as ${deviceCount.word} with a maximum of ${deviceCount.max}` : ''}`,
    `lengths: ${lengths.join(', ')}`,
    `uniform words: ${uniforms.join(', ') || 'none'}`,
  ].join('\n');
}

/** Rejects, with the smallest kernel found, unless `run` agrees with the interpreter throughout. */
export async function checkRandomPrograms(
  run: Runner,
  { runs = 50, seed = 1, ...options }: RandomOptions = {},
): Promise<void> {
  async function agrees(recipe: Recipe): Promise<void> {
    const program = programOf(recipe);
    const [expected, actual] = [runInterpreted(program), await run(program)];
    for (const [slot, { name, type }] of buffersOf(program.kernel).entries()) {
      const difference = describeDifference(
        isWide(type) ? 'u32' : scalarOf(type),
        expected[slot],
        actual[slot],
      );
      if (difference) throw new Error(`"${name}" differs at word ${difference}`);
    }
  }
  const result = await fc.check(fc.asyncProperty(recipes(options), agrees), {
    numRuns: runs,
    seed,
  });
  if (!result.failed) return;
  const cause = result.errorInstance as Error;
  const program = programOf(result.counterexample![0]);
  const summary = `random program ${result.numRuns} of seed ${seed} fails: ${cause.message}`;
  throw new Error(`${summary}\n${describeProgram(program)}`, { cause });
}

function allowedBy(features: readonly Feature[]): RecipeOptions {
  return {
    scheduled: SCHEDULING.every((feature) => features.includes(feature)),
    subgroups: features.includes('subgroups'),
  };
}

/** Uses as much of the IR as the device's features allow, without collectives. */
export function checkDevice(
  device: Device,
  options: RandomOptions & { readonly lower?: LowerOptions } = {},
): Promise<void> {
  return checkRandomPrograms(deviceRunner(device, options.lower), {
    ...allowedBy(device.info.features),
    ...options,
  });
}

/** Uses all of the IR, as an engine lowers what its device lacks. */
export function checkEngine(engine: Engine, options: RandomOptions = {}): Promise<void> {
  const allowed = {
    scheduled: true,
    subgroups: true,
    ordered: true,
    collectives: true,
    wholeSlots: true,
  };
  return checkRandomPrograms(engineRunner(engine), { ...allowed, ...options });
}
