import { inPlyAxes } from '../edit/place.ts';
import type { Matrix } from '../maths/rotation.ts';
import type { ByteSource } from '../platform/types.ts';
import { readRange, viewOf } from './bytes.ts';
import {
  ANTIALIASED,
  arrayWidths,
  AXES_EXTENSION,
  EXTENDED,
  RIGHT_UP_BACK,
  SPZ_MAGIC,
  spzDecoder,
  type SpzHeader,
} from './spz-decode.ts';
import {
  DEGREE_4_WARNING,
  fileError,
  packedLayout,
  type ShDegree,
  type SplatFile,
} from './splat-file.ts';
import { UnpackedStream } from './unpacked-stream.ts';

const GZIP_HEADER_BYTES = 16;
const PLAIN_HEADER_BYTES = 32;
/** Scenes shrink up to about ten times, and bombs a thousand times or more. */
const MOST_RATIO = 250;
const ALLOWANCE_BYTES = 16 << 20;

/** One attribute of every splat, which lies `skip` bytes into a stream. */
interface StoredArray {
  readonly skip: number;
  open(): UnpackedStream;
}

export async function openSpz(
  source: ByteSource,
  keepAxes: boolean,
  signal?: AbortSignal,
): Promise<SplatFile> {
  const head = await readRange(source, 0, PLAIN_HEADER_BYTES);
  const isGzip = head[0] === 0x1f;
  if (!isGzip && head.length < PLAIN_HEADER_BYTES) throw fileError(source, 'the file is truncated');
  const header = parseHeader(source, viewOf(isGzip ? await unpackHead(source) : head), isGzip);
  const widths = arrayWidths(header);
  if (header.count * widths.reduce((a, b) => a + b) > ALLOWANCE_BYTES + MOST_RATIO * source.size)
    throw overclaim(
      source,
      header.count,
      ` unless it unpacks to over ${MOST_RATIO} times its size, which is the limit`,
    );
  const arrays = isGzip
    ? gzipArrays(source, header.count, widths)
    : await zstdArrays(source, header.count, widths, viewOf(head));
  const shDegree = Math.min(header.degree, 3) as ShDegree;
  const layout = packedLayout(shDegree);
  const decode = spzDecoder(header, shDegree);

  // The arrays follow one another, so each needs a decompressor of its own to be read in step.
  async function* chunks(size: number): AsyncGenerator<Float32Array> {
    const most = Math.min(size, header.count);
    const blocks = widths.map((width) => new Uint8Array(most * width));
    const buffer = new Float32Array(most * layout.stride);
    const streams = arrays.map(({ open }) => open());
    try {
      await Promise.all(streams.map((stream, k) => stream.take(arrays[k].skip)));
      for (let left = header.count; left > 0; left -= most) {
        const count = Math.min(most, left);
        await Promise.all(streams.map((stream, k) => stream.take(count * widths[k], blocks[k])));
        const rows = buffer.subarray(0, count * layout.stride);
        decode(blocks, rows);
        yield rows;
      }
      await streams.at(-1)!.rest(ALLOWANCE_BYTES);
    } finally {
      await Promise.all(streams.map((stream) => stream.close()));
    }
  }

  const warnings = header.degree > 3 ? [DEGREE_4_WARNING] : [];
  const { count, flags } = header;
  const model = flags & ANTIALIASED ? 'antialiased' : undefined;
  const file: SplatFile = { name: source.name, count, shDegree, layout, model, warnings, chunks };
  if (keepAxes) return file;
  if (!(flags & EXTENDED)) return inPlyAxes(file, turnFrom(RIGHT_UP_BACK));
  const extensions = isGzip
    ? await gzipTail(source, arrays.at(-1)!.skip + count * widths.at(-1)!, signal)
    : await readRange(source, head.length, viewOf(head).getUint32(16, true) - head.length);
  return inPlyAxes(file, turnFrom(axesIn(source, viewOf(extensions))));
}

