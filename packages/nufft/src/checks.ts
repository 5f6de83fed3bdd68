import { DeviceBuffer, type Engine } from '@isobit/engine';
import { InputError, LimitError } from '@isobit/ir';
import type { ComplexBuffer } from './complex.ts';
import { productOf } from './lists.ts';
import { floatsOf, type Precision } from './precision.ts';

export const MOST_ELEMENTS = 0x10000000;

/** The name of a typed array's class, even when it comes from another realm. */
export const classOf = (data: unknown): string => Object.prototype.toString.call(data).slice(8, -1);

/** Catches a misspelt name, which would otherwise quietly leave a default in force. */
export function checkNames(what: string, given: unknown, known: readonly string[]): void {
  const expected = `expected { ${known.join(', ')} }`;
  if (typeof given !== 'object' || given === null || given instanceof DeviceBuffer)
    throw new InputError(`${what} must be an object: ${expected}`);
  const unknown = Object.keys(given).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new InputError(`${what}: unknown "${unknown}": ${expected}`);
}

export function checkChoice(what: string, given: unknown, choices: readonly unknown[]): void {
  if (choices.includes(given)) return;
  const names = choices.map((choice) => JSON.stringify(choice));
  const list = `${names.slice(0, -1).join(', ')} or ${names.at(-1)}`;
  throw new InputError(`${what} must be ${list}, not ${JSON.stringify(given)}`);
}

export function checkCount(what: string, given: number, least = 0): void {
  if (!Number.isSafeInteger(given) || given < least)
    throw new InputError(`${what} must be a whole number from ${least} up, not ${given}`);
}

/** One to three lengths, each at least `least`. */
export function checkShape(what: string, given: number | readonly number[], least = 1): number[] {
  const sides = [given].flat();
  if (sides.length < 1 || sides.length > 3)
    throw new InputError(`${what} must have one to three axes, not ${sides.length}`);
  if (sides.every((side) => Number.isInteger(side) && side >= least)) return sides;
  throw new InputError(`${what} must be whole numbers from ${least} up, not ${sides.map(String)}`);
}

/** `stride` numbers make one of the things that `what` names. */
export function checkFinite(what: string, numbers: ArrayLike<number>, stride: number): void {
  const { length } = numbers;
  let at = 0;
  while (at < length && Number.isFinite(numbers[at])) at++;
  if (at < length)
    throw new InputError(`${what}[${Math.floor(at / stride)}] is not finite: ${numbers[at]}`);
}

/** Refuses an array of complex numbers that no buffer of this device can hold. */
export function checkFits(
  engine: Engine,
  what: string,
  sides: readonly number[],
  precision: Precision = 'single',
): void {
  const bytes = 8 * floatsOf(precision).words;
  const most = Math.min(MOST_ELEMENTS, Math.floor(engine.info.limits.bufferBytes / bytes));
  if (productOf(sides) <= most) return;
  const mebibytes = (elements: number): string => `${Math.ceil((elements * bytes) / 0x100000)} MiB`;
  // Another device might hold it, unless it is past what any can.
  throw new (productOf(sides) > MOST_ELEMENTS ? InputError : LimitError)(
    `${what} of ${sides.join(' × ')} would take ${mebibytes(productOf(sides))}, past the memory limit of ${mebibytes(most)}`,
  );
}

export function checkComplex(
  what: string,
  given: unknown,
  precision: Precision = 'single',
): asserts given is ComplexBuffer {
  const { complex } = floatsOf(precision);
  if (given instanceof DeviceBuffer && given.type === complex) return;
  const isDouble = given instanceof DeviceBuffer && given.type === 'f64x2';
  const hint = isDouble
    ? `for f64x2, give planNufft { precision: 'double' }`
    : `engine.buffer(array, ${complex})`;
  throw new InputError(`${what} must be a device buffer of ${complex}: ${hint}`);
}

/** A device buffer as it is, or a checked copy of real and imaginary parts in turn. */
export function onDevice(
  engine: Engine,
  what: string,
  given: Float32Array | ComplexBuffer,
  precision: Precision = 'single',
): ComplexBuffer {
  const { complex, Holder } = floatsOf(precision);
  if (given instanceof DeviceBuffer) {
    checkComplex(what, given, precision);
    return given;
  }
  if (classOf(given) !== Holder.name || given.length % 2 !== 0)
    throw new InputError(`${what} must be a ${Holder.name} of real and imaginary parts in turn`);
  checkFinite(what, given, 2);
  return engine.buffer(given, complex);
}
