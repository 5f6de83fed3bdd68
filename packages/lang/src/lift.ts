/** Makes the builder's functions take any number, in a kernel or in plain JavaScript. */
import { construct, isConstant, scalarOf, Value, wordsOf, type Type } from '@isobit/ir';
import { evaluate, evaluateNow } from './evaluate.ts';
import { isLong, isValue, withFacts } from './facts.ts';
import { wordOf } from './integers.ts';
import { convert, numberOf, precisionOf, toFloat, toWhole } from './numbers.ts';

const lifted = new WeakSet<object>();

export const isLifted = (callee: object): boolean => lifted.has(callee);

/** Brings an argument to the kind of number that the builder expects there. */
export type Intake = (arg: unknown, all?: readonly unknown[]) => unknown;

const isNumeric = (arg: unknown): boolean => isValue(arg) || typeof arg === 'number';

export const floats: Intake = (arg, all = [arg]) =>
  isNumeric(arg) ? toFloat(numberOf(arg), precisionOf(all)) : arg;
/** For what holds fewer bits than an `f32` anyway. */
export const singles: Intake = (arg) => (isNumeric(arg) ? toFloat(numberOf(arg), 'f32') : arg);
export const numbers: Intake = numberOf;
export const asGiven: Intake = (arg) => arg;

export const wholeNumbers: Intake = (arg) => {
  if (Array.isArray(arg)) return arg.map((each) => wholeNumbers(each));
  return isValue(arg) ? toWhole(numberOf(arg), 'this argument') : arg;
};

export const words: Intake = (arg) =>
  isNumeric(arg) ? wordOf(toWhole(numberOf(arg), 'this argument')) : arg;

/** An integer of either sign, where the result has the same type. */
export const integers: Intake = (arg) =>
  typeof arg === 'number'
    ? convert(arg < 0 ? 'i32' : 'u32', arg)
    : isLong(arg) || typeof arg === 'bigint'
      ? numberOf(arg)
      : wholeNumbers(arg);

/** Any number, where the result has the same type. */
export const typed: Intake = (arg) =>
  typeof arg === 'number' ? (Number.isInteger(arg) ? integers : floats)(arg) : numberOf(arg);

/** The last of `intakes` serves for all further arguments. */
export function lift<F>(compute: (...args: never[]) => unknown, ...intakes: Intake[]): F {
  const wrapper = (...given: unknown[]): unknown =>
    evaluate(() => {
      // `map` and `reduce` pass an index and the array as well.
      const isCallback =
        given.length > 2 && Array.isArray(given.at(-1)) && typeof given.at(-2) === 'number';
      const args = isCallback ? given.slice(0, -2) : given;
      return compute(
        ...(args.map((arg, k) => (intakes[k] ?? intakes.at(-1))(arg, args)) as never[]),
      );
    });
  lifted.add(wrapper);
  return wrapper as F;
}

/** A function of floats. Of plain numbers it gives a plain number, even in a kernel. */
export function liftFloats<F>(compute: (...args: never[]) => unknown, intake = floats): F {
  const inKernel = lift<(...args: unknown[]) => unknown>(compute, intake);
  const wrapper = (...args: unknown[]): unknown => {
    if (args.some(isValue)) return inKernel(...args);
    const typed = args.map((arg) => intake(arg));
    const isCallback = Array.isArray(args.at(-1)) && args.length > 2;
    return evaluateNow(() => inKernel(...(isCallback ? typed.slice(0, -2) : typed)));
  };
  lifted.add(wrapper);
  return wrapper as F;
}

/** A count or an index of the builder's, which is below 2^31. */
export function counting<F>(read: () => Value): F {
  return lift(() => withFacts(read(), { form: 'small' }));
}

/** A type's constructor, which converts each of its parts. */
export function liftType<F>(type: Type): F {
  const make = (...parts: unknown[]): Value => {
    const converted = (parts.length > 0 ? parts.flat() : [0]).map((part) =>
      convert(scalarOf(type), part),
    );
    if (converted.length === 1 && converted[0].type === type) return converted[0];
    const constants = converted.map((part) => part.operand()).filter(isConstant);
    const bits = constants.flatMap((constant) => constant.bits);
    const isLiteral = constants.length === converted.length && bits.length === wordsOf(type);
    return isLiteral ? new Value({ type, bits }) : construct(type, converted);
  };
  return Object.assign(lift<object>(make, asGiven), { type }) as F;
}
