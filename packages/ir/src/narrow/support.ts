import { isRecord } from '../builder/fixed-array.ts';
import { coerce, Value } from '../builder/value.ts';
import { narrow, type NarrowSupport } from '../narrow-types.ts';
import { scalarOf } from '../types.ts';
import { bitsOfHalves, valuesOfHalves } from './arrays.ts';
import { fusedForHalves } from './halves.ts';
import { narrowBitsOf, narrowValueOf } from './numbers.ts';
import { widenedUniform } from './uniforms.ts';
import { sourceOf, widen } from './widen.ts';

const isMadeOf = (scalar: string, given: unknown): given is Value =>
  given instanceof Value && scalarOf(given.type) === scalar;

function rounded(result: unknown): unknown {
  if (isMadeOf('f32', result)) return result.to('f16');
  if (!isRecord(result)) return result;
  return Object.fromEntries(Object.entries(result).map(([key, part]) => [key, rounded(part)]));
}

const onHalves: NarrowSupport['onHalves'] = (compute, args) => {
  if (!args.some((arg) => isMadeOf('f16', arg))) return undefined;
  const floats = args.map((arg) => {
    const isFloat = typeof arg === 'number' || isMadeOf('f32', arg);
    const half = isFloat ? coerce('f16', arg) : arg;
    return isMadeOf('f16', half) ? half.to('f32') : half;
  });
  return rounded(compute(...(floats as never[])));
};

/** Lets kernels be built with the narrow types. */
export function supportNarrowTypes(): void {
  Object.assign(narrow, {
    toBits: narrowBitsOf,
    fromBits: narrowValueOf,
    bitsOfHalves,
    valuesOfHalves,
    uniform: widenedUniform,
    widen: widen as NarrowSupport['widen'],
    sourceOf: sourceOf as NarrowSupport['sourceOf'],
    fma: (...args) => onHalves(fusedForHalves, args),
    onHalves,
  } satisfies NarrowSupport);
}
