/** Uniforms that hold narrow numbers, as the caller gives them. */
import { fitsScalar, fromBits, toBits } from '../bits.ts';
import { leavesIn, scalarsIn, wordsIn, type Shape } from '../shapes.ts';
import { bytesOf, isNarrow, lanesOf, scalarOf, type NumericType } from '../types.ts';

function fromBytes(shape: Shape, view: DataView, offset: number): unknown {
  if (typeof shape !== 'string') {
    if ('element' in shape) {
      const itemAt = (_: unknown, k: number): unknown =>
        fromBytes(shape.element, view, offset + k * shape.stride);
      return Array.from({ length: shape.length }, itemAt);
    }
    const members = shape.members.map((each) => [
      each.name,
      fromBytes(each.shape, view, offset + each.offset),
    ]);
    return Object.fromEntries(members);
  }
  const scalar = scalarOf(shape);
  const bytes = bytesOf(scalar);
  const read = `getUint${8 * bytes}` as 'getUint32';
  const lanes = Array.from({ length: lanesOf(shape) }, (_, lane) =>
    fromBits(scalar, view[read](4 * offset + lane * bytes, true)),
  );
  return lanes.length === 1 ? lanes[0] : lanes;
}

/** An array lists numbers if it is of floats, or if the shape is made of small integers. */
function listsNumbers(shape: Shape, given: object): boolean {
  if (typeof shape !== 'string') return 'element' in shape && listsNumbers(shape.element, given);
  return given.constructor.name.startsWith('Float') || (shape[0] !== 'f' && 'length' in given);
}

/** A uniform's value, with each narrow number as the `f32`, `u32` or `i32` that the kernel gets. */
export function widenedUniform(
  shape: Shape,
  path: string,
  argument: unknown,
  refuse: (path: string, problem: string) => never,
): unknown {
  if (!scalarsIn(shape).some(isNarrow)) return argument;
  const given: unknown = typeof argument === 'function' ? argument() : argument;
  const number = (type: NumericType, value: unknown): number => {
    const scalar = scalarOf(type);
    if (!fitsScalar(scalar, value as number)) refuse(path, `must be a ${type}, not ${given}`);
    return fromBits(scalar, toBits(scalar, value as number));
  };
  if (given === undefined && typeof shape !== 'string') return given;
  if (typeof given !== 'object' || given === null)
    return typeof shape === 'string' && given !== undefined ? number(shape, given) : given;

  if ((given instanceof ArrayBuffer || ArrayBuffer.isView(given)) && !listsNumbers(shape, given)) {
    const view = ArrayBuffer.isView(given)
      ? new DataView(given.buffer, given.byteOffset, given.byteLength)
      : new DataView(given);
    const last = leavesIn(shape, path).at(-1)!;
    if (4 * last.offset + bytesOf(last.type) > view.byteLength)
      refuse(path, `has ${view.byteLength} bytes, and its type takes ${4 * wordsIn(shape)}`);
    return fromBytes(shape, view, 0);
  }
  if (typeof shape === 'string')
    return Array.from(given as number[], (each) => number(shape, each));
  const part = (inner: Shape | undefined, key: string | number, value: unknown): unknown =>
    inner ? widenedUniform(inner, `${path}.${key}`, value, refuse) : value;
  if ('members' in shape) {
    if (Array.isArray(given)) return given;
    const shapeOf = (key: string): Shape | undefined =>
      shape.members.find(({ name }) => name === key)?.shape;
    const members = Object.entries(given).map(([key, value]) => [
      key,
      part(shapeOf(key), key, value),
    ]);
    return Object.fromEntries(members);
  }
  if (!('length' in given)) return given;
  const items = Array.from(given as unknown[]);
  if (typeof items[0] !== 'number') return items.map((item, k) => part(shape.element, k, item));
  const types = leavesIn(shape, path).flatMap(({ type }) =>
    Array<NumericType>(lanesOf(type)).fill(type),
  );
  if (items.length !== types.length)
    refuse(path, `takes ${types.length} numbers, not ${items.length}`);
  return items.map((item, k) => number(types[k], item));
}
