import { openPath } from '#platform';
import { InputError } from '@isobit/ir';
import type { ByteSource } from '../platform/types.ts';
import { fileError, type SplatSource } from './splat-file.ts';

/** However wide the rows are, no more than this is read at once. */
const MOST_BLOCK_BYTES = 32 << 20;

export async function openBytes(source: SplatSource, unnamed = 'the input'): Promise<ByteSource> {
  if (typeof source === 'string') return openPath(source);
  if (source instanceof Blob) {
    const name = (source as Partial<File>).name || unnamed;
    const read: ByteSource['read'] = async (into, position) => {
      const part = source.slice(position, position + into.length);
      const bytes = await part.arrayBuffer().catch((error: Error) => {
        throw fileError({ name }, error.message);
      });
      into.set(new Uint8Array(bytes));
    };
    return { name, size: source.size, read };
  }
  if (!ArrayBuffer.isView(source))
    throw new InputError('expected a path, a File, a Blob or a Uint8Array');
  const bytes = bytesOf(source);
  return {
    name: unnamed,
    size: bytes.length,
    read: async (into, position) => into.set(bytes.subarray(position, position + into.length)),
  };
}

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

export const viewOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/** Up to `length` bytes, and fewer where the file ends. */
export async function readRange(
  source: ByteSource,
  position: number,
  length: number,
): Promise<Uint8Array> {
  const bytes = new Uint8Array(Math.max(0, Math.min(length, source.size - position)));
  await source.read(bytes, position);
  return bytes;
}

export interface Table {
  readonly start: number;
  readonly count: number;
  readonly rowBytes: number;
}

/** A table's rows, at most `size` at a time. The next block is read while this one is in use. */
export async function* readBlocks(
  source: ByteSource,
  { start, count, rowBytes }: Table,
  size: number,
): AsyncGenerator<Uint8Array> {
  const rows = Math.min(size, count, Math.ceil(MOST_BLOCK_BYTES / rowBytes));
  const buffers: Uint8Array[] = [];
  const fetchBlock = (index: number): Promise<Uint8Array> | undefined => {
    const first = index * rows;
    if (first >= count) return undefined;
    const buffer = (buffers[index % 2] ??= new Uint8Array(rows * rowBytes));
    const block = buffer.subarray(0, Math.min(rows, count - first) * rowBytes);
    return inBackground(source.read(block, start + first * rowBytes).then(() => block));
  };
  for (let index = 1, next = fetchBlock(0); next; index++) {
    const block = await next;
    next = fetchBlock(index);
    yield block;
  }
}

/** For a promise that is awaited later, or never if something else fails first. */
export function inBackground<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** Turns each block of a table into rows of `stride` floats. */
export async function* decodeBlocks(
  source: ByteSource,
  table: Table,
  size: number,
  stride: number,
  decode: (block: DataView, rows: Float32Array, first: number) => void | Promise<void>,
): AsyncGenerator<Float32Array> {
  let buffer: Float32Array | undefined;
  let first = 0;
  for await (const block of readBlocks(source, table, size)) {
    const count = block.length / table.rowBytes;
    const rows = (buffer ??= new Float32Array(count * stride)).subarray(0, count * stride);
    await decode(viewOf(block), rows, first);
    first += count;
    yield rows;
  }
}

export function base64Bytes(text: string): Uint8Array {
  const decoded = atob(text);
  return new Uint8Array(decoded.length).map((_, at) => decoded.charCodeAt(at));
}
