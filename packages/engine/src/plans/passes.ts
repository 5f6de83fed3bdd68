import {
  drive,
  KernelError,
  memoryNamed,
  needsOfDriver,
  passesOf,
  u32,
  type Kernel,
  type PassOptions,
  type Request,
} from '@isobit/ir';
import { lengthAs } from '../arguments.ts';
import type { DeviceBuffer } from '../buffer.ts';
import type { Launch, Plan, Runner } from '../runner.ts';
import { defer } from './defer.ts';
import { invocationsOf, planOver, withBuffers, withMoreUniforms, type Planner } from './launch.ts';
import { readGreatest } from './prefix.ts';

/** A driver that asks for more is taken to be endless, as it would fill the host's memory. */
const MOST_PASSES = 1 << 20;

export function planPasses(kernel: Kernel, options: PassOptions, planner: Planner): Plan {
  const passes = passesOf(kernel, options);
  const phases = passes.phases.map(planner);
  const needs = needsOfDriver(passes);

  /** Runs the phases, and yields what only the device can answer. */
  function* driven(
    runner: Runner,
    launch: Launch,
  ): Generator<Exclude<Request, { phase: number }>, void, number[]> {
    const lengthOf = (name: string): number =>
      lengthAs(memoryNamed(kernel, name), launch.buffers.get(name)!);
    const requests = drive(passes, launch.uniforms, lengthOf);
    for (let count = 0, step = requests.next([]); !step.done; count++) {
      if (count > MOST_PASSES)
        throw new KernelError(
          kernel.name,
          `it came to a barrier over ${MOST_PASSES} times, so it seems endless`,
        );
      const request = step.value;
      if ('phase' in request)
        runner.scope(() =>
          phases[request.phase].run(runner, withMoreUniforms(runner, launch, request.given)),
        );
      step = requests.next('phase' in request ? [] : yield request);
    }
  }

  async function answer(runner: Runner, launch: Launch): Promise<void> {
    const wordsOf = (name: string): DeviceBuffer<'u32'> => launch.buffers.get(name)!.as(u32);
    const known = new Map<string, number[]>();
    const questions = driven(runner, launch);
    for (let step = questions.next([]); !step.done;) {
      const question = step.value;
      if ('ballots' in question) {
        step = questions.next([await readGreatest(runner, wordsOf(question.ballots))]);
        continue;
      }
      const [input, key] = [wordsOf(question.input), JSON.stringify(question)];
      const first = Math.min(question.first, input.length);
      if (!known.has(key)) {
        const words = await input.read(first, Math.min(question.words, input.length - first));
        known.set(
          key,
          Array.from({ length: question.words }, (_, k) => words[k] ?? 0),
        );
      }
      step = questions.next(known.get(key)!);
    }
  }

  return planOver('barrier fission', phases, (runner, given) => {
    const groups = invocationsOf(given, kernel) / kernel.workgroupSize!;
    // With a count on the device, some invocations never cast their ballots.
    const mustZero = typeof given.count !== 'number' && needs.answers;
    const scratch = passes.scratch.map(({ name, wordsPerWorkgroup, isZeroed }) => {
      const make = isZeroed || mustZero ? 'allocate' : 'scratch';
      return [name, runner[make](u32, groups * wordsPerWorkgroup)] as const;
    });
    const launch = withBuffers(given, scratch);
    if (needs.answers || (needs.uniforms && launch.changes && runner.queue.isRecording))
      defer(runner, launch, answer);
    else driven(runner, launch).next([]);
  });
}
