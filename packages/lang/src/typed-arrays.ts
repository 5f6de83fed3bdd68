/** A typed array that a kernel makes and changes is a plain array that converts what it is given. */
import { fail, saturated } from '@isobit/ir';
import { isValue, withFacts, type Num } from './facts.ts';
import { convert, numberOf, toFloat, toInteger } from './numbers.ts';
import { arithmetic } from './operators.ts';

export type TypedArrayClass = (new (source: unknown) => ArrayLike<number>) & {
  readonly BYTES_PER_ELEMENT: number;
};

export const converters = new WeakMap<object, (value: unknown) => unknown>();

export const isTypedArrayClass = (given: unknown): given is TypedArrayClass =>
  Object.getPrototypeOf(given ?? 0) === Object.getPrototypeOf(Uint8Array);

export const NO_ARRAY_BUFFERS =
  'a kernel cannot see through an ArrayBuffer. To keep the bits, use bitcast()';

/** Its `set` is never reached, since `collections.ts` carries it out item by item. */
class StandIn extends Array {
  set(): void {}

  subarray(): never {
    return fail('a kernel has no views of an array. Use slice(), or add an offset to the index');
  }

  get buffer(): never {
    return fail(NO_ARRAY_BUFFERS);
  }
}

export function standIn(Class: TypedArrayClass, source: unknown): unknown[] {
  const [, kind] =
    /^(Float(?=32|64)|Int|Uint|BigInt|BigUint)\d+(?:Clamped)?Array$/.exec(Class.name) ??
    fail(`a kernel cannot change a ${Class.name}. Use a plain array`);
  const spare = 32 - 8 * Class.BYTES_PER_ELEMENT;
  const convertItem = (value: unknown): unknown => {
    if (kind === 'Float') return withFacts(toFloat(numberOf(value), spare ? 'f64' : 'f32'), {});
    if (kind.startsWith('Big')) return convert(kind === 'BigInt' ? 'i64' : 'u64', value);
    const number = isValue(value) ? numberOf(value) : Number(value);
    const whole = toInteger(
      Class.name.includes('Clamped') ? (saturated('u8', number) as Num) : number,
    );
    const raised = arithmetic('<<', whole, spare) as number;
    return convert(
      kind === 'Int' ? 'i32' : 'u32',
      arithmetic(kind === 'Int' ? '>>' : '>>>', raised, spare),
    );
  };
  const items =
    typeof source === 'number'
      ? new StandIn(source).fill(convertItem(0))
      : StandIn.from(source as Iterable<unknown>, convertItem);
  converters.set(items, convertItem);
  return items;
}

/** An array that a method made from `source`, which is of the same kind if that is a stand-in. */
export function madeLike(source: object, made: unknown[]): unknown[] {
  const convertItem = converters.get(source);
  if (!convertItem) return made;
  const items = StandIn.from(made, convertItem);
  converters.set(items, convertItem);
  return items;
}
