/** Turns the contract's commands into the steps that WebGPU can encode. */
import {
  buffersOf,
  KernelError,
  lanesOf,
  LEAST_TO_SPECIALISE,
  LimitError,
  sliceLength,
  stepsPerInvocation,
  type Allocation,
  type Binding,
  type Command,
  type CopyCommand,
  type DeviceCount,
  type DispatchCommand,
  type ExchangeCommand,
  type FillCommand,
  type Kernel,
  type Limits,
} from '@isobit/ir';
import { fitRegions, type Region } from '../wgsl/arrangement.ts';
import { formOf } from '../wgsl/form.ts';
import { FIRST_GROUP_WORD } from '../wgsl/params.ts';
import { DEFAULT_WORKGROUP_SIZE } from '../wgsl/shader.ts';
import { INDIRECT, STORAGE, UNIFORM } from './flags.ts';
import { piecesOf, UNOWNED, type Heap, type Pages, type Piece } from './memory.ts';
import type { Compiled, Pipelines } from './pipelines.ts';
import { remembered } from './remembered.ts';
import {
  fillKernel,
  gridOf,
  launchKernel,
  slicesOf,
  type Grid,
  type Slice,
} from './service-kernels.ts';

export interface DispatchStep {
  readonly kind: 'dispatch';
  readonly compiled: Compiled;
  readonly group: GPUBindGroup;
  /** The grid, or the buffer that will hold it. */
  readonly grid: Grid | { readonly indirect: GPUBuffer };
  /** An estimate of the statements that it runs. */
  readonly work: number;
  /** The uniform block, less the command's own uniforms, which go to `places`. */
  readonly params: Uint32Array;
  readonly uniforms: Uint32Array;
  readonly places: readonly number[];
}

export type Step =
  | DispatchStep
  | ExchangeCommand
  | { readonly kind: 'clear'; readonly target: Piece }
  | {
      readonly kind: 'copy';
      readonly source: GPUBuffer;
      readonly from: number;
      readonly target: Piece;
    };

/** Few invocations with long loops also repay a shader without needless checks. */
const LEAST_STEPS_TO_SPECIALISE = 1 << 20;

const onePage = (buffer: GPUBuffer): Pages => ({
  id: UNOWNED,
  words: buffer.size / 4,
  pages: [buffer],
  pageWords: buffer.size / 4,
});

export class Planner {
  readonly #heap: Heap;
  readonly #pipelines: Pipelines;
  readonly #limits: Limits;
  readonly #ownLimits: Limits;
  readonly #workgroupSize: number;
  /** Dispatches run in order, so they can all share one launch block and one pair of pools. */
  readonly #launch: GPUBuffer;
  readonly #pools = new Map<boolean, Pages>();
  #planned = new WeakMap<Command, { steps: readonly Step[]; effort: number }>();
  /** By `keyOf`. Outside a program each command is new, but pooled buffers come round again. */
  #recent = new WeakMap<Kernel, Map<string, readonly Step[]>>();

  /** The caller's kernels are held to `limits`, and the back end's own to `ownLimits`. */
  constructor(
    heap: Heap,
    pipelines: Pipelines,
    limits: Limits,
    ownLimits: Limits,
    workgroupSize = DEFAULT_WORKGROUP_SIZE,
  ) {
    this.#heap = heap;
    this.#pipelines = pipelines;
    this.#limits = limits;
    this.#ownLimits = ownLimits;
    this.#workgroupSize = Math.min(workgroupSize, limits.workgroupSize || ownLimits.workgroupSize);
    this.#launch = heap.create('isobit launch', 16, STORAGE | UNIFORM | INDIRECT);
  }

