import type { Arguments, DeviceBuffer, Engine, HostArray, Results } from '@isobit/engine';
import { buffersOf, hostBufferOf, type Kernel, type Signature } from '@isobit/ir';

export type OnHost<R> = { [K in keyof R]: OnHostValue<R[K]> };
export type OnHostValue<V> = V extends DeviceBuffer<infer T> ? HostArray<T> : V;

/** A kernel's arguments, with a typed array for each buffer. The arrays are left unchanged. */
export type ArrayArguments<P extends Signature> = OnHost<Arguments<P>>;
/** The contents of the buffers that a kernel writes. */
export type ArrayResults<P extends Signature> = OnHost<Results<P>>;

export type HostCount = number | readonly number[];

export async function runOnArrays(
  engine: Engine,
  kernel: Kernel,
  count: HostCount,
  args: Readonly<Record<string, unknown>>,
): Promise<Record<string, HostArray>> {
  const uploads = buffersOf(kernel)
    .filter(({ name }) => args[name] !== undefined)
    .map(({ name, type }) => {
      const { mixed, declared } = hostBufferOf(kernel, name);
      const array = args[name] as HostArray;
      return [name, mixed || declared ? engine.buffer(array) : engine.buffer(array, type)];
    });
  const written = engine.run(kernel, count, { ...args, ...Object.fromEntries(uploads) });
  const results: Record<string, HostArray> = {};
  for (const [name, buffer] of Object.entries(written)) results[name] = await buffer.read();
  return results;
}
