import type { ByteSource } from '../platform/types.ts';
import { readRange, type Table } from './bytes.ts';
import { fileError } from './splat-file.ts';

export interface ScalarType {
  readonly bytes: number;
  /** The value that stands for a full colour channel: 1 for floats. */
  readonly full: number;
  read(view: DataView, at: number, isLittle: boolean): number;
}

export interface Property {
  /** In lower case, and without the prefix that CloudCompare adds. */
  readonly name: string;
  /** For a list, the type of its length. */
  readonly type: ScalarType;
  readonly isList: boolean;
  readonly offset: number;
}

/** In a binary file, `start` and `rowBytes` hold only as far as there are no lists. */
export interface Element extends Table {
  readonly name: string;
  readonly properties: readonly Property[];
}

export interface PlyHeader {
  readonly encoding: (typeof ENCODINGS)[number];
  readonly elements: readonly Element[];
  readonly comments: readonly string[];
  readonly bytes: number;
  readonly lines: number;
  readonly lineEnd: string;
}

const ENCODINGS = ['ascii', 'binary_little_endian', 'binary_big_endian'] as const;
const HEADER_BYTES = [1 << 13, 1 << 20];

export const FLOAT: ScalarType = { bytes: 4, full: 1, read: (v, at, le) => v.getFloat32(at, le) };
export const UCHAR: ScalarType = { bytes: 1, full: 0xff, read: (v, at) => v.getUint8(at) };
export const UINT: ScalarType = { bytes: 4, full: 0xff, read: (v, at, le) => v.getUint32(at, le) };

const TYPES: readonly (readonly [names: string, type: ScalarType])[] = [
  ['float float32', FLOAT],
  ['double float64', { bytes: 8, full: 1, read: (v, at, le) => v.getFloat64(at, le) }],
  ['uchar uint8', UCHAR],
  ['char int8', { bytes: 1, full: 0x7f, read: (v, at) => v.getInt8(at) }],
  ['ushort uint16', { bytes: 2, full: 0xffff, read: (v, at, le) => v.getUint16(at, le) }],
  ['short int16', { bytes: 2, full: 0xff, read: (v, at, le) => v.getInt16(at, le) }],
  ['uint uint32', UINT],
  ['int int32', { bytes: 4, full: 0xff, read: (v, at, le) => v.getInt32(at, le) }],
];

/** One character for each byte, so that an index into the text is an offset into the file. */
export const byteText = (bytes: Uint8Array): string => new TextDecoder('latin1').decode(bytes);

export const PLY_START = /^(?:ï»¿)?\s*ply[ \t]*(\r*\n|\r)/i;

export const quoted = (text: string): string =>
  `"${text.length > 40 ? `${text.slice(0, 40)}…` : text}"`;

export async function readPlyHeader(source: ByteSource): Promise<PlyHeader> {
  for (const length of HEADER_BYTES) {
    const text = byteText(await readRange(source, 0, length));
    const [magic, lineEnd] = PLY_START.exec(text) ?? [];
    if (!magic) throw fileError(source, 'expected a PLY file, which starts with the line "ply"');
    // A line feed after a lone carriage return is the first byte of the data.
    const ending = lineEnd === '\r' ? '\\r' : '\\r*\\n';
    const atEnd = text.length === source.size ? '|$' : '';
    const end = new RegExp(`[\\r\\n][ \\t]*end_header[ \\t]*(?:${ending}${atEnd})`, 'i').exec(text);
    if (!end) continue;
    const lines = text.slice(0, end.index).split(/\r*\n|\r(?!$)/);
    const bytes = end.index + end[0].length;
    const firstLine = magic.split(lineEnd).length - 1;
    return { ...parse(source, lines, firstLine, bytes), bytes, lines: lines.length + 1, lineEnd };
  }
  throw fileError(
    source,
    source.size > HEADER_BYTES[1]
      ? 'found no "end_header" in the first MiB, which is the limit for a header'
      : 'the file is truncated: the header has no "end_header"',
  );
}

function parse(
  source: ByteSource,
  lines: readonly string[],
  firstLine: number,
  bodyStart: number,
): Pick<PlyHeader, 'encoding' | 'elements' | 'comments'> {
  const elements: (Element & { properties: Property[]; rowBytes: number })[] = [];
  const comments: string[] = [];
  let encoding: PlyHeader['encoding'] | undefined;
  for (let index = firstLine; index < lines.length; index++) {
    const line = lines[index].trim();
    const expected = (what: string): never => {
      throw fileError(source, `line ${index + 1}: expected ${what}, found ${quoted(line)}`);
    };
    const [keyword, ...words] = line.toLowerCase().split(/\s+/);
    const last = elements.at(-1);
    if (keyword === 'format') {
      encoding = ENCODINGS.find((name) => name === words[0]) ?? expected(ENCODINGS.join(' or '));
    } else if (keyword === 'element') {
      if (words.length !== 2 || !/^\d+$/.test(words[1])) expected('"element NAME COUNT"');
      const start = last ? last.start + last.count * last.rowBytes : bodyStart;
      elements.push({
        name: words[0],
        count: Number(words[1]),
        start,
        rowBytes: 0,
        properties: [],
      });
    } else if (keyword === 'property') {
      if (!last) return expected('an element before its properties');
      const isList = words[0] === 'list';
      const [, type] = TYPES.find(([names]) => names.split(' ').includes(words[+isList])) ?? [];
      const name = words
        .slice(isList ? 3 : 1)
        .join(' ')
        .replace(/^scalar_/, '');
      if (!type || !name) return expected('"property TYPE NAME", with a type such as float');
      last.properties.push({ name, type, isList, offset: last.rowBytes });
      last.rowBytes += type.bytes;
    } else if (keyword === 'comment') {
      comments.push(words.join(' '));
    } else if (!/^(comment|obj_info|#|$)/.test(keyword)) {
      expected('format, element, property, comment or end_header');
    }
  }
  if (!encoding) throw fileError(source, 'the header has no "format" line');
  return { encoding, elements, comments };
}

/** Looks properties up by name, and refuses one that is ambiguous. */
export function propertyFinder(
  source: ByteSource,
  { properties }: Element,
): (name: string) => Property | undefined {
  return (name) => {
    const [found, again] = properties.filter((property) => property.name === name);
    if (again) throw fileError(source, `the property "${name}" appears twice`);
    return found;
  };
}
