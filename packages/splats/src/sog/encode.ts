/** Splats to the files of SOG, version 2, which every viewer of the format reads. */
import { smallestThree } from '../files/quaternions.ts';
import {
  coefficientsOf,
  fileError,
  packedLayout,
  tagsOf,
  type ShDegree,
  type SplatFile,
  type SplatTags,
} from '../files/splat-file.ts';
import type { Pass } from '../grid/passes.ts';
import { alphaOf, clamp, exponential, naturalLog } from '../maths/elementary.ts';
import type { MoveCounter } from '../output/displacement.ts';
import { isBeyond, isSizeBeyond, type Clamped } from '../output/losses.ts';
import { textBytes } from '../output/scene-files.ts';
import { codebookOf, codeOf } from './codebook.ts';
import { FIRST_OMITTED, PALETTE_ROW } from './open-sog.ts';
import { MOST_PALETTE, SOG_MANIFEST, type SogOptions } from './options.ts';
import { Palette } from './palette.ts';
import { encodeWebp, type Texture } from './webp.ts';

const MOST_SOG_SPLATS = 1 << 24;
const MOST_COEFFICIENT = 1024;
const MOST_LOG_SCALE = 30;
/** Up to this many splats each have their own harmonics. */
const LEAST_PALETTE = 1024;

export interface SogJob extends Pick<SogOptions, 'palette' | 'seed'> {
  readonly pass: Pass;
  readonly file: SplatFile;
  readonly count: number;
  readonly degree: ShDegree;
  readonly clamped: Clamped;
  readonly countMove: MoveCounter;
}

/** SOG has a key for the model. The rest are ours, in the place that it has for such. */
export function sogTags(tags: SplatTags): object {
  const { model, offset, epsg } = tagsOf(tags);
  return { model, extras: (offset ?? epsg) && { offset, epsg } };
}

function blankTexture(width: number, height: number): Texture {
  const data = new Uint8Array(new Uint32Array(width * height).fill(0xff000000).buffer);
  return { width, height, data };
}

/** About square, and a multiple of four each way. */
function textureFor(count: number): Texture {
  const width = 4 * Math.ceil(Math.sqrt(count) / 4);
  return blankTexture(width, 4 * Math.ceil(count / width / 4));
}

/** Fills red, green and blue with the codes of each triple, and gives the codebook. */
function storeCodes(
  { data }: Texture,
  triples: Float32Array,
  weightOf?: (value: number) => number,
): number[] {
  const book = codebookOf(triples, weightOf);
  for (let from = 0, to = 0; from < triples.length; to++)
    for (let k = 0; k < 3; k++) data[to++] = codeOf(book, triples[from++]);
  return [...book];
}

const signedLog = (value: number): number => Math.sign(value) * naturalLog(1 + Math.abs(value));

/** Adds the square of each splat's error to `moves`. */
function storePositions(
  low: Texture,
  high: Texture,
  positions: Float32Array,
  moves: Float32Array,
): object {
  const [mins, maxs]: number[][] = [[], []];
  for (let axis = 0; axis < 3; axis++) {
    let [least, most] = [Infinity, -Infinity];
    for (let at = axis; at < positions.length; at += 3) {
      least = Math.min(least, positions[at]);
      most = Math.max(most, positions[at]);
    }
    [mins[axis], maxs[axis]] = [signedLog(least), signedLog(most)];
    const factor = maxs[axis] > mins[axis] ? 65535 / (maxs[axis] - mins[axis]) : 0;
    for (let from = axis, to = axis; from < positions.length; from += 3, to += 4) {
      const exact = (signedLog(positions[from]) - mins[axis]) * factor;
      const code = Math.round(exact);
      const move = factor && ((code - exact) / factor) * (1 + Math.abs(positions[from]));
      moves[to >> 2] += move * move;
      low.data[to] = code;
      high.data[to] = code >> 8;
    }
  }
  return { mins, maxs };
}