  stepsOf(command: Command): readonly Step[] {
    // A replay may change a uniform that bounds a loop, and with it the slices.
    const effort = command.kind === 'dispatch' ? stepsPerInvocation(command) : 0;
    const planned = this.#planned.get(command);
    if (planned?.effort === effort) return planned.steps;
    const plan = (): Step[] => {
      const steps = this.#plan(command);
      this.#planned.set(command, { steps, effort });
      return steps;
    };
    if (command.kind !== 'dispatch' || typeof command.count !== 'number') return plan();

    const { kernel, count, buffers, uniforms } = command;
    let recent = this.#recent.get(kernel);
    if (!recent) this.#recent.set(kernel, (recent = new Map()));
    return remembered(recent, keyOf(count, effort, buffers), plan).map((step) =>
      step.kind === 'dispatch' ? { ...step, uniforms } : step,
    );
  }

  #plan(command: Command): Step[] {
    switch (command.kind) {
      case 'dispatch':
        return this.#dispatch(command, this.#limits, this.#workgroupSize);
      case 'fill':
        return this.#fill(command);
      case 'copy':
        return copySteps(command);
      case 'exchange':
        return [command];
      case 'scatter':
        throw new KernelError('scatter', 'WebGPU has no scatter command: use atomics');
    }
  }

  #service(command: Omit<DispatchCommand, 'kind'>): Step[] {
    return this.#dispatch(command, this.#ownLimits, DEFAULT_WORKGROUP_SIZE);
  }

  #fill({ target, offset, words, value }: FillCommand): Step[] {
    return [...piecesOf(target, offset, words)].flatMap((piece) => {
      if (value === 0) return { kind: 'clear', target: piece };
      const end = piece.offset + piece.words;
      return this.#service({
        kernel: fillKernel(),
        count: Math.ceil(end / 4) - Math.floor(piece.offset / 4),
        buffers: [{ allocation: onePage(piece.buffer), length: end }],
        uniforms: Uint32Array.of(piece.offset, value),
      });
    });
  }

  #launchSteps(
    { allocation, index, max }: DeviceCount,
    size: number,
    side: number,
    { first, span }: Slice,
  ): Step[] {
    const [{ buffer, offset }] = piecesOf(allocation, index, 1);
    return this.#service({
      kernel: launchKernel(),
      count: 1,
      buffers: [
        { allocation: onePage(buffer), length: offset + 1 },
        { allocation: onePage(this.#launch), length: 1 },
      ],
      uniforms: Uint32Array.of(offset, max, size, side, first, span),
    });
  }

  #dispatch(
    command: Omit<DispatchCommand, 'kind'>,
    { bindings, gridSide, submitSteps }: Limits,
    workgroupSize: number,
  ): Step[] {
    const { kernel, count, buffers, uniforms } = command;
    const deviceCount = typeof count !== 'number';
    const most = deviceCount ? count.max : count;
    if (most === 0) return [];
    const form = formOf(kernel);
    const size = kernel.workgroupSize ?? workgroupSize * form.span;
    const groups = Math.ceil(most / size);
    const grid = gridOf(groups, gridSide);
    if (grid[2] > gridSide || (!deviceCount && grid[0] * grid[1] * grid[2] * size > 0x100000000)) {
      throw new LimitError(
        `kernel "${kernel.name}" cannot run ${most} invocations at ${size} to a workgroup, with at most ${gridSide} along each axis and 2^32 invocations in all`,
      );
    }

    const { pageWords } = this.#heap;
    const words = buffersOf(kernel).map(({ stride }, slot) => stride * buffers[slot].length);
    const plain = this.#pipelines.plainRegions(kernel);
    const regions = fitRegions(kernel.name, plain, words, { pageWords, bindings });
    const steps = stepsPerInvocation(command);
    const slices = slicesOf(groups, Math.ceil(sliceLength(steps, submitSteps!) / size), gridSide);
    // A coarsened map is short, and its checks are most of it.
    const isFull =
      !deviceCount && most % size === 0 && (most >= LEAST_TO_SPECIALISE || form.span > 1);
    const isLarge = most >= LEAST_TO_SPECIALISE || most * steps >= LEAST_STEPS_TO_SPECIALISE;
    const isSpecialised = isFull || (!deviceCount && isLarge);
    const unsliced = grid[1] * grid[2] > 1 ? 'grid' : isFull ? 'full' : 'row';
    const launch = slices.length > 1 ? 'slice' : unsliced;
    const fitting = isSpecialised ? form.fitting(most, words) : [];
    const arrangement = {
      workgroupSize,
      deviceCount,
      launch,
      fitting,
      pageWords,
      regions,
    } as const;
    const compiled = this.#pipelines.compiled(kernel, arrangement);

    const params = new Uint32Array(compiled.params.words);
    params[0] = most;
    compiled.params.lengths.forEach(({ offset }, slot) => (params[offset] = buffers[slot].length));
    const before: Step[] = [];
    const after: Step[] = [];
    const pool = ({ slots, writable }: Region): Allocation => {
      const target = this.#pool(
        writable,
        slots.reduce((sum, slot) => sum + words[slot], 0),
      );
      let base = 0;
      for (const slot of slots) {
        const [source, length] = [buffers[slot].allocation, words[slot]];
        params[compiled.params.bases.get(slot)!.offset] = base;
        before.push(...copySteps({ source, sourceOffset: 0, target, offset: base, words: length }));
        if (writable) {
          const back = { source: target, sourceOffset: base, target: source, offset: 0 };
          after.push(...copySteps({ ...back, words: length }));
        }
        base += length;
      }
      return target;
    };
    const bound = regions.flatMap((region) => {
      const held = region.slots.length > 1 ? pool(region) : buffers[region.slots[0]].allocation;
      const { pages, base = 0 } = held as Pages;
      return pages.slice(0, region.pages).map((buffer) => ({ buffer, offset: 4 * base }));
    });

    const shared = {
      kind: 'dispatch',
      compiled,
      group: this.#pipelines.bindGroup(
        compiled,
        deviceCount ? [...bound, { buffer: this.#launch, offset: 0 }] : bound,
      ),
      uniforms,
      places: compiled.params.uniforms.flatMap(({ type, offset }) =>
        Array.from({ length: lanesOf(type) }, (_, lane) => offset + lane),
      ),
    } as const;
    const dispatches = slices.flatMap((slice): Step[] => [
      ...(deviceCount ? this.#launchSteps(count, size, gridSide, slice) : []),
      {
        ...shared,
        grid: deviceCount ? { indirect: this.#launch } : gridOf(slice.span, gridSide),
        work: steps * size * slice.span,
        params: launch === 'slice' ? params.with(FIRST_GROUP_WORD, slice.first) : params,
      },
    ]);
    return [...before, ...dispatches, ...after];
  }

  #pool(writable: boolean, words: number): Pages {
    const current = this.#pools.get(writable);
    if (current && current.words >= words) return current;
    if (current) {
      this.#heap.retire(current.pages);
      [this.#planned, this.#recent] = [new WeakMap(), new WeakMap()];
    }
    this.#pools.set(writable, this.#heap.allocate(words));
    return this.#pools.get(writable)!;
  }
}

/** All that a kernel's steps depend on, but for its uniforms. */
function keyOf(count: number, effort: number, buffers: readonly Binding[]): string {
  let key = `${count} ${effort}`;
  for (const { allocation, length } of buffers) {
    const { id, base = 0 } = allocation as Pages;
    key += ` ${id} ${base} ${length}`;
  }
  return key;
}

function copySteps(copy: Omit<CopyCommand, 'kind'>): Step[] {
  return [...piecesOf(copy.source, copy.sourceOffset, copy.words)].flatMap((from) =>
    [...piecesOf(copy.target, copy.offset + from.done, from.words)].map((target) => ({
      kind: 'copy' as const,
      source: from.buffer,
      from: from.offset + target.done,
      target,
    })),
  );
}
