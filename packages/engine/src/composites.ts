/** Takes apart the uniforms that are structs, arrays and matrices. */
import {
  InputError,
  isWide,
  lanesOf,
  leavesIn,
  narrow,
  packedTypeOf,
  scalarOf,
  wordsIn,
  wordsOf,
  type ArrayShape,
  type Kernel,
  type NumericType,
  type Shape,
} from '@isobit/ir';
import { ARRAYS } from './host-arrays.ts';

/** A uniform's lanes, already as bits. */
export class Words {
  readonly words: number[];

  constructor(words: number[]) {
    this.words = words;
  }
}

/** Refuses an array that would be taken as bytes, where it plainly lists numbers. */
function checkAreBytes(
  given: ArrayBufferView | ArrayBuffer,
  floats: readonly number[],
  refuse: (problem: string) => never,
): void {
  const isIntegers = given instanceof Int32Array || given instanceof Uint32Array;
  const areSmall = floats.some(Boolean) && floats.every((word) => Math.abs(word | 0) < 2 ** 22);
  if (isIntegers && !packedTypeOf(given) && areSmall) {
    refuse(
      'holds floats, so an array of integers would be its bytes, and these look like numbers. Give numbers in a plain array or object, or bytes in a Uint8Array',
    );
  }
}

/**
 * The words of a scalar or vector that is given as bytes, or nothing if it is given as numbers. An
 * array of integers holds a float's bytes, and an array of floats always holds numbers.
 */
export function wordsGiven(
  type: NumericType,
  given: unknown,
  refuse: (problem: string) => never,
): number[] | undefined {
  const isView = ArrayBuffer.isView(given);
  if (!isView && !(given instanceof ArrayBuffer)) return undefined;
  const lanes = lanesOf(type);
  if (isWide(type)) return wideWordsGiven(type, given as ArrayBufferView, refuse);
  const { length, BYTES_PER_ELEMENT: width } = given as Uint8Array;
  const isFloats = given instanceof Float32Array || given instanceof Float64Array;
  const isPaddedFloats =
    given instanceof Float32Array && scalarOf(type) === 'f32' && length > lanes;
  if ((isFloats && !isPaddedFloats) || (width < 4 && length === lanes)) return undefined;

  const view = isView
    ? new DataView(given.buffer, given.byteOffset, given.byteLength)
    : new DataView(given);
  const wordAt = (_: unknown, word: number): number => view.getUint32(4 * word, true);
  const words = Array.from({ length: Math.min(view.byteLength >> 2, 4) }, wordAt);
  // Uniform buffers are often rounded up to 16 bytes, and a three-lane vector is padded anyway.
  const isPadded = view.byteLength <= 16 && (lanes === 3 || !words.slice(lanes).some(Boolean));
  if (words.length < lanes || !isPadded)
    refuse(`has ${view.byteLength} bytes, and a ${type} takes ${4 * lanes}`);
  words.length = lanes;
  // In a vector one small lane is enough, as a large number beside it would pass for a float's bits.
  if (scalarOf(type) === 'f32') for (const word of words) checkAreBytes(given, [word], refuse);
  return words;
}

