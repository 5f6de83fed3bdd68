/** Turns commands into a batch, and decides how finely each is cut up. */
import {
  buffersOf,
  DeviceError,
  type Allocation,
  type Command,
  type DispatchCommand,
  type Kernel,
} from '@isobit/ir';
import { FRAME_MARGIN, HEADER, RECORD, type Batch } from '../worker/protocol.ts';
import type { Block } from './heap.ts';
import type { Executable, ModuleCache } from './module-cache.ts';

/** A command with its arguments as they were when it was submitted. */
export interface Job {
  readonly code: Kernel | 'fill' | 'copy';
  readonly args: Uint32Array;
  readonly countAt: number;
  readonly unitSize: number;
  readonly units: number;
  /** Estimated for the whole job. A step takes about a fifth of a nanosecond. */
  readonly steps: number;
  readonly isOpen: boolean;
  /** Worked out when it is asked for. */
  mostSteps?: number;
}

export interface Plan extends Batch {
  /** Holding these keeps the modules loaded. */
  readonly executables: readonly Executable[];
}

/** Less than this is not worth a claim, nor another thread's cache misses. */
const LEAST_CHUNK_STEPS = 40_000;
const MOST_CHUNKS_PER_THREAD = 64;
const LONG_CHUNK_STEPS = 30_000_000;
/** Chunks of this many invocations share no cache line of an output. */
const ALIGNED_GRAIN = 16;

export function wordOf(allocation: Allocation, offset: number): number {
  return (allocation as Block).address / 4 + offset;
}

export function jobOf(command: Command, cache: ModuleCache): Job {
  if (command.kind === 'dispatch') return dispatchJob(command, cache);
  if (command.kind === 'scatter' || command.kind === 'exchange')
    throw new DeviceError(`the CPU has no ${command.kind} command`);
  const { kind, target, offset, words } = command;
  const source = kind === 'fill' ? command.value : 4 * wordOf(command.source, command.sourceOffset);
  const args = Uint32Array.of(words, 4 * wordOf(target, offset), source);
  return { code: kind, args, countAt: 0, unitSize: 1, units: words, steps: words, isOpen: false };
}

function dispatchJob(
  { kernel, count, buffers, uniforms }: DispatchCommand,
  cache: ModuleCache,
): Job {
  const args = new Uint32Array(1 + 2 * buffers.length + uniforms.length);
  args[0] = typeof count === 'number' ? count : count.max;
  buffers.forEach(({ allocation, length }, slot) => {
    args[1 + 2 * slot] = (allocation as Block).address;
    args[2 + 2 * slot] = length;
  });
  args.set(uniforms, 1 + 2 * buffers.length);
  const countAt = typeof count === 'number' ? 0 : wordOf(count.allocation, count.index);
  const unitSize = kernel.workgroupSize ?? 1;
  const units = Math.ceil(args[0] / unitSize);
  const { steps, isOpen } = cache.costOf(kernel);
  return { code: kernel, args, countAt, unitSize, units, steps: units * steps(args), isOpen };
}

/** The memory that commands may change. */
export function blocksWrittenBy(commands: readonly Command[]): Block[] {
  const written = commands.flatMap((command) => {
    if (command.kind === 'fill' || command.kind === 'copy') return command.target;
    if (command.kind !== 'dispatch') return [];
    return buffersOf(command.kernel).flatMap(({ access }, slot) =>
      access === 'input' ? [] : command.buffers[slot].allocation,
    );
  });
  return [...new Set(written as Block[])];
}

function cut(
  { code, units, steps, isOpen }: Job,
  parts: number,
): { chunks: number; grain: number } {
  const worthwhile = Math.floor(steps / LEAST_CHUNK_STEPS / parts);
  const perPart = Math.min(
    Math.max(worthwhile, isOpen ? 4 : 0),
    MOST_CHUNKS_PER_THREAD,
    Math.ceil(units / parts),
  );
  const isSequential = typeof code !== 'string' && code.sequence === 'whole';
  const chunks = units > 1 && perPart > 0 && !isSequential ? perPart * parts : 1;
  const isGrouped = typeof code !== 'string' && code.workgroupSize !== undefined;
  const grain = isGrouped ? 1 : ([ALIGNED_GRAIN, 4].find((size) => units >= size * chunks) ?? 1);
  return { chunks, grain };
}

/** The batch for one of so many `runs`, as if the threads' frames began at address zero. */
export function planOf(
  jobs: readonly Job[],
  parts: number,
  cache: ModuleCache,
  runs: number,
): Plan {
  let free = HEADER.words + jobs.length * RECORD.words;
  const words = new Uint32Array(
    jobs.reduce((total, { args }) => total + args.length + parts, free),
  );
  const executables = jobs.map((job, position) => {
    const { code, args } = job;
    const { chunks, grain } = cut(job, parts);
    const executable =
      typeof code === 'string'
        ? cache.transfer(code)
        : cache.kernel(code, job.steps, runs, parts > 1 && chunks > 1);
    const record = HEADER.words + position * RECORD.words;
    words[record + RECORD.module] = executable.id;
    words[record + RECORD.arguments] = free;
    words[record + RECORD.argumentWords] = args.length;
    words[record + RECORD.countAt] = job.countAt;
    words[record + RECORD.unitSize] = job.unitSize;
    words[record + RECORD.grain] = grain;
    words[record + RECORD.chunks] = chunks;
    words[record + RECORD.isLong] = Number(
      job.steps > LONG_CHUNK_STEPS * Math.min(chunks, job.units),
    );
    words[record + RECORD.claims] = free + args.length;
    words.set(args, free);
    free += args.length + parts;
    words[HEADER.frameBytes] = Math.max(
      words[HEADER.frameBytes],
      FRAME_MARGIN + executable.frameBytes,
    );
    return executable;
  });
  words[HEADER.commands] = jobs.length;
  words[HEADER.parts] = parts;
  words[HEADER.frames] = FRAME_MARGIN;
  return { words, executables };
}

/** Each command's milliseconds: those of the thread that was longest at it. */
export function durationsOf({ words }: Plan, times: Float64Array): number[] {
  const parts = words[HEADER.parts];
  return Array.from({ length: words[HEADER.commands] }, (_, command) =>
    Math.max(...times.subarray(command * parts, (command + 1) * parts)),
  );
}
