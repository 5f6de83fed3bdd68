import { checkNames, elementsIn, extentOf, packUniforms, type HostArray } from '@isobit/engine';
import {
  buffersOf,
  hostBufferOf,
  InputError,
  interpretChecked,
  type Finding,
  type Signature,
  type TypedKernel,
} from '@isobit/ir';
import type { ArrayArguments, HostCount } from './arrays.ts';

/**
 * Runs a kernel in the interpreter, and tells where it leaves the exact domain, goes out of range
 * or races. That is slow: keep the count to some thousands.
 */
export function checkKernel<P extends Signature>(
  kernel: TypedKernel<P>,
  count: HostCount,
  args: NoInfer<ArrayArguments<P>>,
): Finding[] {
  const given: Readonly<Record<string, unknown>> = args;
  checkNames(kernel, given);
  const extent = extentOf(kernel, count);
  const invocations = extent[0] * extent[1] * extent[2];
  const buffers = buffersOf(kernel).map((memory) => {
    const { mixed, declared } = hostBufferOf(kernel, memory.name);
    const array = given[memory.name] as HostArray | undefined;
    if (array === undefined) {
      if (memory.access === 'output')
        return new Uint32Array(invocations * memory.slot * memory.stride);
      const { head = 0, element = 0, optional } = declared ?? {};
      if (optional) return new Uint32Array(head + element * invocations);
      throw new InputError(`kernel "${kernel.name}": "${memory.name}" is missing`);
    }
    if (!mixed) elementsIn(array, memory.type);
    const words = array.length - (array.length % memory.stride);
    return new Uint32Array(array.buffer, array.byteOffset, words).slice();
  });
  return interpretChecked(kernel, {
    count: invocations,
    buffers,
    uniforms: packUniforms(kernel, given, extent),
  });
}
