/**
 * What the rest of the compiler knows of `f16`, `u8`, `i8`, `u16` and `i16`. They exist only while a
 * kernel is built. The finished kernel holds each lane in a word, as an `f32`, `u32` or `i32`, and its
 * host interface says which buffers are packed. The code for that, in `narrow/`, comes with the names.
 */
import { InputError } from './errors.ts';
import type { Shape } from './shapes.ts';
import type { LanesOf, NarrowScalar, ScalarOf, SmallType, Type, VectorOf } from './types.ts';

/** The type that an element of this type is loaded as. */
export type Loaded<T extends Type> = T extends SmallType
  ? VectorOf<ScalarOf<T> extends 'u8' | 'u16' ? 'u32' : 'i32', LanesOf<T>>
  : T;

export const loadedType = <T extends Type>(type: T): Loaded<T> =>
  type.replace(/(?<=[iu])(8|16)/, '32') as Loaded<T>;

export interface NarrowSupport {
  toBits(scalar: NarrowScalar, value: number): number;
  fromBits(scalar: NarrowScalar, bits: number): number;
  bitsOfHalves(numbers: ArrayLike<number>): Uint16Array;
  valuesOfHalves(bits: Uint16Array): Float32Array;
  /** A uniform's value, with each narrow number as the wide one that the kernel gets. */
  uniform(
    shape: Shape,
    path: string,
    given: unknown,
    refuse: (path: string, problem: string) => never,
  ): unknown;
  /** Takes the narrow types out of a kernel. */
  widen<K>(kernel: K): K;
  /** The kernel that `widen` made this one from. */
  sourceOf<K>(kernel: K): K | undefined;
  /** `a * b + c`, rounded once, if they are halves. */
  fma(...args: unknown[]): unknown;
  /** Applies one of the library's functions of `f32`s if an argument is an `f16`, and rounds once. */
  onHalves(compute: (...args: never[]) => unknown, args: readonly unknown[]): unknown;
}

/** Filled in by each of the types' names, so that a bundler drops it with them. */
export const narrow: Partial<NarrowSupport> = {};

/** A bundled page that names none of the types has none of their code. */
export function named<T>(support: T | undefined): T {
  if (support) return support;
  throw new InputError('for 8 and 16 bits, give the type that isobit exports, such as u8 or f16');
}
