import {
  EXTENT_UNIFORM,
  fitsScalar,
  InputError,
  lanesOf,
  scalarOf,
  toBits,
  type BufferMemory,
  type Kernel,
  type LanesOf,
  type NumericType,
  type Signature,
} from '@isobit/ir';
import { DeviceBuffer } from './buffer.ts';

/** A number that lives on the device: the element of `buffer` at `index`, or `max` if that is lower. */
export interface CountOnDevice {
  readonly buffer: DeviceBuffer<'u32'>;
  readonly index?: number;
  readonly max: number;
}

/** How many invocations to run. `[x, y, z]` runs their product, and feeds `invocationId()`. */
export type Count = number | readonly number[] | CountOnDevice;

type UniformValue<T extends NumericType> = LanesOf<T> extends 1 ? number : ArrayLike<number>;

type NamesWith<P extends Signature, R> = {
  [K in keyof P]: P[K]['role'] extends R ? K : never;
}[keyof P];
type BuffersWith<P extends Signature, R> = {
  readonly [K in NamesWith<P, R>]: DeviceBuffer<P[K]['type']>;
};

/** A uniform may be a function, which a recorded program calls at each run. Outputs may be left out. */
export type Arguments<P extends Signature> = string extends keyof P
  ? UntypedArguments
  : {
      readonly [K in NamesWith<P, 'uniform'>]:
        UniformValue<P[K]['type']> | (() => UniformValue<P[K]['type']>);
    } & BuffersWith<P, 'input' | 'inout' | 'collective' | 'storage'> &
      Partial<BuffersWith<P, 'output'>>;

/** The buffers that a kernel writes. */
export type Results<P extends Signature> = string extends keyof P
  ? Record<string, DeviceBuffer>
  : BuffersWith<P, 'output' | 'inout' | 'collective' | 'storage'>;

export type UntypedArguments = Readonly<Record<string, unknown>>;

/** Indices stay positive as `i32`, and one past the last never wraps. */
const MOST_INVOCATIONS = 0x7fffffff;

export function refuse(kernel: Kernel, problem: string): never {
  throw new InputError(`kernel "${kernel.name}": ${problem}`);
}

export function isOnDevice(count: Count): count is CountOnDevice {
  return typeof count === 'object' && count !== null && 'buffer' in count;
}

/** The count, or its upper bound, along each of three axes. */
export function extentOf(kernel: Kernel, count: Count): [number, number, number] {
  const sides = isOnDevice(count) ? [count.max] : [count].flat();
  const [x, y = 1, z = 1] = sides;
  const isWhole = [x, y, z].every((side) => Number.isInteger(side) && side >= 0);
  if (!isWhole || sides.length > 3 || x * y * z > MOST_INVOCATIONS) {
    refuse(
      kernel,
      `the count must be a whole number from 0 to ${MOST_INVOCATIONS}, not ${sides.join(' × ')}`,
    );
  }
  return [x, y, z];
}

export function checkNames(kernel: Kernel, args: UntypedArguments): void {
  for (const key in args) {
    const isKey = ({ name }: { name: string }): boolean => name === key;
    if (!kernel.uniforms.some(isKey) && !kernel.memories.some(isKey))
      refuse(kernel, `it has no parameter "${key}"`);
  }
}

export function packUniforms(
  kernel: Kernel,
  args: UntypedArguments,
  extent: readonly number[],
): number[] {
  return kernel.uniforms.flatMap(({ name, type }) => {
    const given = name === EXTENT_UNIFORM ? extent : args[name];
    const value: unknown = typeof given === 'function' ? given() : given;
    const lanes =
      typeof value === 'object' && value !== null
        ? Array.from(value as number[])
        : [value as number];
    const scalar = scalarOf(type);
    if (lanes.length !== lanesOf(type) || !lanes.every((lane) => fitsScalar(scalar, lane))) {
      refuse(
        kernel,
        `"${name}" must be a ${type}, not ${value instanceof DeviceBuffer ? 'a buffer' : value}`,
      );
    }
    return lanes.map((lane) => toBits(scalar, lane));
  });
}

export function checkBuffer(
  kernel: Kernel,
  memory: BufferMemory,
  given: unknown,
  invocations: number,
): DeviceBuffer {
  const { name, type } = memory;
  if (!(given instanceof DeviceBuffer)) {
    const hint = given === undefined ? 'it is missing' : 'make one with engine.buffer()';
    refuse(kernel, `"${name}" must be a buffer of ${type}; ${hint}`);
  }
  if (given.type !== type)
    refuse(kernel, `"${name}" must be a buffer of ${type}, not of ${given.type}`);
  if ('slot' in memory && lengthAs(memory, given) <= (invocations - 1) * memory.slot) {
    refuse(
      kernel,
      `"${name}" has ${lengthAs(memory, given)} elements, too few for ${invocations} invocations`,
    );
  }
  return given;
}

/** A buffer's length in the kernel's elements, which are wider than the host's for a struct. */
export function lengthAs({ stride }: BufferMemory, buffer: DeviceBuffer): number {
  return Math.floor(buffer.byteLength / 4 / stride);
}