/** An array with an item for each lane lists numbers, and any other holds bytes. */
function wideWordsGiven(
  type: NumericType,
  given: ArrayBufferView,
  refuse: (problem: string) => never,
): number[] | undefined {
  if ('length' in given && given.length === lanesOf(type)) return undefined;
  const { buffer = given, byteOffset = 0, byteLength } = given;
  if (byteLength !== 4 * wordsOf(type))
    refuse(`has ${byteLength} bytes, and a ${type} takes ${4 * wordsOf(type)}`);
  return [...new Uint32Array((buffer as ArrayBuffer).slice(byteOffset, byteOffset + byteLength))];
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Whether an argument must be evaluated again at each run of a program. */
export function holdsFunction(value: unknown): boolean {
  if (!isObject(value) && !Array.isArray(value)) return typeof value === 'function';
  return Object.values(value).some(holdsFunction);
}

/** What the caller gave for each scalar and vector in the kernel's composites, by path. */
export function compositeLeaves(
  kernel: Kernel,
  args: Readonly<Record<string, unknown>>,
): Map<string, unknown> {
  const leaves = new Map<string, unknown>();
  const refuse = (path: string, problem: string): never => {
    throw new InputError(`kernel "${kernel.name}": "${path}" ${problem}`);
  };

  function fromBytes(shape: Shape, path: string, given: ArrayBufferView | ArrayBuffer): void {
    const view = ArrayBuffer.isView(given)
      ? new DataView(given.buffer, given.byteOffset, given.byteLength)
      : new DataView(given);
    const floats: number[] = [];
    for (const leaf of leavesIn(shape, path)) {
      if (4 * (leaf.offset + wordsOf(leaf.type)) > view.byteLength) {
        refuse(path, `has ${view.byteLength} bytes, and its type takes ${4 * wordsIn(shape)}`);
      }
      const word = (_: unknown, lane: number): number =>
        view.getUint32(4 * (leaf.offset + lane), true);
      const words = Array.from({ length: wordsOf(leaf.type) }, word);
      if (scalarOf(leaf.type) === 'f32') floats.push(...words);
      leaves.set(leaf.path, new Words(words));
    }
    checkAreBytes(given, floats, (problem) => refuse(path, problem));
  }

  /** A flat list of numbers, with the padding of three-lane vectors or without it. */
  function fromNumbers(shape: ArrayShape, path: string, numbers: number[]): void {
    const all = leavesIn(shape, path);
    const size = wordsOf(scalarOf(all[0].type));
    const isPadded = numbers.length === wordsIn(shape) / size;
    const dense = all.reduce((total, { type }) => total + lanesOf(type), 0);
    if (!isPadded && numbers.length !== dense) {
      refuse(path, `takes ${dense} numbers, not ${numbers.length}`);
    }
    let next = 0;
    for (const { path, type, offset } of all) {
      const first = isPadded ? offset / size : next;
      leaves.set(path, numbers.slice(first, (next = first + lanesOf(type))));
    }
  }

  function take(shape: Shape, path: string, argument: unknown): void {
    const given: unknown = typeof argument === 'function' ? argument() : argument;
    if (given === undefined) return;
    if (typeof shape === 'string') return void leaves.set(path, given);
    const isBytes = given instanceof ArrayBuffer || ArrayBuffer.isView(given);
    if (isBytes && !holdsNumbersOf(shape, given)) {
      if (given instanceof Float64Array)
        refuse(path, 'must be an object, or its bytes, not a Float64Array');
      return fromBytes(shape, path, given);
    }
    if ('members' in shape) {
      if (!isObject(given)) return refuse(path, 'must be an object, or its bytes');
      for (const [name, value] of Object.entries(given)) {
        const member = shape.members.find((each) => each.name === name);
        take(member?.shape ?? refuse(path, `has no member "${name}"`), `${path}.${name}`, value);
      }
      return;
    }
    if (!isBytes && !Array.isArray(given)) refuse(path, 'must be an array');
    const items = Array.from(given as ArrayLike<unknown>);
    if (typeof items[0] === 'number' || typeof items[0] === 'bigint')
      return fromNumbers(shape, path, items as number[]);
    if (items.length !== shape.length) {
      refuse(path, `takes ${shape.length} elements, not ${items.length}`);
    }
    items.forEach((item, k) => take(shape.element, `${path}.${k}`, item));
  }

  for (const { name, shape } of kernel.host!.composites!)
    take(shape, name, narrow.uniform?.(shape, name, args[name], refuse) ?? args[name]);
  return leaves;
}

/** Whether a typed array lists the numbers of an array or matrix, rather than its bytes. */
function holdsNumbersOf(shape: Shape, given: object): boolean {
  if (typeof shape !== 'string') return 'element' in shape && holdsNumbersOf(shape.element, given);
  const holder = ARRAYS[scalarOf(shape)];
  return given instanceof holder || given instanceof Float64Array;
}
