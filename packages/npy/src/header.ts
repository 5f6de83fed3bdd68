import { MAGIC } from './array.ts';

export interface Header {
  readonly descr: string;
  readonly fortranOrder: boolean;
  readonly shape: number[];
  /** Where the data begins. */
  readonly end: number;
}

const MOST_HEADER_BYTES = 0x10000;
const MOST_AXES = 64;

export function readHeader(bytes: Uint8Array, refuse: (problem: string) => never): Header {
  if (bytes.length === 0) refuse('the file is empty');
  if (bytes[0] === 0x50 && bytes[1] === 0x4b)
    refuse('this is a .npz or zip archive; save the one array with numpy.save');
  if (MAGIC.some((byte, at) => bytes[at] !== byte))
    refuse('expected a .npy file, as numpy.save writes it');
  if (bytes.length < 12) refuse('the file ends inside its header');
  const version = bytes[6];
  if (version < 1 || version > 3) refuse(`expected .npy version 1 to 3, not ${version}`);

  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = version === 1 ? 10 : 12;
  const size = version === 1 ? view.getUint16(8, true) : view.getUint32(8, true);
  if (start + size > bytes.length) refuse('the file ends inside its header');
  if (size > MOST_HEADER_BYTES) refuse(`the header is longer than ${MOST_HEADER_BYTES} bytes`);
  const text = new TextDecoder().decode(bytes.subarray(start, start + size));

  if (/['"]descr['"]\s*:\s*\[/.test(text))
    refuse('the array has named fields; save each field as an array of its own');
  const field = (key: string, pattern: string): string =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${pattern}`).exec(text)?.[1] ??
    refuse(`the header has no readable "${key}"`);
  const sides = field('shape', '\\(([^)]*)\\)')
    .split(',')
    .map((side) => side.trim());
  if (sides.at(-1) === '') sides.pop();
  // Python 2 marked long integers with an L.
  if (sides.length > MOST_AXES || !sides.every((side) => /^\d{1,15}L?$/.test(side)))
    refuse(`the header's shape must be at most ${MOST_AXES} whole numbers`);
  return {
    descr: field('descr', `['"]([^'"]{0,40})['"]`),
    fortranOrder: field('fortran_order', '(True|False)') === 'True',
    shape: sides.map((side) => parseInt(side, 10)),
    end: start + size,
  };
}
