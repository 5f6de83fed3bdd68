import type { Context } from '../base/context.ts';
import { checkMultiple, refuse } from '../base/errors.ts';
import { instance, optional, size32, size64 } from '../base/webidl.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import { GpuQuerySet } from '../resources/query-set.ts';
import { copyBetweenTextures, copyWithBuffer, type Recording } from '../textures/copies.ts';
import type { Extent } from '../textures/extent.ts';
import { GpuComputePassEncoder, timestampWritesIn } from './compute-pass.ts';
import { Commands, GpuCommandBuffer, Recorder } from './recorder.ts';
import { GpuRenderPassEncoder, ignoringCommands } from './rendering.ts';

export class GpuCommandEncoder extends Recorder implements GPUCommandEncoder {
  constructor(context: Context, descriptor: GPUCommandEncoderDescriptor) {
    super(context, descriptor, new Commands());
  }

  get __brand(): 'GPUCommandEncoder' {
    return 'GPUCommandEncoder';
  }

  beginComputePass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder {
    const timestamps = descriptor?.timestampWrites && timestampWritesIn(descriptor.timestampWrites);
    const hasBegun = this.#begin('beginComputePass');
    return new GpuComputePassEncoder(this, descriptor ?? {}, hasBegun, timestamps);
  }

  beginRenderPass(descriptor: GPURenderPassDescriptor): GPURenderPassEncoder {
    const hasBegun = this.#begin('beginRenderPass');
    return ignoringCommands(new GpuRenderPassEncoder(this, descriptor, hasBegun));
  }

  copyBufferToBuffer(...args: unknown[]): undefined {
    const given = args.length > 3 ? args : [args[0], 0, args[1], 0, args[2]];
    const source = instance('source', given[0], GpuBuffer);
    const target = instance('destination', given[2], GpuBuffer);
    const [from, to] = [size64('sourceOffset', given[1]), size64('destinationOffset', given[3])];
    const size = optional(size64, 'size', given[4]) ?? source.size - from;
    this.record('copyBufferToBuffer', () => {
      source.checkUse(this.context, 'COPY_SRC', from, size);
      target.checkUse(this.context, 'COPY_DST', to, size);
      checkMultiple('size', size, 4);
      checkMultiple('sourceOffset', from, 4);
      checkMultiple('destinationOffset', to, 4);
      if (source === target) refuse(`${source.title} cannot be copied into itself`);
      this.commands.add(
        () => target.memory.copyFrom(source.memory, from, to, size),
        source,
        target,
      );
    });
  }

  clearBuffer(given: GPUBuffer, offset: number = 0, size?: number): undefined {
    const [buffer, start] = [instance('buffer', given, GpuBuffer), size64('offset', offset)];
    const length = optional(size64, 'size', size) ?? Math.max(buffer.size - start, 0);
    this.record('clearBuffer', () => {
      buffer.checkUse(this.context, 'COPY_DST', start, length);
      checkMultiple('offset', start, 4);
      checkMultiple('size', length, 4);
      this.commands.add(() => buffer.memory.clear(start, length), buffer);
    });
  }

  copyBufferToTexture(
    source: GPUTexelCopyBufferInfo,
    destination: GPUTexelCopyTextureInfo,
    copySize: Extent,
  ): undefined {
    this.#copy('copyBufferToTexture', copyWithBuffer('toTexture', source, destination, copySize));
  }

  copyTextureToBuffer(
    source: GPUTexelCopyTextureInfo,
    destination: GPUTexelCopyBufferInfo,
    copySize: Extent,
  ): undefined {
    this.#copy('copyTextureToBuffer', copyWithBuffer('toBuffer', destination, source, copySize));
  }

  copyTextureToTexture(
    source: GPUTexelCopyTextureInfo,
    destination: GPUTexelCopyTextureInfo,
    copySize: Extent,
  ): undefined {
    this.#copy('copyTextureToTexture', copyBetweenTextures(source, destination, copySize));
  }

  resolveQuerySet(
    querySet: GPUQuerySet,
    firstQuery: number,
    queryCount: number,
    destination: GPUBuffer,
    destinationOffset: number,
  ): undefined {
    const queries = instance('querySet', querySet, GpuQuerySet);
    const [first, count] = [size32('firstQuery', firstQuery), size32('queryCount', queryCount)];
    const target = instance('destination', destination, GpuBuffer);
    const offset = size64('destinationOffset', destinationOffset);
    this.record('resolveQuerySet', () => {
      queries.checkQueries(this.context, first, count);
      target.checkUse(this.context, 'QUERY_RESOLVE', offset, 8 * count);
      checkMultiple('destinationOffset', offset, 256);
      const write = (): void => target.memory.write(offset, queries.bytesOf(first, count));
      this.commands.add(write, queries, target);
    });
  }

  finish(descriptor?: GPUCommandBufferDescriptor): GPUCommandBuffer {
    const { state } = this;
    this.state = 'ended';
    return new GpuCommandBuffer(this.context, descriptor ?? {}, () => {
      if (state === 'ended') refuse(`${this.title} has already finished`);
      this.checkUsableOn(this.context);
      if (state === 'locked') refuse(`a pass of ${this.title} is still open`);
      this.checkDebugGroups();
      return this.commands;
    });
  }

  #copy(call: string, recording: Recording): void {
    this.record(call, () => recording(this.context, this.commands));
  }

  #begin(call: string): boolean {
    this.record(call, () => {});
    return this.state === 'open';
  }
}
