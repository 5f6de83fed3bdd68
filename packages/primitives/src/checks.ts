import { checkPlain, DeviceBuffer } from '@isobit/engine';
import { InputError, lanesOf, type NumericType } from '@isobit/ir';

/** `what` names the argument, as in "sort: keys". */
export function checkBuffer(what: string, given: unknown, types?: readonly NumericType[]): void {
  if (!(given instanceof DeviceBuffer))
    throw new InputError(`${what} must be a device buffer; make one with engine.buffer()`);
  checkPlain(what, given);
  if (types && !types.includes(given.type))
    throw new InputError(`${what} must hold ${types.join(' or ')}, not ${given.type}`);
}

export function checkScalars(what: string, given: DeviceBuffer): void {
  checkBuffer(what, given);
  if (lanesOf(given.type) > 1) throw new InputError(`${what} must hold scalars, not ${given.type}`);
}

export function checkSameLength(what: string, a: DeviceBuffer, b: DeviceBuffer): void {
  if (a.length !== b.length)
    throw new InputError(`${what} must be equally long, not ${a.length} and ${b.length}`);
}

export function checkWhole(what: string, value: number, least: number, most: number): void {
  if (!Number.isInteger(value) || value < least || value > most)
    throw new InputError(`${what} must be a whole number from ${least} to ${most}, not ${value}`);
}

/** Without this, `reduce(engine, values, 'max')` would quietly give a sum. */
export function checkOptions(what: string, options: unknown, known: readonly string[]): void {
  const expected = `expected { ${known.join(', ')} }`;
  if (typeof options !== 'object' || options === null || options instanceof DeviceBuffer)
    throw new InputError(`${what}: the options must be an object: ${expected}`);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new InputError(`${what}: unknown option "${unknown}": ${expected}`);
}

export function checkSides<K extends string>(
  what: string,
  shape: Record<K, number>,
  sides: readonly K[],
): void {
  checkOptions(what, shape, sides);
  for (const side of sides) checkWhole(`${what}: ${side}`, shape[side], 0, 0x7fffffff);
}

export function checkMatrix(
  what: string,
  { length }: DeviceBuffer,
  rows: number,
  columns: number,
): void {
  if (length !== rows * columns)
    throw new InputError(
      `${what} must have ${rows} × ${columns} = ${rows * columns} elements, not ${length}`,
    );
}
