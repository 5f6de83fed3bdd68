/** From a file's own numbers, in doubles, to packed rows of floats. */
import { FAR } from '../edit/place.ts';
import { logitOf } from '../maths/elementary.ts';
import type { Columns } from './ply-columns.ts';
import {
  C0,
  ORIGIN,
  overOpaqueNote,
  packedLayout,
  tagsOf,
  tripleOf,
  type SplatFile,
  type SplatTags,
  type Triple,
} from './splat-file.ts';

/** Gives the stored values of packed rows, some at a time, with `origin` taken from each position. */
export type StoredChunks = (size: number, origin: Triple) => AsyncIterable<Float32Array>;

const PROBED_ROWS = 256;
const ROUND_TO = 100;

/** A round point among the first splats, along each axis where floats would blur them. */
async function originOf(stored: StoredChunks, stride: number): Promise<Triple> {
  for await (const rows of stored(PROBED_ROWS, ORIGIN)) {
    return tripleOf((axis) => {
      const values = rows.filter((value, at) => at % stride === axis && Number.isFinite(value));
      const [low, middle, high] = [0.25, 0.5, 0.75].map(
        (share) => values.sort()[Math.floor(share * values.length)],
      );
      const isFar = Math.abs(middle) >= Math.max(FAR, 8 * (high - low));
      return isFar ? Math.round(middle / ROUND_TO) * ROUND_TO : 0;
    });
  }
  return ORIGIN;
}

/** `isWide` tells that positions are stored with more precision than a float's. */
export async function decodedFile(
  {
    name,
    count,
    warnings,
    ...tags
  }: SplatTags & { name: string; count: number; warnings: string[] },
  { shDegree, properties, isFlat, hasPlainColours, hasLinearOpacity }: Columns,
  stored: StoredChunks,
  isWide: boolean,
): Promise<SplatFile> {
  const layout = packedLayout(shDegree);
  const { stride, colour, opacity, scale } = layout;
  const origin = isWide ? await originOf(stored, stride) : ORIGIN;
  async function* chunks(size: number): AsyncGenerator<Float32Array> {
    let overOpaque = 0;
    for await (const rows of stored(size, origin)) {
      for (let row = 0; row < rows.length; row += stride) {
        if (isFlat) rows[row + scale + 2] = -Infinity;
        for (let column = colour; hasPlainColours && column < colour + 3; column++)
          rows[row + column] = (rows[row + column] / properties[column]!.type.full - 0.5) / C0;
        if (!hasLinearOpacity) continue;
        if (rows[row + opacity] > 1) overOpaque++;
        rows[row + opacity] = logitOf(rows[row + opacity]);
      }
      yield rows;
    }
    overOpaqueNote(warnings, overOpaque);
  }
  const offset = tripleOf((axis) => origin[axis] + (tags.offset ?? ORIGIN)[axis]);
  const model = isFlat ? '2dgs' : tags.model;
  return { name, count, shDegree, layout, warnings, ...tagsOf({ ...tags, offset, model }), chunks };
}
