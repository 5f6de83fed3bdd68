/** PlayCanvas's SOG: a pixel for each splat in each of several pictures, which `meta.json` lists. */
import { listIn, type Json } from '../files/json.ts';
import { storeSmallestThree } from '../files/quaternions.ts';
import {
  coefficientsOf,
  DEGREE_4_WARNING,
  fileError,
  isTriple,
  overOpaqueNote,
  packedLayout,
  tagsOf,
  type ShDegree,
  type SplatFile,
} from '../files/splat-file.ts';
import { BYTE_LOGITS, exponential, logitOf, sineOfDegrees } from '../maths/elementary.ts';
import type { ByteSource, Folder } from '../platform/types.ts';
import { picturesOf } from './options.ts';
import { decodeWebp, pixelsInWebp, type Texture } from './webp.ts';

export const PALETTE_ROW = 64;
/** The first of the four alphas that tell which component of a quaternion is left out. */
export const FIRST_OMITTED = 252;
/** In version 3 a byte is the square root of the opacity, and this one is 1. */
const OPAQUE_BYTE = 204;
const SPARE_PIXELS = 1 << 20;

type RotationDecoder = (bytes: Uint8Array, at: number, rows: Float32Array, to: number) => void;

const fromSmallestThree: RotationDecoder = (bytes, at, rows, to) => {
  const part = (k: number): number => (bytes[at + k] / 255 - 0.5) * Math.SQRT2;
  if (bytes[at + 3] < FIRST_OMITTED) rows.fill(0, to, to + 4);
  else storeSmallestThree(rows, to, 0, bytes[at + 3] - FIRST_OMITTED, part(0), part(1), part(2));
};

/** The axis of the rotation, as long as its angle in half turns. */
const fromAxis: RotationDecoder = (bytes, at, rows, to) => {
  const part = (k: number): number => (bytes[at + k] - 128) / 127;
  const length = Math.sqrt(part(0) * part(0) + part(1) * part(1) + part(2) * part(2));
  const factor = length && sineOfDegrees(90 * length) / length;
  rows[to] = sineOfDegrees(90 - 90 * length);
  for (let k = 0; k < 3; k++) rows[to + 1 + k] = factor * part(k);
};

function checkMeta(source: { name: string }, meta: Json): void {
  const { version, count, means, shN } = meta;
  const expect = (isSo: boolean, what: string): void => {
    if (!isSo) throw fileError(source, `expected SOG with ${what}`);
  };
  expect([2, 3].includes(version), `version 2 or 3, found ${version ?? 1}`);
  expect(Number.isSafeInteger(count) && count >= 0, 'a "count"');
  expect(isTriple(means?.mins) && isTriple(means?.maxs), 'a range for "means"');
  for (const [key, files] of Object.entries({ means: 2, scales: 1, quats: 1, sh0: 1, shN: 2 }))
    expect(
      (key === 'shN' && !shN) || listIn(meta[key]?.files).length === files,
      `the files of "${key}"`,
    );
  for (const key of ['scales', 'sh0', ...(shN ? ['shN'] : [])])
    expect(listIn(meta[key].codebook).length > 0, `a codebook for "${key}"`);
  expect(!shN || [1, 2, 3, 4].includes(shN.bands), '1 to 4 "bands"');
}

function decoderOf(
  source: { name: string },
  meta: Json,
  shDegree: ShDegree,
  textures: readonly Texture[],
): (first: number, rows: Float32Array) => void {
  const { stride, colour, sh, opacity, scale, rotation } = packedLayout(shDegree);
  const [low, high, sizes, turns, colours, palette, labels] = textures.map(({ data }) => data);
  const [sizeCodes, colourCodes, shCodes] = ['scales', 'sh0', 'shN'].map((key) =>
    Float32Array.from({ length: 256 }, (_, code) => Number(meta[key]?.codebook[code])),
  );
  const isThird = meta.version === 3;
  const logits = isThird
    ? BYTE_LOGITS.map((_, byte) => logitOf((byte * byte) / (OPAQUE_BYTE * OPAQUE_BYTE)))
    : BYTE_LOGITS;
  const decodeRotation = isThird ? fromAxis : fromSmallestThree;
  const [stored, kept] = [coefficientsOf(meta.shN?.bands ?? 0), coefficientsOf(shDegree)];
  if (palette && textures[5].width !== PALETTE_ROW * stored)
    throw fileError(source, `expected its palette to be ${PALETTE_ROW * stored} pixels wide`);
  const { mins, maxs } = meta.means;

  return (first, rows) => {
    for (let at = 4 * first, to = 0; to < rows.length; at += 4, to += stride) {
      for (let k = 0; k < 3; k++) {
        const log = mins[k] + ((maxs[k] - mins[k]) * (low[at + k] + 256 * high[at + k])) / 65535;
        rows[to + k] = Math.sign(log) * (exponential(Math.abs(log)) - 1);
        rows[to + scale + k] = sizeCodes[sizes[at + k]];
        rows[to + colour + k] = colourCodes[colours[at + k]];
      }
      rows[to + opacity] = logits[colours[at + 3]];
      decodeRotation(turns, at, rows, to + rotation);
      if (!labels) continue;
      const label = labels[at] + (labels[at + 1] << 8) + (isThird ? labels[at + 2] << 16 : 0);
      if (4 * stored * label >= palette.length)
        throw fileError(source, `a splat has entry ${label}, which is past the end of the palette`);
      for (let j = 0, entry = 4 * stored * label; j < kept; j++, entry += 4)
        for (let k = 0; k < 3; k++) rows[to + sh + k * kept + j] = shCodes[palette[entry + k]];
    }
  };
}

export async function openSog(
  source: { readonly name: string },
  meta: Json,
  folder: Folder,
): Promise<SplatFile> {
  checkMeta(source, meta);
  const { count, shN } = meta;
  const pictures: ByteSource[] = [];
  for (const [k, name] of picturesOf(meta).entries()) {
    pictures.push(await folder.open(name));
    const pixels = await pixelsInWebp(pictures[k]);
    const isPalette = k === 5;
    const most = SPARE_PIXELS + (isPalette ? coefficientsOf(shN.bands) : 4) * count;
    if (pixels > most || (!isPalette && pixels < count))
      throw fileError(source, `it claims ${count} splats, and ${name} has ${pixels} pixels`);
  }
  const shDegree = Math.min(shN?.bands ?? 0, 3) as ShDegree;
  const layout = packedLayout(shDegree);
  const warnings = shN?.bands > 3 ? [DEGREE_4_WARNING] : [];

  async function* chunks(size: number): AsyncGenerator<Float32Array> {
    const textures = [];
    for (const picture of pictures) textures.push(await decodeWebp(picture));
    const decode = decoderOf(source, meta, shDegree, textures);
    const buffer = new Float32Array(Math.min(size, count) * layout.stride);
    for (let first = 0; first < count; first += size) {
      const rows = buffer.subarray(0, Math.min(size, count - first) * layout.stride);
      decode(first, rows);
      yield rows;
    }
    let overOpaque = 0;
    for (let k = 0; meta.version === 3 && k < count; k++)
      if (textures[4].data[4 * k + 3] > OPAQUE_BYTE) overOpaque++;
    overOpaqueNote(warnings, overOpaque);
  }
  const tags = tagsOf({ ...meta.extras, model: meta.model });
  return { name: source.name, count, shDegree, layout, warnings, ...tags, chunks };
}
