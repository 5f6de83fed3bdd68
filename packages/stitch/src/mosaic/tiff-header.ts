/** The directories that precede a TIFF's pixels. Libraries write them only for a picture in memory. */

/** TIFF's number for each type, the bytes of one part, and the parts of one value. */
const TYPES = {
  text: [2, 1, 1],
  short: [3, 2, 1],
  long: [4, 4, 1],
  ratio: [5, 4, 2],
  long8: [16, 8, 1],
} as const;

/** An `offset` counts from the first byte after the header. */
export type Field = readonly [
  tag: number,
  type: keyof typeof TYPES | 'offset',
  values: ArrayLike<number>,
];

export interface Directory {
  readonly fields: readonly Field[];
  /** The smaller levels of its pyramid. */
  readonly children?: readonly Directory[];
}

const SUB_DIRECTORIES = 330;
const MOST_CLASSIC_BYTES = 0xfff00000;

/** Little-endian, and BigTIFF where the file passes 4 GiB. */
export function tiffHeader(pages: readonly Directory[], pixelBytes: number): Uint8Array {
  const classic = layOut(pages, 4);
  const { word, starts, length } =
    classic.length + pixelBytes > MOST_CLASSIC_BYTES ? layOut(pages, 8) : classic;
  const header = new Uint8Array(length);
  const put = (start: number, bytes: number, values: ArrayLike<number>, added = 0): number => {
    let at = start;
    for (let index = 0; index < values.length; index++)
      for (
        let byte = 0, rest = values[index] + added;
        byte < bytes;
        byte++, rest = Math.floor(rest / 256)
      )
        header[at++] = rest % 256;
    return at;
  };
  put(put(0, 2, word === 8 ? [0x4949, 43, 8, 0] : [0x4949, 42]), word, [starts.get(pages[0])!]);
  const successors = new Map(pages.map((page, at) => [page, starts.get(pages[at + 1])]));
  for (const [directory, start] of starts) {
    const fields = fieldsOf(directory, (child) => starts.get(child)! - length);
    let at = put(start, word === 8 ? 8 : 2, [fields.length]);
    let spill = start + tableBytes(fields, word);
    for (const field of fields) {
      const [tag, type, values] = field;
      const [code, bytes, parts] = typeOf(field, word);
      const spilled = spilledBytes(field, word);
      at = put(put(at, 2, [tag, code]), word, [values.length / parts]);
      if (spilled > 0) put(at, word, [spill]);
      put(spilled > 0 ? spill : at, bytes, values, type === 'offset' ? length : 0);
      spill += spilled;
      at += word;
    }
    put(at, word, [successors.get(directory) ?? 0]);
  }
  return header;
}

const typeOf = ([, type]: Field, word: number): readonly number[] =>
  TYPES[type !== 'offset' ? type : word === 8 ? 'long8' : 'long'];

const tableBytes = (fields: readonly Field[], word: number): number =>
  (word === 8 ? 8 : 2) + fields.length * (4 + 2 * word) + word;

function spilledBytes(field: Field, word: number): number {
  const bytes = typeOf(field, word)[1] * field[2].length;
  return bytes > word ? bytes + (bytes % 2) : 0;
}

function fieldsOf(
  { fields, children = [] }: Directory,
  offsetOf: (child: Directory) => number,
): Field[] {
  const links: Field[] =
    children.length > 0 ? [[SUB_DIRECTORIES, 'offset', children.map(offsetOf)]] : [];
  return [...fields, ...links].sort((a, b) => a[0] - b[0]);
}

function layOut(
  pages: readonly Directory[],
  word: number,
): { word: number; starts: Map<Directory, number>; length: number } {
  const starts = new Map<Directory, number>();
  let length = 2 * word;
  for (const directory of pages.flatMap((page) => [page, ...(page.children ?? [])])) {
    const fields = fieldsOf(directory, () => 0);
    starts.set(directory, length);
    length += fields.reduce(
      (bytes, field) => bytes + spilledBytes(field, word),
      tableBytes(fields, word),
    );
  }
  // A reader that maps the file needs its samples aligned.
  return { word, starts, length: 16 * Math.ceil(length / 16) };
}
