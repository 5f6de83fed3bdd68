import { construct } from '../builder/constructors.ts';
import type { Index } from '../builder/memory.ts';
import type { Parameter, Role } from '../builder/parameters.ts';
import { currentTrace, fail } from '../builder/trace.ts';
import { Value } from '../builder/value.ts';
import { InputError } from '../errors.ts';
import type { Float } from '../maths/lane-wise.ts';
import { loadedType } from '../narrow-types.ts';
import { roundToEven } from '../ops.ts';
import { lanesOf, scalarOf, vectorOf, type SmallType } from '../types.ts';
import { bitsIn } from './numbers.ts';

/** A handle whose stores take any kind of number. */
export type Clamping<H> = H &
  (H extends { set: unknown }
    ? { set(value: Value | number, position?: Index): void }
    : H extends { put: unknown }
      ? { put(index: Index, value: Value | number): void }
      : { emit(index: Index, value: Value | number): void });

export interface ClampedParameter<R extends Role, T extends SmallType, H> extends Parameter<
  R,
  T,
  Clamping<H>
> {
  readonly clamps: true;
}

/** What a buffer of `type` that is `clamped` stores for `given`. */
export function saturated(type: SmallType, given: unknown): unknown {
  const scalar = scalarOf(loadedType(type));
  const lowest = scalar === 'i32' ? -(1 << (bitsIn(type) - 1)) : 0;
  const highest = lowest + (1 << bitsIn(type)) - 1;
  if (Array.isArray(given) && given.length === lanesOf(type)) {
    const lanes = given.map((lane) => saturated(type, lane) as Value);
    return construct(vectorOf(scalar, lanes.length), lanes);
  }
  if (typeof given === 'number') {
    return roundToEven(Math.min(Math.max(given, lowest), highest)) || 0;
  }
  if (!(given instanceof Value)) return given;
  // Converting a float saturates, and makes a NaN zero.
  const whole = (
    given.type[0] === 'f'
      ? (given as Float).round().to('i32')
      : (currentTrace().language?.nearestWord(given) ?? given)
  ) as Value<'i32'>;
  if (whole.type[0] === 'b') return whole.to(scalar);
  return (whole.type[0] === 'u' ? whole : whole.max(lowest)).min(highest).to(scalar);
}

/**
 * The same buffer of small integers, with stores like those of a `Uint8ClampedArray`: they take any
 * number, round halves to even, and stop at the ends of the type's range. A store to one lane, as
 * in `x[i].r *= 1.5`, does so too. A copy of an element is a vector of integers, whose lanes
 * truncate.
 *
 * Without it, a kernel that would wrap in a buffer made from a `Uint8ClampedArray` gets a warning.
 * Such a buffer's `read` gives a `Uint8Array`, for `image.data.set()`.
 */
export function clamped<R extends Exclude<Role, 'uniform' | 'input'>, T extends SmallType, H>(
  parameter: Parameter<R, T, H>,
): ClampedParameter<R, T, H> {
  const { role, type } = (parameter ?? {}) as Parameter<Role, SmallType>;
  if (!role || role === 'uniform' || role === 'input' || !/^[iu](8|16)/.test(type)) {
    throw new InputError(
      'clamped() takes a buffer of u8, i8, u16 or i16 that is written, as in clamped(output(u8))',
    );
  }
  const declare = (name: string): Clamping<H> => {
    const handle = parameter.declare(name) as Record<string, (at: Index, value: unknown) => void>;
    if (currentTrace().memories.some((it) => it.name === name && 'op' in it && it.op === 'add'))
      fail(
        `sums wrap, so "${name}" cannot be clamped. Add in 32 bits, and clamp in another kernel`,
      );
    const method = role === 'collective' ? 'emit' : 'store';
    const write = handle[method].bind(handle);
    handle[method] = (index, value) => write(index, saturated(type, value));
    currentTrace().host.buffers.push({ name, clamps: true });
    return handle as Clamping<H>;
  };
  return { ...parameter, clamps: true, declare };
}
