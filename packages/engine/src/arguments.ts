import {
  EXTENT_UNIFORM,
  fitsScalar,
  hostBufferOf,
  InputError,
  lanesOf,
  roundUp,
  scalarOf,
  scalarsIn,
  toWords,
  type BufferMemory,
  type Compound,
  type Grid,
  type HostBuffer,
  type Kernel,
  type LanesOf,
  type Literal,
  type NumericType,
  type Parameter,
  type Shape,
  type Signature,
} from '@isobit/ir';
import { DeviceBuffer } from './buffer.ts';
import { compositeLeaves, Words, wordsGiven } from './composites.ts';
import { hasEvenPadding, isSameLayout, layoutOf, nameOf, paddingProblem } from './layouts.ts';

/** A number that lives on the device: the element of `buffer` at `index`, or `max` if that is lower. */
export interface CountOnDevice {
  readonly buffer: DeviceBuffer<'u32'>;
  readonly index?: number;
  readonly max: number;
}

/** How many invocations to run. `[x, y, z]` runs their product, and feeds `invocationId()`. */
export type Count = number | readonly number[] | CountOnDevice;

export type UniformValue<P extends Parameter> = ArrayBuffer | ArrayBufferView | UniformNumbers<P>;
export type UniformNumbers<P extends Parameter> = P extends {
  compound: Compound<unknown, unknown, infer H>;
}
  ? H | ArrayLike<number>
  : LanesOf<P['type']> extends 1
    ? Literal<P['type']>
    : ArrayLike<Literal<P['type']>>;

export type NamesWith<P extends Signature, R> = {
  [K in keyof P]: P[K]['role'] extends R ? K : never;
}[keyof P];
export type BuffersWith<P extends Signature, R> = {
  readonly [K in NamesWith<P, R>]: DeviceBuffer<P[K]['type']>;
};

