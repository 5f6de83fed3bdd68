/** Files that are made of other files' rows. */
import { pause } from '@isobit/engine';
import { packedColumns, packedLayout, type ShDegree, type SplatFile } from '../files/splat-file.ts';

/** Copies the rows that `columns` describes, as `packedColumns` gives them. */
export function repack(
  rows: Float32Array,
  stride: number,
  columns: Int32Array,
  into: Float32Array,
): Float32Array {
  let to = 0;
  if (stride === columns.length && columns.every((column, k) => column === k)) {
    into.set(rows);
    return into.subarray(0, rows.length);
  }
  for (let from = 0; from < rows.length; from += stride) {
    for (let k = 0; k < columns.length; k++)
      into[to++] = columns[k] < 0 ? 0 : rows[from + columns[k]];
  }
  return into.subarray(0, to);
}

/** `edit` gets a packed copy of each chunk, which it may change, and gives what is left of it. */
export function rewritten(
  file: SplatFile,
  edit: (rows: Float32Array) => Float32Array,
  shDegree: ShDegree = file.shDegree,
): SplatFile {
  const columns = packedColumns(file, shDegree);
  async function* chunks(size: number): AsyncGenerator<Float32Array> {
    const buffer = new Float32Array(Math.min(size, file.count) * columns.length);
    for await (const rows of file.chunks(size))
      yield edit(repack(rows, file.layout.stride, columns, buffer));
  }
  return { ...file, shDegree, layout: packedLayout(shDegree), chunks };
}

/** Moves the rows that pass the test to the front, and gives them. */
export function keepRows(
  rows: Float32Array,
  stride: number,
  isKept: (at: number) => boolean,
): Float32Array {
  let end = 0;
  for (let at = 0; at < rows.length; at += stride) {
    if (!isKept(at)) continue;
    if (end < at) rows.copyWithin(end, at, at + stride);
    end += stride;
  }
  return rows.subarray(0, end);
}

/** The splats whose packed rows pass a test. It reads the file once, to count them. */
export async function filtered(
  file: SplatFile,
  isKept: (rows: Float32Array, at: number) => boolean,
  signal?: AbortSignal,
): Promise<SplatFile> {
  const { stride } = packedLayout(file.shDegree);
  const part = rewritten(file, (rows) => keepRows(rows, stride, (at) => isKept(rows, at)));
  let count = 0;
  for await (const rows of readAll(part, signal)) count += rows.length / stride;
  return { ...part, count };
}

/** One file's splats after another's, at the highest degree. They must share an offset. */
export function joined(files: readonly SplatFile[]): SplatFile {
  const parts = files.flatMap((file) => file.parts ?? file.name);
  if (files.length === 1) return { ...files[0], parts };
  const shDegree = files.reduce<number>(
    (most, file) => Math.max(most, file.shDegree),
    0,
  ) as ShDegree;
  return {
    ...files[0],
    parts,
    count: files.reduce((total, { count }) => total + count, 0),
    shDegree,
    layout: packedLayout(shDegree),
    async *chunks(size) {
      for (const file of files) yield* rewritten(file, (rows) => rows, shDegree).chunks(size);
    },
  };
}

const HOST_CHUNK = 1 << 15;

/** A file's chunks, for work on the host that a signal can stop. */
export async function* readAll(
  file: SplatFile,
  signal?: AbortSignal,
): AsyncGenerator<Float32Array> {
  for await (const rows of file.chunks(HOST_CHUNK)) {
    await pause(signal);
    yield rows;
  }
}
