import { checkMultiple, refuse } from '../base/errors.ts';
import { GpuObject } from '../base/object.ts';
import { instance, listOf, size64, wordsFrom } from '../base/webidl.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import type { Extent } from '../textures/extent.ts';
import { copyExternalImage, writeTexture } from '../textures/uploads.ts';
import { GpuCommandBuffer } from './recorder.ts';

export class GpuQueue extends GpuObject implements GPUQueue {
  get __brand(): 'GPUQueue' {
    return 'GPUQueue';
  }

  submit(commandBuffers: Iterable<GPUCommandBuffer>): undefined {
    const { context } = this;
    const buffers = listOf('commandBuffers', commandBuffers).map((each) =>
      instance('a command buffer', each, GpuCommandBuffer),
    );
    const taken = buffers.map((buffer) => buffer.take());
    context.validate('submit', () => {
      const all = buffers.map((buffer, k) => {
        buffer.checkUsableOn(context);
        const commands = taken[k] ?? refuse(`${buffer.title} has been submitted before`);
        for (const resource of commands.resources) resource.checkAvailable();
        return commands;
      });
      context.enqueue(() => all.forEach(({ memories }) => memories.forEach((each) => each.send())));
      for (const { steps } of all) for (const step of steps) context.enqueue(step);
    });
  }

  onSubmittedWorkDone(): Promise<undefined> {
    const { context } = this;
    return new Promise((resolve) =>
      context.wait(
        () => context.engine.finish(),
        () => resolve(undefined),
      ),
    );
  }

  writeBuffer(
    given: GPUBuffer,
    bufferOffset: number,
    data: GPUAllowSharedBufferSource,
    dataOffset?: number,
    size?: number,
  ): undefined {
    const { context } = this;
    const buffer = instance('buffer', given, GpuBuffer);
    const offset = size64('bufferOffset', bufferOffset);
    const view = wordsFrom(data, dataOffset, size);
    context.validate('writeBuffer', () => {
      buffer.checkUse(context, 'COPY_DST', offset, view.length);
      buffer.checkAvailable();
      checkMultiple('bufferOffset', offset, 4);
      const bytes = context.timeline.isWaiting ? view.slice() : view;
      context.enqueue(() => buffer.memory.write(offset, bytes));
    });
  }

  writeTexture(
    destination: GPUTexelCopyTextureInfo,
    data: GPUAllowSharedBufferSource,
    dataLayout: GPUTexelCopyBufferLayout,
    size: Extent,
  ): undefined {
    writeTexture(this.context, destination, data, dataLayout, size);
  }

  copyExternalImageToTexture(
    source: GPUCopyExternalImageSourceInfo,
    destination: GPUCopyExternalImageDestInfo,
    copySize: Extent,
  ): undefined {
    copyExternalImage(this.context, source, destination, copySize);
  }
}
