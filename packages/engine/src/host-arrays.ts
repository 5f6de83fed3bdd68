/** The typed arrays that buffers are given and read as. */
import {
  bytesOf,
  InputError,
  lanesOf,
  named,
  narrow,
  packedTypeOf,
  scalarOf,
  wordsIn,
  type Compound,
  type NumericType,
  type ScalarOf,
} from '@isobit/ir';
import { checkPacked } from './layouts.ts';

export const ARRAYS = {
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  f64: Float64Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  f16: (globalThis as { Float16Array?: Float32ArrayConstructor }).Float16Array ?? Float32Array,
};

/** `never` where TypeScript's library has no such class. */
export type NativeHalves = typeof globalThis extends { Float16Array: { prototype: infer A } }
  ? A
  : never;

/** The typed array that holds a `T` on the host, with vectors laid end to end. */
export type HostArray<T extends NumericType = NumericType> = {
  f32: Float32Array;
  i32: Int32Array;
  u32: Uint32Array;
  f64: Float64Array;
  i64: BigInt64Array;
  u64: BigUint64Array;
  u8: Uint8Array;
  i8: Int8Array;
  u16: Uint16Array;
  i16: Int16Array;
  /** A runtime with no `Float16Array` gives the same numbers as floats. */
  f16: NativeHalves | Float32Array;
}[ScalarOf<T>];

/** What an `ImageData` has. */
export interface Pixels<Data = Uint8ClampedArray | NativeHalves> {
  readonly data: Data;
  readonly width: number;
  readonly height: number;
}

/** What a buffer of `T` can be given. For halves, floats are rounded and a `Uint16Array` holds bits. */
export type HostData<T extends NumericType = NumericType> =
  | HostArray<T>
  | (Record<Exclude<ScalarOf<NumericType>, 'u8' | 'f16'>, never> & {
      u8: Uint8ClampedArray | Pixels;
      f16: Float64Array | Uint16Array | Pixels;
    })[ScalarOf<T>];

export type ScalarIn<A> = A extends Uint8ClampedArray | Pixels
  ? 'u8'
  : A extends Float32Array
    ? 'f32'
    : {
        [S in ScalarOf<NumericType>]: A extends HostArray<S> ? S : never;
      }[ScalarOf<NumericType>];

export const wordsPer = (element: NumericType | Compound): number =>
  wordsIn(typeof element === 'string' ? element : element.shape);

export function numericType<T extends NumericType>(type: T | { readonly type: T }): T {
  const name = typeof type === 'string' ? type : type?.type;
  if (/^([fiu](16|32|64)|[iu]8)(x[234])?$/.test(name)) return name;
  throw new InputError(
    `a buffer holds ${Object.keys(ARRAYS).join(', ')} or vectors of them, not ${name}`,
  );
}

/** The name of a typed array's class, even when it comes from another realm. */
export const classOf = (data: unknown): string => Object.prototype.toString.call(data).slice(8, -1);

/** An `ImageData`'s array, or else what was given. */
export const arrayIn = <A>(data: A | Pixels): A =>
  ((data as Pixels)?.width && (data as Pixels).data ? (data as Pixels).data : data) as A;

export const isClamped = (data: unknown): boolean => classOf(arrayIn(data)).includes('Clamped');

export function scalarIn(data: unknown): ScalarOf<NumericType> {
  const kind = classOf(arrayIn(data));
  const scalar = isClamped(data)
    ? 'u8'
    : (Object.keys(ARRAYS) as ScalarOf<NumericType>[]).find((name) => ARRAYS[name].name === kind);
  if (scalar) return scalar;
  const hint = data instanceof Promise ? ', so await it' : '';
  throw new InputError(`expected a typed array, such as a Float32Array, but got ${kind}${hint}`);
}

export function elementsIn(data: HostData, type: NumericType | Compound): number {
  const [scalar, array] = [scalarIn(data), arrayIn<HostArray>(data as HostArray)];
  if (typeof type !== 'string') {
    checkPacked(wordsFrom(array, type), packedTypeOf(array), type);
    return array.byteLength / 4 / wordsPer(type);
  }
  const wanted = scalarOf(type);
  if (scalar !== wanted && !(wanted === 'f16' && /f|u16/.test(scalar)))
    throw new InputError(
      `a buffer of ${type} takes a ${ARRAYS[wanted].name}, not ${classOf(array)}`,
    );
  if (array.length % lanesOf(type) === 0) return array.length / lanesOf(type);
  throw new InputError(`${array.length} numbers do not make whole elements of ${type}`);
}

/** The words that hold some elements of `type`: the array's own memory, where that will do. */
export function wordsFrom(data: HostData, type: NumericType | Compound): Uint32Array {
  let array = arrayIn<HostArray>(data as HostArray);
  if (typeof type === 'string' && array.BYTES_PER_ELEMENT > bytesOf(scalarOf(type)))
    array = named(narrow.bitsOfHalves)(array as Float32Array);
  const { buffer, byteOffset, byteLength } = array;
  if ((byteOffset | byteLength) % 4 === 0)
    return new Uint32Array(buffer, byteOffset, byteLength / 4);
  const words = new Uint32Array(Math.ceil(byteLength / 4));
  new Uint8Array(words.buffer).set(new Uint8Array(buffer, byteOffset, byteLength));
  return words;
}
