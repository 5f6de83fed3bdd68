import { complain } from '../errors.ts';
import { constantOf, type Datum } from './datum.ts';

const INTEGER = /^(0[xX][\da-fA-F]+|0|[1-9]\d*)([iu]?)$/;
const DECIMAL = /^((?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+|0|[1-9]\d*)([fh]?)$/;
const HEXADECIMAL = /^0[xX]([\da-fA-F]*)\.?([\da-fA-F]*)(?:[pP]([+-]?\d+)([fh]?))?$/;
const MOST_DIGITS = 1100;

export function literalOf(text: string): Datum {
  if (text === 'true' || text === 'false') return constantOf('bool', [Number(text === 'true')]);
  if (text.length > MOST_DIGITS) complain('this number has too many digits');
  const integer = INTEGER.exec(text);
  if (integer) {
    const scalar = integer[2] ? (`${integer[2]}32` as 'i32' | 'u32') : 'int';
    return constantOf(scalar, [BigInt(integer[1])]);
  }
  const [number, suffix] = floatIn(text);
  return constantOf(suffix === 'h' ? 'f16' : suffix ? 'f32' : 'float', [number]);
}

function floatIn(text: string): [value: number, suffix: string | undefined] {
  const decimal = DECIMAL.exec(text);
  if (decimal) return [Number(decimal[1]), decimal[2]];
  const [, whole, fraction, exponent = '0', suffix] = HEXADECIMAL.exec(text) ?? [];
  if (!whole && !fraction) complain(`${text} is not a number`);
  const significand = Number(BigInt(`0x${whole}${fraction}`));
  return [timesPowerOfTwo(significand, Number(exponent) - 4 * fraction.length), suffix];
}

export function timesPowerOfTwo(value: number, exponent: number): number {
  // Past this many steps, every double has overflowed or vanished.
  const steps = Math.min(Math.abs(exponent), 2200);
  let scaled = value;
  for (let step = 0; step < steps; step++) scaled *= exponent > 0 ? 2 : 0.5;
  return scaled;
}
