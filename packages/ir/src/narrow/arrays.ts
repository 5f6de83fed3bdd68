/** Arrays of halves, for runtimes with no `Float16Array` and for numbers that are not halves yet. */
import { narrowBitsOf, narrowValueOf } from './numbers.ts';

export function bitsOfHalves(numbers: ArrayLike<number>): Uint16Array {
  const bits = new Uint16Array(numbers.length);
  for (let k = 0; k < bits.length; k++) bits[k] = narrowBitsOf('f16', numbers[k]);
  return bits;
}

export function valuesOfHalves(bits: Uint16Array): Float32Array {
  const values = new Float32Array(bits.length);
  for (let k = 0; k < bits.length; k++) values[k] = narrowValueOf('f16', bits[k]);
  return values;
}
