import {
  scalarIn,
  type Arguments,
  type DeviceBuffer,
  type Engine,
  type HostArray,
  type HostData,
  type Results,
} from '@isobit/engine';
import { buffersOf, hostBufferOf, type Kernel, type NarrowType, type Signature } from '@isobit/ir';

export type OnHost<R> = { [K in keyof R]: OnHostValue<R[K]> };
export type GivenOnHost<R> = { [K in keyof R]: GivenValue<R[K]> };
export type GivenValue<V> = V extends DeviceBuffer<infer T> ? HostData<T> : V;
export type OnHostValue<V> = V extends DeviceBuffer<infer T> ? HostArray<T> : V;

/** A kernel's arguments, with a typed array for each buffer. The arrays are left unchanged. */
export type ArrayArguments<P extends Signature> = GivenOnHost<Arguments<P>>;
/** The contents of the buffers that a kernel writes. */
export type ArrayResults<P extends Signature> = OnHost<Results<P>>;

export type HostCount = number | readonly number[];

/** Whether a shader's halves are given as numbers. Any other array holds their bytes. */
export const listsHalves = (array: HostData, packed?: NarrowType): boolean =>
  packed?.[0] === 'f' && scalarIn(array)[0] === 'f';

export async function runOnArrays(
  engine: Engine,
  kernel: Kernel,
  count: HostCount,
  args: Readonly<Record<string, unknown>>,
): Promise<Record<string, HostArray>> {
  const uploads = buffersOf(kernel)
    .filter(({ name }) => args[name] !== undefined)
    .map(({ name, type }) => {
      const { mixed, declared, packed } = hostBufferOf(kernel, name);
      const array = args[name] as HostArray;
      if (declared && listsHalves(array, packed))
        return [name, engine.buffer(array as Float32Array, 'f16')];
      return [
        name,
        mixed || declared ? engine.buffer(array) : engine.buffer(array, packed ?? type),
      ];
    });
  const written = engine.run(kernel, count, { ...args, ...Object.fromEntries(uploads) });
  const results: Record<string, HostArray> = {};
  for (const [name, buffer] of Object.entries(written)) results[name] = await buffer.read();
  return results;
}
