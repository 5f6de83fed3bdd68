/** Between NumPy's types and a kernel's. No number changes on the way without a word. */
import { f16 } from '@isobit/engine';
import { fromBits, InputError, toBits, type NumericType, type ScalarOf } from '@isobit/ir';
import { formatShape, NPY_TYPES, type NpyArray, type NpyData, type NpyType } from '@isobit/npy';
import type { Note } from '../host.ts';

export type Scalar = ScalarOf<NumericType>;

const KINDS: Record<string, string> = { f: 'float', i: 'int', u: 'uint' };

export const dtypeOf = (scalar: Scalar): NpyType =>
  `${KINDS[scalar[0]]}${scalar.slice(1)}` as NpyType;

// Naming the type is what keeps the narrow types' code in the command.
const toHalf = (value: number): number => fromBits(f16.type, toBits(f16.type, value));

/** Floats round, with a note. `holder` is what a message calls the place that the numbers go to. */
export function converted(
  name: string,
  from: NpyArray,
  dtype: NpyType,
  holder: string,
  note: Note,
): NpyData {
  const [{ data }, { Holder }] = [from, NPY_TYPES[dtype]];
  if (data instanceof Holder && (dtype === from.dtype || !/float16|bool/.test(dtype))) return data;

  const result: { [at: number]: number | bigint } = new Holder(data.length);
  const [isFloat, isLong] = [/^(float|complex)/.test(dtype), dtype.endsWith('int64')];
  let firstRounded = -1;
  for (let at = 0; at < data.length; at++) {
    const [given, value] = [data[at], Number(data[at])];
    if (isLong) result[at] = Number.isInteger(value) ? BigInt(given) : 0n;
    else
      result[at] =
        dtype === 'float16' ? toHalf(value) : dtype === 'bool' ? Number(value > 0) : value;
    const held = result[at];
    // oxlint-disable-next-line eqeqeq -- Only this compares a number with a bigint exactly.
    if (held == given || Object.is(held, given)) continue;
    if (!isFloat || !Number.isFinite(held))
      throw new InputError(`${name}: element ${at} is ${given}, which ${holder} cannot hold`);
    if (firstRounded < 0) firstRounded = at;
  }
  if (firstRounded >= 0)
    note(`${name}: ${from.dtype} is rounded to fit ${holder}, first at element ${firstRounded}`);
  return result as NpyData;
}

export function checkDtype(name: string, given: string): NpyType {
  if (Object.hasOwn(NPY_TYPES, given)) return given as NpyType;
  throw new InputError(
    `--dtype ${name}: expected one of ${Object.keys(NPY_TYPES).join(', ')}, not "${given}"`,
  );
}

/** A complex type takes the last axis as real and imaginary parts. */
export function savedAs(name: string, array: NpyArray, dtype: NpyType, note: Note): NpyArray {
  const isComplex = dtype.startsWith('complex');
  if (isComplex && array.shape.at(-1) !== 2) {
    throw new InputError(
      `--dtype ${name}=${dtype}: expected a last axis of 2, but the shape is ${formatShape(array.shape)}`,
    );
  }
  const shape = isComplex ? array.shape.slice(0, -1) : array.shape;
  return { dtype, shape, data: converted(`"${name}"`, array, dtype, dtype, note) };
}