async function paletteTextures(
  palette: Palette,
  { count, degree, palette: wanted }: SogJob,
): Promise<[meta: object, centroids: Texture, labels: Texture]> {
  const usual = clamp(1 << (31 - Math.clz32(count)), LEAST_PALETTE, MOST_PALETTE);
  await palette.reduceTo(wanted ?? usual);
  const [{ means, sizes, width }, each] = [palette.clusters, coefficientsOf(degree)];
  const triples = new Float32Array(3 * each * sizes.length);
  for (let entry = 0, to = 0; entry < sizes.length; entry++) {
    for (let j = 0; j < each; j++)
      for (let k = 0; k < 3; k++) triples[to++] = means[width * entry + k * each + j];
  }
  const centroids = blankTexture(PALETTE_ROW * each, Math.ceil(sizes.length / PALETTE_ROW));
  const labels = textureFor(count);
  const pixels = new Uint32Array(labels.data.buffer);
  palette.labels.forEach((label, splat) => (pixels[splat] |= label));
  const codebook = storeCodes(centroids, triples);
  return [{ count: sizes.length, bands: degree, codebook }, centroids, labels];
}

/** Takes packed rows, which it changes. Gives the pictures by name, and then the manifest. */
export async function encodeSog(
  job: SogJob,
  chunks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
): Promise<Map<string, Uint8Array>> {
  const { pass, file, count, degree, clamped } = job;
  if (count > MOST_SOG_SPLATS)
    throw fileError(file, `one SOG holds ${MOST_SOG_SPLATS} splats at most; write streamed SOG`);
  const { stride, colour, sh, opacity, scale, rotation } = packedLayout(degree);
  const [positions, colours, scales] = [0, 1, 2].map(() => new Float32Array(3 * count));
  const [low, high, sizes, quats, sh0] = [0, 1, 2, 3, 4].map(() => textureFor(count));
  const palette = degree > 0 ? new Palette(pass, opacity - sh, count, job.seed) : undefined;
  const three = new Float64Array(3);
  let splat = 0;
  function take(rows: Float32Array): void {
    for (let row = 0; row < rows.length; row += stride, splat++) {
      if (isSizeBeyond(rows, row + scale, -MOST_LOG_SCALE, MOST_LOG_SCALE)) clamped.size++;
      if (isBeyond(rows, row + colour, row + sh, MOST_COEFFICIENT)) clamped.colour++;
      if (isBeyond(rows, row + sh, row + opacity, MOST_COEFFICIENT)) clamped.sh++;
      for (let at = row + colour; at < row + opacity; at++)
        rows[at] = clamp(rows[at], -MOST_COEFFICIENT, MOST_COEFFICIENT);
      sh0.data[4 * splat + 3] = Math.round(255 * alphaOf(rows[row + opacity]));
      quats.data[4 * splat + 3] = FIRST_OMITTED + smallestThree(rows, row + rotation, 0, three);
      for (let k = 0; k < 3; k++) {
        positions[3 * splat + k] = rows[row + k];
        colours[3 * splat + k] = rows[row + colour + k];
        scales[3 * splat + k] = clamp(rows[row + scale + k], -MOST_LOG_SCALE, MOST_LOG_SCALE);
        quats.data[4 * splat + k] = Math.round(127.5 * (three[k] + 1));
      }
    }
  }
  for await (const rows of chunks) {
    take(rows);
    await palette?.add(rows, stride, sh, opacity);
    await pass.advance(rows.length / stride);
  }

  const moves = new Float32Array(count);
  const range = storePositions(low, high, positions, moves);
  moves.forEach((square, k) => job.countMove(square, scales, 3 * k));

  const pictures = new Map<string, Uint8Array>();
  async function add(textures: Record<string, Texture>): Promise<{ files: string[] }> {
    for (const [name, texture] of Object.entries(textures)) {
      pictures.set(name, await encodeWebp(texture));
      await pass.advance(0);
    }
    return { files: Object.keys(textures) };
  }
  // An error in a large splat covers more of the picture.
  const sizeWeight = (log: number): number => exponential(clamp(log, -16, 8) * 0.125);
  const harmonics = palette && (await paletteTextures(palette, job));
  const meta = {
    version: 2,
    asset: { generator: 'isobit' },
    count,
    ...sogTags(file),
    means: {
      ...range,
      ...(await add({ 'means_l.webp': low, 'means_u.webp': high })),
    },
    scales: {
      codebook: storeCodes(sizes, scales, sizeWeight),
      ...(await add({ 'scales.webp': sizes })),
    },
    quats: await add({ 'quats.webp': quats }),
    sh0: { codebook: storeCodes(sh0, colours), ...(await add({ 'sh0.webp': sh0 })) },
    shN: harmonics && {
      ...harmonics[0],
      ...(await add({ 'shN_centroids.webp': harmonics[1], 'shN_labels.webp': harmonics[2] })),
    },
  };
  return pictures.set(SOG_MANIFEST, textBytes(JSON.stringify(meta)));
}
