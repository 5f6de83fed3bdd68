import type { ByteSource } from '../platform/types.ts';
import { decodeBlocks, readBlocks, readRange } from './bytes.ts';
import { compressedPly } from './compressed-ply.ts';
import { asciiChunks } from './ply-ascii.ts';
import { findColumns, storedDegree, type Columns } from './ply-columns.ts';
import { decodedFile, type StoredChunks } from './ply-decoding.ts';
import { byteText, FLOAT, readPlyHeader, type Element, type PlyHeader } from './ply-header.ts';
import { tagsInComments } from './ply-tags.ts';
import {
  DEGREE_4_WARNING,
  fileError,
  packedLayout,
  type RowLayout,
  type SplatFile,
} from './splat-file.ts';

/** Wider rows are mostly other data, which is not worth sending to the device. */
const MOST_DIRECT_ROW_BYTES = 320;
const PADDING_BYTES = 4096;

export async function openPly(source: ByteSource): Promise<SplatFile> {
  const header = await readPlyHeader(source);
  const vertex = header.elements.find(({ name }) => name === 'vertex');
  if (!vertex) throw fileError(source, 'the header has no "element vertex"');
  const tags = tagsInComments(header.comments);
  if (vertex.properties.some(({ name }) => name === 'packed_position')) {
    const file = compressedPly(source, header, vertex);
    const warnings = await checkBinarySize(source, header, header.elements);
    return { ...file, ...tags, warnings };
  }

  const columns = findColumns(source, header.elements, vertex);
  if (hasLists(vertex)) throw fileError(source, 'a splat cannot have a list property');
  const { shDegree } = columns;
  const warnings = storedDegree(source, vertex) > 3 ? [DEGREE_4_WARNING] : [];
  const file = { name: source.name, count: vertex.count, warnings, ...tags };
  if (header.encoding === 'ascii') {
    // Each value takes a character and a separator.
    checkRoom(
      source,
      header,
      vertex,
      header.bytes + 2 * vertex.count * vertex.properties.length - 1,
    );
    const split = (line: string): string[] => line.trim().split(/\s+/);
    const body = { ...header, separator: 'spaces', split };
    const stored = asciiChunks(source, body, header.elements, vertex, columns);
    return decodedFile(file, columns, stored, true);
  }

  const used = header.elements.slice(0, header.elements.indexOf(vertex));
  warnings.push(...(await checkBinarySize(source, header, used)));
  const isLittle = header.encoding === 'binary_little_endian';
  const direct = isLittle ? directLayout(vertex, columns) : undefined;
  if (direct)
    return { ...file, shDegree, layout: direct, chunks: (size) => floats(source, vertex, size) };
  const isWide = columns.properties.slice(0, 3).some((property) => property?.type !== FLOAT);
  return decodedFile(file, columns, binaryChunks(source, vertex, columns, isLittle), isWide);
}

const hasLists = ({ properties, count }: Element): boolean =>
  count > 0 && properties.some(({ isList }) => isList);

function checkRoom(source: ByteSource, header: PlyHeader, vertex: Element, needed: number): void {
  if (needed <= source.size) return;
  throw fileError(
    source,
    `the file is truncated, or its header is wrong: it claims ${vertex.count} splats, which need ` +
      `at least ${needed - header.bytes} bytes, and only ${source.size - header.bytes} follow`,
  );
}

/** Gives warnings. The elements in `fixed` have to be stepped over or read by position. */
async function checkBinarySize(
  source: ByteSource,
  header: PlyHeader,
  fixed: readonly Element[],
): Promise<string[]> {
  const { elements } = header;
  const uneven = fixed.find(hasLists);
  if (uneven)
    throw fileError(source, `expected "${uneven.name}", which has lists, to follow the vertices`);
  const last = elements.at(-1)!;
  const end = last.start + last.count * last.rowBytes;
  checkRoom(
    source,
    header,
    elements.find(({ name }) => name === 'vertex')!,
    end,
  );

  const spare = source.size - end;
  if (spare === 0 || elements.some(hasLists)) return [];
  const tail = await readRange(source, end, PADDING_BYTES);
  if (spare <= PADDING_BYTES && /^\s*$/.test(byteText(tail.filter(Boolean)))) return [];
  const excess = `${spare} bytes follow the data that the header describes`;
  if (header.lineEnd === '\n') return [`${excess}, and are ignored`];
  throw fileError(source, `${excess}; were its line ends converted, as if it were text?`);
}

/** The layout of the file's own rows, if kernels can read those as they are. */
function directLayout({ rowBytes }: Element, columns: Columns): RowLayout | undefined {
  const isAsStored = !columns.isFlat && !columns.hasPlainColours && !columns.hasLinearOpacity;
  if (!isAsStored || rowBytes % 4 !== 0 || rowBytes > MOST_DIRECT_ROW_BYTES) return undefined;
  const words = columns.properties.map((each) => (each?.type === FLOAT ? each.offset / 4 : NaN));
  const { stride: _, ...starts } = packedLayout(columns.shDegree);
  const fits = words.every((word, column) =>
    Object.values(starts).includes(column)
      ? Number.isInteger(word)
      : word === words[column - 1] + 1,
  );
  if (!fits) return undefined;
  const moved = Object.entries(starts).map(([name, column]) => [name, words[column]]);
  return { ...(Object.fromEntries(moved) as typeof starts), stride: rowBytes / 4 };
}

async function* floats(
  source: ByteSource,
  vertex: Element,
  size: number,
): AsyncGenerator<Float32Array> {
  for await (const { buffer, length } of readBlocks(source, vertex, size))
    yield new Float32Array(buffer, 0, length / 4);
}

function binaryChunks(
  source: ByteSource,
  vertex: Element,
  { properties }: Columns,
  isLittle: boolean,
): StoredChunks {
  const offsets = Int32Array.from(properties, (property) => property?.offset ?? 0);
  const types = properties.map((property) => property?.type ?? FLOAT);
  return (size, origin) =>
    decodeBlocks(source, vertex, size, offsets.length, (block, rows) => {
      for (let from = 0, to = 0; to < rows.length; from += vertex.rowBytes) {
        for (let column = 0; column < offsets.length; column++) {
          const at = from + offsets[column];
          const type = types[column];
          const value =
            type === FLOAT ? block.getFloat32(at, isLittle) : type.read(block, at, isLittle);
          rows[to++] = column < 3 ? value - origin[column] : value;
        }
      }
    });
}
