import { InputError } from '@isobit/ir';
import { countOf, formatShape, MAGIC, TYPES, type NpyArray } from './array.ts';
import { toHalf } from './halves.ts';

const PREFIX_BYTES = 10;
const ALIGNMENT = 64;
/** NumPy leaves room for the first axis to grow to this many digits. */
const GROWTH_DIGITS = 21;

function exactHalf(value: number, at: number): number {
  const bits = toHalf(Number(value));
  if (bits !== undefined) return bits;
  throw new InputError(`element ${at} is ${value}, which float16 cannot hold`);
}

/** The bytes that `numpy.save` would write. */
export function writeNpy({ dtype, shape, data: given }: NpyArray): Uint8Array {
  const data = dtype === 'float16' ? Uint16Array.from(given as Float32Array, exactHalf) : given;
  const { code, Holder } = TYPES[dtype];
  const itemBytes = Number(code.slice(1));
  if (!(given instanceof Holder) || data.byteLength !== countOf(shape) * itemBytes) {
    throw new InputError(
      `a ${given.constructor.name} of ${data.length} does not make a ${dtype} array of shape ${formatShape(shape)}`,
    );
  }
  const descr = `${itemBytes === 1 ? '|' : '<'}${code}`;
  const text = `{'descr': '${descr}', 'fortran_order': False, 'shape': ${formatShape(shape)}, }`;
  const room = shape.length > 0 ? GROWTH_DIGITS - String(shape[0]).length : 0;
  const end = (Math.floor((PREFIX_BYTES + text.length + room + 1) / ALIGNMENT) + 1) * ALIGNMENT;
  const size = end - PREFIX_BYTES;

  const bytes = new Uint8Array(end + data.byteLength);
  bytes.set([...MAGIC, 1, 0, size & 0xff, size >> 8]);
  bytes.set(new TextEncoder().encode(`${text.padEnd(size - 1)}\n`), PREFIX_BYTES);
  bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), end);
  return bytes;
}