/** A uniform may be a function, which a recorded program calls at each run. Outputs may be left out. */
export type Arguments<P extends Signature> = string extends keyof P
  ? UntypedArguments
  : {
      readonly [K in NamesWith<P, 'uniform'>]: UniformValue<P[K]> | (() => UniformValue<P[K]>);
    } & {
      readonly [K in NamesWith<P, 'resource'>]: P[K] extends { argument?: infer A } ? A : never;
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

/** The count, or its upper bound, along each of the three axes that the kernel tells apart. */
export function extentOf(kernel: Kernel, count: Count): [number, number, number] {
  const sides = isOnDevice(count) ? [count.max] : Array.isArray(count) ? count : [count];
  const isWhole = sides.length > 0 && sides.every((side) => Number.isInteger(side) && side >= 0);
  const [x, y = 1, z = 1] = isWhole && kernel.grid ? onGrid(kernel, kernel.grid, sides) : sides;
  if (!isWhole || sides.length > 3 || x * y * z > MOST_INVOCATIONS) {
    refuse(
      kernel,
      `the count must be a whole number from 0 to ${MOST_INVOCATIONS}, not ${sides.join(' × ')}`,
    );
  }
  const { axes = 3 } = kernel.grid ?? {};
  return [x, axes > 1 ? y : 1, axes > 2 ? z : 1];
}

/**
 * How often the extent runs. Workgroups that differ only along an axis that a shader never reads do
 * the same, and they are the last in the defined order, so they are whole dispatches in turn.
 */
export function repeatsOf({ grid }: Kernel, count: Count): number {
  if (!grid || isOnDevice(count)) return 1;
  return [count]
    .flat()
    .slice(grid.axes)
    .reduce((product, side) => product * side, 1);
}

function onGrid(kernel: Kernel, grid: Grid, sides: readonly number[]): number[] {
  const { axes, workgroup, dimensions = axes } = grid;
  const spanned = workgroup.findLastIndex((side) => side > 1) + 1;
  if (sides.length < spanned) {
    const size = workgroup.slice(0, spanned).join(' × ');
    refuse(kernel, `its workgroups are ${size}, so the count needs ${spanned} numbers too`);
  }
  if (sides.slice(dimensions).some((side) => side !== 1)) {
    const used = dimensions === 1 ? 'x' : 'x and y';
    refuse(kernel, `it was made for ${used} alone, so the count cannot be ${sides.join(' × ')}`);
  }
  return sides.map((side, axis) =>
    kernel.workgroupSize || grid.isWhole ? roundUp(side, workgroup[axis]) : side,
  );
}

export function checkNames(kernel: Kernel, args: UntypedArguments): void {
  for (const key in args) {
    const isKey = ({ name }: { name: string }): boolean => name === key;
    const lists = [kernel.uniforms, kernel.memories, kernel.host?.composites ?? []];
    if (!lists.some((list) => list.some(isKey)) && !kernel.host?.unused?.includes(key))
      refuse(kernel, `it has no parameter "${key}"`);
  }
}

export function packUniforms(
  kernel: Kernel,
  args: UntypedArguments,
  extent: readonly number[],
): number[] {
  const leaves = kernel.host?.composites && compositeLeaves(kernel, args);
  return kernel.uniforms.flatMap(({ name, type }) => {
    const given = name === EXTENT_UNIFORM ? extent : (leaves?.get(name) ?? args[name]);
    const value: unknown = typeof given === 'function' ? given() : given;
    if (value instanceof Words) return value.words;
    const words = wordsGiven(type, value, (problem) => refuse(kernel, `"${name}" ${problem}`));
    if (words) return words;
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
    return lanes.flatMap((lane) => toWords(scalar, lane));
  });
}

export function checkBuffer(
  kernel: Kernel,
  memory: BufferMemory,
  given: unknown,
  invocations: number,
): DeviceBuffer {
  const { name, type } = memory;
  const { shape, declared, mixed, packed } = hostBufferOf(kernel, name);
  if (!(given instanceof DeviceBuffer)) {
    const hint =
      given === undefined
        ? 'it is missing'
        : typeof given === 'function'
          ? 'to take turns between two buffers in a program, use engine.swap(a, b)'
          : 'make one with engine.buffer()';
    refuse(kernel, `"${name}" must be a buffer of ${nameOf(shape ?? packed ?? type)}; ${hint}`);
  }
  const isAlike =
    shape && given.struct
      ? isSameLayout(shape, given.struct.shape)
      : mixed || (declared ? holdsOnly(given, scalarOf(type)) : given.type === type);
  if (!isAlike) {
    const expected = nameOf((given.struct && shape) ?? type);
    refuse(
      kernel,
      `"${name}" must be a buffer of ${expected}, not of ${nameOf(given.struct ?? given.type)}`,
    );
  }
  if (shape && !given.struct) {
    if (looksFlat(given, shape, invocations))
      refuse(kernel, `"${name}": ${paddingProblem(given.byteLength / 4, shape)}`);
    if (invocations === lengthAs({ stride: layoutOf(shape).words.length }, given))
      given.lease.padding = true;
  }
  if (declared) {
    const bytes = 4 * declared.head;
    if (given.byteLength >= bytes) return given;
    refuse(kernel, `"${name}" has ${given.byteLength} bytes, and its type takes ${bytes}`);
  }
  if ('slot' in memory && lengthAs(memory, given) <= (invocations - 1) * memory.slot) {
    refuse(
      kernel,
      `"${name}" has ${lengthAs(memory, given)} elements, too few for ${invocations} invocations`,
    );
  }
  return given;
}

const holdsOnly = ({ type, struct }: DeviceBuffer, scalar: string): boolean =>
  scalarOf(type) === scalar || (!!struct && scalarsIn(struct.shape).join() === scalar);

/** Whether a buffer of plain numbers lacks the padding that elements of this shape have. */
function looksFlat(
  { type, byteLength, lease }: DeviceBuffer,
  shape: Shape,
  count: number,
): boolean {
  const [size, { words, numbers }] = [byteLength / 4, layoutOf(shape)];
  if (numbers === words.length || size === 0 || size % numbers !== 0 || lanesOf(type) === 4)
    return false;
  if (size % words.length !== 0 || lanesOf(type) === 3) return true;
  // Its size fits both readings, so the count and the contents decide.
  const { padding } = lease;
  if (size !== count * numbers || padding === true) return false;
  return !padding || !hasEvenPadding(padding, shape) || new Set(padding).size === 1;
}

/** The part of a buffer that holds what a shader declares, as the kernel's own type. */
export function viewFor(
  { declared }: HostBuffer,
  type: NumericType,
  buffer: DeviceBuffer,
): DeviceBuffer {
  if (!declared) return buffer;
  const { head, element } = declared;
  const words = buffer.byteLength / 4;
  const whole = element ? words - ((words - head) % element) : head;
  return buffer.as('u32').first(whole).as(type);
}

/** A buffer's length in the kernel's elements, which are wider than the host's for a struct. */
export function lengthAs({ stride }: { stride: number }, buffer: DeviceBuffer): number {
  return Math.floor(buffer.byteLength / 4 / stride);
}
