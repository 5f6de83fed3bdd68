import { listIn, type Json } from '../files/json.ts';
import { checkWhole } from '../grid/passes.ts';
import type { SceneKind } from '../output/ownership.ts';
import type { WriteOptions } from '../output/scene-files.ts';

export const MOST_PALETTE = 1 << 16;

export interface SogOptions extends WriteOptions {
  /**
   * The most sets of harmonics in a SOG file, up to 65,536. Fewer make it smaller, with less true
   * highlights. The default is the greatest power of two that the splats reach, and at least 1,024.
   */
  readonly palette?: number;
  /** Picks the directions along which harmonics are divided for clustering. The default is 0. */
  readonly seed?: number;
}

export function checkSogOptions({ palette = 1, seed = 0 }: SogOptions): void {
  checkWhole('palette', palette, 1, MOST_PALETTE);
  checkWhole('seed', seed, 0, 0xffffffff);
}

export const SOG_MANIFEST = 'meta.json';

export const picturesOf = (meta: Json): string[] =>
  ['means', 'scales', 'quats', 'sh0', 'shN'].flatMap((key) => listIn(meta[key]?.files).map(String));

export const SOG_FOLDER: SceneKind = {
  manifest: SOG_MANIFEST,
  listed: (meta) =>
    meta.means && meta.quats
      ? picturesOf(meta).filter((name) => /^\w+\.webp$/.test(name))
      : undefined,
};
