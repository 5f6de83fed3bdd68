import { checkAtMost, checkMultiple, refuse } from '../base/errors.ts';
import { instance, listOf, optional, size32, size64, wordsFrom } from '../base/webidl.ts';
import { GpuBindGroup, type Bound, type BoundResource } from '../binding/bind-group.ts';
import type { GroupShape } from '../binding/layouts.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import { GpuQuerySet } from '../resources/query-set.ts';
import { GpuComputePipeline, type Stage } from '../shaders/pipeline.ts';
import { reachable, runDispatch, runIndirect, type Dispatch } from './dispatch.ts';
import { Pass } from './pass.ts';
import type { Recorder } from './recorder.ts';
import { checkUsageScope } from './usage-scope.ts';

export interface TimestampWrites {
  readonly querySet: GpuQuerySet;
  readonly beginning: number | undefined;
  readonly end: number | undefined;
}

export function timestampWritesIn(given: GPUComputePassTimestampWrites): TimestampWrites {
  return {
    querySet: instance('querySet', given.querySet, GpuQuerySet),
    beginning: optional(size32, 'beginningOfPassWriteIndex', given.beginningOfPassWriteIndex),
    end: optional(size32, 'endOfPassWriteIndex', given.endOfPassWriteIndex),
  };
}

export class GpuComputePassEncoder extends Pass implements GPUComputePassEncoder {
  readonly #timestamps: TimestampWrites | undefined;
  readonly #groups: ({ shape: GroupShape; bound: readonly Bound[] } | undefined)[] = [];
  /** With a hole for each word that has not been set. */
  readonly #immediates: number[] = [];
  #stage: Stage | undefined;

  constructor(
    encoder: Recorder,
    descriptor: GPUObjectDescriptorBase,
    hasBegun: boolean,
    timestamps?: TimestampWrites,
  ) {
    super(encoder, descriptor, hasBegun);
    this.#timestamps = timestamps;
    if (!timestamps) return;
    this.record('beginComputePass', () => {
      const { querySet, beginning, end } = timestamps;
      if (querySet.type !== 'timestamp') refuse(`${querySet.title} is not for timestamps`);
      if (beginning === end) refuse('timestampWrites needs one index, or two that differ');
      querySet.checkQueries(this.context, Math.max(beginning ?? 0, end ?? 0), 1);
      this.#stamp(beginning);
    });
  }

  get __brand(): 'GPUComputePassEncoder' {
    return 'GPUComputePassEncoder';
  }

