/** BART's arrays: sizes as text in a `.hdr` file, and bare complex singles in a `.cfl`. */
import { InputError } from '@isobit/ir';
import { countOf } from './array.ts';

export interface CflArray {
  /** The first varies fastest. By BART's custom three are of space, and the fourth counts coils. */
  readonly sizes: readonly number[];
  readonly data: Float32Array;
}

const BART_AXES = 16;

/** `stem` is the files' name without an extension, for messages. */
export function readCfl(header: string, bytes: Uint8Array, stem: string): CflArray {
  const lines = header.split(/\r\n?|\n/).map((line) => line.trim());
  const title = lines.findIndex((line) => /^#\s*dimensions$/i.test(line));
  if (title < 0)
    throw new InputError(`${stem}.hdr: expected the line "# Dimensions", as BART writes`);
  const at = lines.findIndex((line, index) => index > title && line !== '');
  const fields = (lines[at] ?? '').split(/\s+/);
  if (fields.length > 4 * BART_AXES || !fields.every((field) => /^0*[1-9]\d{0,14}$/.test(field))) {
    throw new InputError(
      `${stem}.hdr, line ${(at < 0 ? title + 1 : at) + 1}: expected the sizes, as whole numbers from 1 up with spaces between them`,
    );
  }
  const sizes = fields.map(Number);
  while (sizes.length > 1 && sizes.at(-1) === 1) sizes.pop();
  const wanted = 8 * countOf(sizes);
  if (bytes.length !== wanted) {
    throw new InputError(
      `${stem}.cfl has ${bytes.length} bytes, but the sizes in ${stem}.hdr, ${sizes.join(' × ')}, take ${wanted}`,
    );
  }
  return { sizes, data: new Float32Array(new Uint8Array(bytes).buffer) };
}

export function writeCfl({ sizes, data }: CflArray): { header: string; bytes: Uint8Array } {
  if (sizes.length > BART_AXES || sizes.includes(0) || 2 * countOf(sizes) !== data.length)
    throw new InputError(`a .cfl file cannot hold an array of ${sizes.join(' × ')}`);
  const all = Array.from({ length: BART_AXES }, (_, axis) => sizes[axis] ?? 1);
  return {
    header: `# Dimensions\n${all.join(' ')}\n`,
    bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
  };
}
