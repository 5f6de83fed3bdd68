import type { Kernel } from '@isobit/ir';
import { refuse, type Count, type UntypedArguments } from './arguments.ts';
import type { DeviceBuffer } from './buffer.ts';
import type { Runner } from './runner.ts';

/** Making a texture installs the real thing, so a page that makes none ships none of it. */
export const textureSupport: {
  dispatch(
    runner: Runner,
    kernel: Kernel,
    count: Count,
    args: UntypedArguments,
  ): Record<string, DeviceBuffer>;
  typicalOf(kernel: Kernel): Kernel;
} = {
  dispatch: (_, kernel) => refuse(kernel, 'make its textures with createTexture()'),
  typicalOf: (kernel) => kernel,
};
