import { webpModule } from '#platform';
import { readRange, viewOf } from '../files/bytes.ts';
import { byteText } from '../files/ply-header.ts';
import { fileError } from '../files/splat-file.ts';
import type { ByteSource } from '../platform/types.ts';

/** Four bytes for each pixel, row after row. */
export interface Texture {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
}

/** `exact` keeps the colour under an alpha of zero. More effort gains little on codes like these. */
const LOSSLESS = { lossless: 1, exact: 1, method: 1, quality: 20 };

interface Codec<T> {
  init(module?: never): Promise<unknown>;
  default: T;
}

function lazily<T>(file: string, load: () => Promise<Codec<T>>): () => Promise<T> {
  let started: Promise<T> | undefined;
  return () =>
    (started ??= Promise.all([load(), webpModule(file)]).then(async ([codec, module]) => {
      await codec.init(module as never);
      return codec.default;
    }));
}

const encoder = /* @__PURE__ */ lazily(
  'enc/webp_enc_simd.wasm',
  () => import('@jsquash/webp/encode.js'),
);
const decoder = /* @__PURE__ */ lazily(
  'dec/webp_dec.wasm',
  () => import('@jsquash/webp/decode.js'),
);

export async function encodeWebp(texture: Texture): Promise<Uint8Array> {
  return new Uint8Array(await (await encoder())(texture as unknown as ImageData, LOSSLESS));
}

/** From the header alone, so that a small file cannot claim much memory. */
export async function pixelsInWebp(source: ByteSource): Promise<number> {
  const head = new Uint8Array(32);
  head.set(await readRange(source, 0, head.length));
  const [view, kind] = [viewOf(head), byteText(head.subarray(8, 16))];
  const field = (at: number, shift: number, bits: number): number =>
    ((view.getUint32(at, true) >>> shift) & ((1 << bits) - 1)) + 1;
  if (kind === 'WEBPVP8L') return field(21, 0, 14) * field(21, 14, 14);
  if (kind === 'WEBPVP8X') return field(24, 0, 24) * field(27, 0, 24);
  throw fileError(source, 'expected a lossless WebP picture');
}

export async function decodeWebp(source: ByteSource): Promise<Texture> {
  const [decode, bytes] = [await decoder(), await readRange(source, 0, source.size)];
  const { width, height, data } = await decode(bytes.buffer as ArrayBuffer).catch(() => {
    throw fileError(source, 'this WebP picture is truncated or damaged');
  });
  return { width, height, data: new Uint8Array(data.buffer, data.byteOffset, data.length) };
}
