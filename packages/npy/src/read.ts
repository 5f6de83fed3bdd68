import { InputError } from '@isobit/ir';
import { countOf, formatShape, TYPES, type NpyArray, type NpyType } from './array.ts';
import { fromHalf } from './halves.ts';
import { readHeader } from './header.ts';
import { toRowMajor } from './transpose.ts';

/** Reads the bytes of a `.npy` file into memory of their own. `name` starts each error message. */
export function readNpy(bytes: Uint8Array, name = 'the .npy file'): NpyArray {
  const refuse = (problem: string): never => {
    throw new InputError(`${name}: ${problem}`);
  };
  const { descr, fortranOrder, shape, end } = readHeader(bytes, refuse);
  const code = descr.replace(/^[<>|=]/, '');
  const dtype =
    (Object.keys(TYPES) as NpyType[]).find((type) => TYPES[type].code === code) ??
    refuse(`expected integers, floats or complex numbers of up to 64 bits a part, not "${descr}"`);

  const itemBytes = Number(code.slice(1));
  const [wanted, held] = [countOf(shape) * itemBytes, bytes.length - end];
  if (held !== wanted) {
    const cause = held < wanted ? 'it is cut short' : 'more follows the array';
    refuse(`shape ${formatShape(shape)} takes ${wanted} bytes but the file has ${held}: ${cause}`);
  }
  const stored = bytes.subarray(end);
  const own = fortranOrder ? toRowMajor(stored, shape, itemBytes) : new Uint8Array(stored);
  if (descr[0] === '>') reverseEach(own, code[0] === 'c' ? itemBytes / 2 : itemBytes);
  const data =
    dtype === 'float16'
      ? Float32Array.from(new Uint16Array(own.buffer), fromHalf)
      : new TYPES[dtype].Holder(own.buffer);
  return { dtype, shape, data };
}

function reverseEach(bytes: Uint8Array, size: number): void {
  for (let first = 0; first < bytes.length; first += size) {
    for (let low = first, high = first + size - 1; low < high; low++, high--) {
      const byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  }
}
