import type { ByteSource } from '../platform/types.ts';
import { readRange } from './bytes.ts';
import { asciiChunks, countRows, type TextBody } from './ply-ascii.ts';
import { findColumns, storedDegree } from './ply-columns.ts';
import { decodedFile } from './ply-decoding.ts';
import { byteText, FLOAT } from './ply-header.ts';
import { DEGREE_4_WARNING, fileError, type SplatFile } from './splat-file.ts';

const HEAD_BYTES = 1 << 16;
const HEADER = /^.*f_dc_0.*(\r*\n|\r|$)/im;

const bare = (field: string): string => field.trim().replace(/^"\s*(.*?)\s*"$/, '$1');

/** A separator within quotes is part of its field. */
function splitFields(line: string, separator: string): string[] {
  if (!line.includes('"')) return line.split(separator);
  const masked = line.replace(/"[^"]*"/g, (text) => text.replaceAll(separator, '\0'));
  return masked.split(separator).map((field) => field.replaceAll('\0', separator));
}

/** A table whose columns have the names of PLY's properties. */
export async function openCsv(source: ByteSource, signal?: AbortSignal): Promise<SplatFile> {
  const head = byteText(await readRange(source, 0, HEAD_BYTES));
  const found = HEADER.exec(head);
  if (!found)
    throw fileError(source, 'expected a header with the names of PLY: x, y, z, f_dc_0 and so on');
  const [line, lineEnd] = found;
  const separator = /[,;\t|]/.exec(line)?.[0] ?? ',';
  /** Empty fields at the end count only as far as the header has names for them. */
  const fieldsOf = (text: string, named = 0): string[] => {
    const fields = splitFields(text, separator).map(bare);
    while (fields.length > named && fields.at(-1) === '') fields.pop();
    return fields;
  };
  const properties = fieldsOf(line.replace(/^ï»¿/, '')).map((name) => ({
    name: name.toLowerCase(),
    type: FLOAT,
    isList: false,
    offset: 0,
  }));
  const body: TextBody = {
    bytes: found.index + line.length,
    lines: head.slice(0, found.index).split(/\r*\n|\r/).length,
    lineEnd: lineEnd || '\n',
    separator: JSON.stringify(separator),
    // Where commas part no fields, they are decimal marks.
    split: (text) =>
      fieldsOf(separator === ',' ? text : text.replaceAll(',', '.'), properties.length),
  };
  const count = await countRows(source, body, signal);
  const vertex = { name: 'vertex', count, properties, start: 0, rowBytes: 0 };
  const columns = findColumns(source, [vertex], vertex);
  const warnings = storedDegree(source, vertex) > 3 ? [DEGREE_4_WARNING] : [];
  const stored = asciiChunks(source, body, [vertex], vertex, columns);
  return decodedFile({ name: source.name, count, warnings }, columns, stored, true);
}
