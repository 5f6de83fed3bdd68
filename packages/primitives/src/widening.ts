/** The algorithms take lanes of 32 or 64 bits. Narrower ones are widened on the way in. */
import { u16, u8, type DeviceBuffer, type Engine } from '@isobit/engine';
import {
  bytesOf,
  input,
  isNarrow,
  kernel,
  output,
  scalarOf,
  variants,
  vectorOf,
  withScalar,
  type NumericType,
  type Value,
} from '@isobit/ir';
import { kernelName } from './names.ts';
import { unsignedOf } from './ordering.ts';

/** The 32-bit type that holds a narrow one. */
export type Widened<T extends NumericType> = T extends `${infer Kind}${8 | 16}${infer Lanes}`
  ? Extract<NumericType, `${Kind}32${Lanes}`>
  : T;

/** The type of a sum. That of narrow integers has 64 bits, so that it cannot wrap. */
export type Summed<T extends NumericType> =
  T extends `${infer Kind extends 'i' | 'u'}${8 | 16}${infer Lanes}`
    ? Extract<NumericType, `${Kind}64${Lanes}`>
    : Widened<T>;

export const widenedType = (type: NumericType): NumericType =>
  type.replace(/8|16/, '32') as NumericType;

export const summedType = (type: NumericType): NumericType =>
  type.replace(/8|16/, type[0] === 'f' ? '32' : '64') as NumericType;

/** Narrowing clamps, which takes the extreme of no elements to the far end of the narrow type. */
const convertLanes = variants((from: NumericType, to: NumericType) =>
  kernel(
    kernelName('convert', from, 'to', to),
    { values: input(from as 'i32'), converted: output(to as 'i32') },
    ({ values }, i) => {
      if (to[0] === 'f' || !isNarrow(to))
        return { converted: values.at(i).to(scalarOf(to) as 'i32') };
      const count = 1 << (8 * bytesOf(scalarOf(to)));
      const least = to[0] === 'i' ? -count / 2 : 0;
      return { converted: values.at(i).clamp(least, least + count - 1) as Value<'i32'> };
    },
  ),
);

/** `values` themselves, if they are of that type. It runs in a scope. */
export function converted(
  engine: Engine,
  values: DeviceBuffer,
  type: NumericType,
  out?: DeviceBuffer,
): DeviceBuffer {
  if (values.type === type) return values;
  const args = { values: values as DeviceBuffer<'i32'>, converted: out as DeviceBuffer<'i32'> };
  return engine.run(convertLanes(values.type, type), values.length, args).converted;
}

export const widened = (engine: Engine, values: DeviceBuffer): DeviceBuffer =>
  converted(engine, values, widenedType(values.type));

const wordsIn = (type: NumericType): number => bytesOf(type) / 4;
// Naming these two is what brings the narrow types' code to a page that has only their arrays.
const narrowBits = (type: NumericType): NumericType =>
  withScalar(type, (bytesOf(scalarOf(type)) === 1 ? u8 : u16).type);

/** The same elements as unsigned words, which move through any driver unchanged. It runs in a scope. */
export function asWords(engine: Engine, buffer: DeviceBuffer): DeviceBuffer {
  const words = wordsIn(buffer.type);
  if (!Number.isInteger(words)) return widened(engine, buffer.as(narrowBits(buffer.type)));
  return buffer.as(words > 4 ? unsignedOf(buffer.type) : vectorOf('u32', words));
}

/** The way back from `asWords`. If that made a copy, this one can go in `out`. */
export function fromWords<T extends NumericType>(
  engine: Engine,
  words: DeviceBuffer,
  type: T,
  out?: DeviceBuffer,
): DeviceBuffer<T> {
  if (Number.isInteger(wordsIn(type))) return words.as(type);
  return converted(engine, words, narrowBits(type), out?.as(narrowBits(type))).as(type);
}
