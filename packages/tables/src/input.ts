import { openPath } from '#open-path';
import { gunzip } from './gunzip.ts';
import { HEAD_BYTES } from './limits.ts';
import { Problem } from './problem.ts';
import { joinBytes } from './text.ts';

/** A path (Node only; `-` is standard input), or the file's bytes. Any of them may be gzipped. */
export type ByteSource =
  | string
  | Blob
  | Uint8Array
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array>
  | Iterable<Uint8Array>;

export interface Input {
  /** The first `HEAD_BYTES`, however the source was chunked. */
  readonly head: Uint8Array;
  readonly headIsWholeFile: boolean;
  /** All the bytes, the head included. */
  readonly chunks: AsyncIterable<Uint8Array>;
}

const CHUNK_BYTES = 1 << 20;
const GZIP_MAGIC = [0x1f, 0x8b];
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

/** Hands `read` the source's bytes, unpacked and without a byte-order mark, then closes it. */
export async function withInput<T>(
  source: ByteSource,
  read: (input: Input) => Promise<T>,
): Promise<T> {
  const raw = boundedChunks(source);
  let unpacked: AsyncGenerator<Uint8Array> | undefined;
  try {
    const input = await peek(raw);
    if (!startsWith(input.head, GZIP_MAGIC)) return await read(input);
    unpacked = gunzip(input.chunks);
    return await read(await peek(unpacked));
  } finally {
    await unpacked?.return(undefined);
    // Not awaited: a stalled source would hold back the error that ended the read.
    raw.return(undefined).catch(() => {});
  }
}

export function requireText({ head, headIsWholeFile }: Input): void {
  const start = String.fromCharCode(...head.subarray(0, 512));
  if (headIsWholeFile && head.every((byte) => byte <= 32 && byte > 0)) {
    throw new Problem('the file is empty');
  }
  if (/^(\xff\xfe|\xfe\xff)/.test(start) || /^(([^\0]\0){4}|(\0[^\0]){4})/.test(start)) {
    throw new Problem('expected UTF-8 text, found UTF-16; save the file as UTF-8');
  }
  if (start.includes('\0') || /^BZh\d1AY/.test(start)) {
    throw new Problem(
      'expected text or gzipped text, found NUL bytes or other binary data; ' +
        'unpack an archive (zip, tar, bz2, xz, zstd) first, and save a workbook as CSV',
    );
  }
}

async function peek(rest: AsyncGenerator<Uint8Array>): Promise<Input> {
  const parts: Uint8Array[] = [];
  for (let length = 0; length <= HEAD_BYTES + BYTE_ORDER_MARK.length;) {
    const { done, value } = await rest.next();
    if (done) break;
    // Copied, because a source may fill the same buffer again.
    parts.push(value.slice());
    length += value.length;
  }
  let start = joinBytes(parts);
  if (startsWith(start, BYTE_ORDER_MARK)) start = start.subarray(BYTE_ORDER_MARK.length);

  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield start;
    yield* rest;
  }
  return {
    head: start.subarray(0, HEAD_BYTES),
    headIsWholeFile: start.length <= HEAD_BYTES,
    chunks: chunks(),
  };
}

async function* boundedChunks(source: ByteSource): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunksOf(source)) {
    if (!ArrayBuffer.isView(chunk)) throw new Problem('expected the stream to yield bytes');
    for (let start = 0; start < chunk.byteLength; start += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, chunk.byteLength - start);
      yield new Uint8Array(chunk.buffer, chunk.byteOffset + start, length);
    }
  }
}

function chunksOf(source: ByteSource): AsyncIterable<Uint8Array> | Iterable<Uint8Array> {
  if (typeof source === 'string') return openPath(source);
  if (ArrayBuffer.isView(source)) return [source];
  if (source instanceof Blob) return streamChunks(source.stream());
  if (source instanceof ReadableStream) return streamChunks(source);
  if (Symbol.asyncIterator in Object(source) || Symbol.iterator in Object(source)) return source;
  throw new Problem('expected a path, a Blob, a Uint8Array or a stream of bytes');
}

/** Safari's streams are not iterable. */
async function* streamChunks(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel();
  }
}

function startsWith(bytes: Uint8Array, prefix: readonly number[]): boolean {
  return prefix.every((byte, index) => bytes[index] === byte);
}