  setPipeline(given: GPUComputePipeline): undefined {
    const pipeline = instance('pipeline', given, GpuComputePipeline);
    this.record('setPipeline', () => (this.#stage = pipeline.stageOn(this.context)));
  }

  setBindGroup(
    index: number,
    bindGroup: GPUBindGroup | null | undefined,
    dynamicOffsets: Iterable<number> = [],
    start?: number,
    length?: number,
  ): undefined {
    const position = size32('index', index);
    const group = bindGroup && instance('bindGroup', bindGroup, GpuBindGroup);
    const offsets = offsetsIn(dynamicOffsets, start, length);
    this.record('setBindGroup', () => {
      checkAtMost('index', position, this.context.limits.maxBindGroups - 1);
      if (!group && offsets.length > 0) refuse('no bind group takes no dynamic offsets');
      const bound = group?.boundAt(this.context, offsets) ?? [];
      this.#groups[position] = group ? { shape: group.shape, bound } : undefined;
      for (const { resource } of bound) {
        if ('buffer' in resource) this.commands.resources.add(resource.buffer);
        if ('texture' in resource) this.commands.resources.add(resource.texture);
      }
    });
  }

  setImmediates(
    rangeOffset: number,
    data: GPUAllowSharedBufferSource,
    dataOffset?: number,
    dataSize?: number,
  ): undefined {
    const offset = size32('rangeOffset', rangeOffset);
    const words = new Uint32Array(wordsFrom(data, dataOffset, dataSize).slice().buffer);
    this.record('setImmediates', () => {
      checkMultiple('rangeOffset', offset, 4);
      checkAtMost('their end', offset + words.byteLength, this.context.limits.maxImmediateSize);
      words.forEach((word, k) => (this.#immediates[offset / 4 + k] = word));
    });
  }

  dispatchWorkgroups(x: number, y: number = 1, z: number = 1): undefined {
    const { context } = this;
    const groups = [x, y, z].map((count) => size32('a workgroup count', count));
    this.record('dispatchWorkgroups', () => {
      const most = context.limits.maxComputeWorkgroupsPerDimension;
      checkAtMost('a workgroup count', Math.max(...groups), most);
      const dispatch = this.#dispatch();
      this.commands.add(() => runDispatch(context, dispatch, groups));
    });
  }

  dispatchWorkgroupsIndirect(indirectBuffer: GPUBuffer, indirectOffset: number): undefined {
    const { context } = this;
    const buffer = instance('indirectBuffer', indirectBuffer, GpuBuffer);
    const offset = size64('indirectOffset', indirectOffset);
    this.record('dispatchWorkgroupsIndirect', () => {
      buffer.checkUse(context, 'INDIRECT', offset, 12);
      checkMultiple('indirectOffset', offset, 4);
      const dispatch = this.#dispatch(buffer);
      this.commands.resources.add(buffer);
      this.commands.add(() => runIndirect(context, dispatch, buffer.memory, offset));
    });
  }

  protected override close(): void {
    super.close();
    this.#stamp(this.#timestamps?.end);
  }

  #stamp(index: number | undefined): void {
    if (index === undefined) return;
    const { querySet } = this.#timestamps!;
    this.commands.add(() => querySet.stamp(index), querySet);
  }

  /** Checks the pass's state against its pipeline, and takes a copy of it. */
  #dispatch(indirect?: GpuBuffer): Dispatch {
    const stage = this.#stage ?? refuse('no pipeline is set');
    const groups = stage.layout.groups.map((shape, index) => {
      if (!shape) return [];
      const group = this.#groups[index] ?? refuse(`no bind group is set at index ${index}`);
      if (group.shape.owner !== shape.owner)
        refuse(`bind group ${index} and the pipeline have different layouts, one made by 'auto'`);
      if (group.shape.key !== shape.key)
        refuse(`bind group ${index} does not have the layout that the pipeline has there`);
      return group.bound;
    });
    checkUsageScope(groups.flat(), indirect);
    const resources = new Map<string, BoundResource>();
    for (const info of stage.resources) {
      const { name, type, group, binding } = info;
      const { resource } = groups[group].find(({ slot }) => slot.binding === binding)!;
      if (type.kind === 'buffer' && 'buffer' in resource && resource.size < type.leastBytes)
        refuse(`'${name}' takes ${type.leastBytes} bytes, and ${resource.size} are bound`);
      resources.set(name, 'buffer' in resource ? reachable(info, resource) : resource);
    }
    for (const { name, role } of stage.kernel.bindings) {
      const resource = role !== 'uniform' && resources.get(name);
      if (resource && 'buffer' in resource) this.commands.memories.add(resource.buffer.memory);
    }
    return { stage, resources, immediates: this.#immediatesFor(stage) };
  }

  #immediatesFor({ immediate }: Stage): Uint8Array | undefined {
    if (!immediate) return undefined;
    const missing = immediate.words.find((word) => this.#immediates[word] === undefined);
    if (missing !== undefined)
      refuse(`byte ${4 * missing} of '${immediate.name}' has not been set`);
    const words = Uint32Array.from({ length: immediate.bytes / 4 }, (_, k) => this.#immediates[k]);
    return new Uint8Array(words.buffer);
  }
}

function offsetsIn(given: Iterable<number>, start?: number, length?: number): number[] {
  if (start === undefined)
    return listOf('dynamicOffsets', given).map((each) => size32('a dynamic offset', each));
  const first = size64('dynamicOffsetsDataStart', start);
  const end = first + size32('dynamicOffsetsDataLength', length);
  const data = given as Uint32Array;
  if (end <= data.length) return [...data.subarray(first, end)];
  throw new RangeError(`dynamic offsets ${first} to ${end} do not lie in data of ${data.length}`);
}