async function gzipTail(
  source: ByteSource,
  skip: number,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const stream = new UnpackedStream(source, 'gzip');
  try {
    for (let left = skip; left > 0; left -= ALLOWANCE_BYTES) {
      signal?.throwIfAborted();
      await stream.take(Math.min(left, ALLOWANCE_BYTES));
    }
    return new Uint8Array(
      await new Blob((await stream.rest(ALLOWANCE_BYTES)) as BlobPart[]).arrayBuffer(),
    );
  } finally {
    await stream.close();
  }
}

/** Each extension is its type, its length and that many bytes. */
function axesIn(source: ByteSource, extensions: DataView): number {
  for (let at = 0; at + 8 <= extensions.byteLength; at += 8 + extensions.getUint32(at + 4, true)) {
    if (extensions.getUint32(at, true) !== AXES_EXTENSION) continue;
    const code = at + 12 <= extensions.byteLength ? extensions.getUint32(at + 8, true) : Infinity;
    if (code > 16) throw fileError(source, 'the extension that names its axes is damaged');
    return code || RIGHT_UP_BACK;
  }
  return RIGHT_UP_BACK;
}

/**
 * The turn to PLY's axes. The bits of a code, less one, tell: x is right; y is up; z is front. The
 * fourth changes the last two to: y is back; z is up.
 */
function turnFrom(code: number): Matrix {
  const [x, y, z, swapped] = [1, 2, 4, 8].map((bit) => ((code - 1) & bit ? 1 : -1));
  return swapped > 0 ? [x, 0, 0, 0, 0, -z, 0, -y, 0] : [x, 0, 0, 0, -y, 0, 0, 0, z];
}

async function unpackHead(source: ByteSource): Promise<Uint8Array> {
  const head = new Uint8Array(GZIP_HEADER_BYTES);
  const stream = new UnpackedStream(source, 'gzip');
  await stream.take(head.length, head).finally(() => stream.close());
  return head;
}

function parseHeader(source: ByteSource, view: DataView, isGzip: boolean): SpzHeader {
  if (view.getUint32(0, true) !== SPZ_MAGIC)
    throw fileError(
      source,
      isGzip ? 'this gzip file is not SPZ; unpack it first' : 'this is not SPZ',
    );
  const [version, count] = [view.getUint32(4, true), view.getUint32(8, true)];
  const [degree, fractionalBits] = [view.getUint8(12), view.getUint8(13)];
  if (!(isGzip ? [1, 2, 3] : [4]).includes(version))
    throw fileError(source, `expected SPZ version 1 to 3 in gzip, or 4 without, found ${version}`);
  if (degree > 4 || fractionalBits > 30)
    throw fileError(
      source,
      `the header is damaged: degree ${degree}, ${fractionalBits} fractional bits`,
    );
  return { version, count, degree, fractionalBits, flags: view.getUint8(14) };
}

const overclaim = (source: ByteSource, count: number, unless = ''): Error =>
  fileError(
    source,
    `the file is truncated, or its header is wrong: it cannot hold ${count} splats${unless}`,
  );

function gzipArrays(source: ByteSource, count: number, widths: readonly number[]): StoredArray[] {
  let end = GZIP_HEADER_BYTES;
  return widths.map((width) => {
    const skip = end;
    end += count * width;
    return { skip, open: () => new UnpackedStream(source, 'gzip') };
  });
}

/** Version 4 has a table with each array's packed and unpacked size, and then the arrays. */
async function zstdArrays(
  source: ByteSource,
  count: number,
  widths: readonly number[],
  head: DataView,
): Promise<StoredArray[]> {
  const [streamCount, tableAt] = [head.getUint8(15), head.getUint32(16, true)];
  const table = viewOf(await readRange(source, tableAt, 16 * streamCount));
  if (table.byteLength < 16 * widths.length) throw overclaim(source, count);
  let end = tableAt + 16 * streamCount;
  return widths.map((width, k) => {
    const [packed, unpacked] = [0, 8].map((at) => Number(table.getBigUint64(16 * k + at, true)));
    const start = end;
    end += packed;
    if (end > source.size || unpacked !== count * width) throw overclaim(source, count);
    return { skip: 0, open: () => new UnpackedStream(source, 'zstd', start, packed) };
  });
}
