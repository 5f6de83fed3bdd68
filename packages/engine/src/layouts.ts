/** Tells arrays and buffers that have a struct's layout from those that only have its numbers. */
import {
  InputError,
  leavesIn,
  scalarOf,
  wordsIn,
  wordsOf,
  type Compound,
  type NumericType,
  type Shape,
} from '@isobit/ir';

/** How many of an array's words are searched for signs of padding. */
export const SAMPLE_WORDS = 64;

export function nameOf(type: Shape | Compound): string {
  const shape = typeof type !== 'string' && 'shape' in type ? type.shape : type;
  if (typeof shape === 'string') return shape;
  if ('members' in shape) return `struct { ${shape.members.map(({ name }) => name).join(', ')} }`;
  return shape.length === 1
    ? `padded ${nameOf(shape.element)}`
    : `${shape.length} × ${nameOf(shape.element)}`;
}

interface WordMap {
  /** The kind of number in each word. Padding has none. */
  readonly words: readonly (NumericType | undefined)[];
  readonly numbers: number;
  readonly offsets: ReadonlyMap<string, number>;
}

const layouts = new WeakMap<object, WordMap>();

export function layoutOf(shape: Shape): WordMap {
  const key: object = Object(shape);
  if (!layouts.has(key)) {
    const leaves = leavesIn(shape, '');
    const words = Array<NumericType | undefined>(wordsIn(shape)).fill(undefined);
    for (const { type, offset } of leaves)
      words.fill(scalarOf(type), offset, offset + wordsOf(type));
    const offsets = new Map(leaves.map(({ path, offset }) => [path, offset]));
    layouts.set(key, { words, numbers: words.filter(Boolean).length, offsets });
  }
  return layouts.get(key)!;
}

/** Members may have other names, and may fill the other's padding. One name has one place. */
export function isSameLayout(first: Shape, second: Shape): boolean {
  if (first === second) return true;
  const [a, b] = [layoutOf(first), layoutOf(second)];
  return (
    a.words.length === b.words.length &&
    a.words.every((scalar, word) => !scalar || (b.words[word] ?? scalar) === scalar) &&
    [...a.offsets].every(([path, offset]) => (b.offsets.get(path) ?? offset) === offset)
  );
}

/** Whether all the words that would be padding are equal, as those of a flat array are not. */
export function hasEvenPadding(sample: Uint32Array, shape: Shape): boolean {
  const { words } = layoutOf(shape);
  return new Set(sample.filter((_, at) => !words[at % words.length])).size <= 1;
}

export function paddingProblem(numbers: number, shape: Shape): string {
  const layout = layoutOf(shape);
  return `${numbers} numbers look like ${numbers / layout.numbers} elements with no padding, but each ${nameOf(shape)} takes ${layout.words.length} words. Make the array with a struct's pack(), or pad it. If it is padded, say so: buffer.as(theStruct) or buffer.as(f32x4)`;
}

/** Checks an array that is to hold elements of `type`. */
export function checkPacked(
  data: ArrayBufferView,
  packedAs: Compound | undefined,
  { shape }: Compound,
): void {
  if (packedAs) {
    if (isSameLayout(packedAs.shape, shape)) return;
    throw new InputError(`expected an array of ${nameOf(shape)}, not of ${nameOf(packedAs)}`);
  }
  const { words, numbers } = layoutOf(shape);
  const length = data.byteLength / 4;
  const isWhole = length % words.length === 0;
  const sample = new Uint32Array(data.buffer, data.byteOffset, Math.min(length, SAMPLE_WORDS));
  if (length % numbers === 0 && !(isWhole && hasEvenPadding(sample, shape)))
    throw new InputError(paddingProblem(length, shape));
  if (!isWhole)
    throw new InputError(
      `${length} numbers do not make whole elements of ${nameOf(shape)}, which take ${words.length}`,
    );
}
