import { readBlocks, viewOf } from '../files/bytes.ts';
import type { Json } from '../files/json.ts';
import type { SceneKind } from '../output/ownership.ts';
import type { ByteSource } from '../platform/types.ts';

export const INDEX = 'index.bin';
export const DATA = 'data.bin';
export const HARMONICS = 'shcoef.bin';
export const ENVIRONMENT = 'environment.bin';
export const VIEWER = 'attrs.lcp';
export const MANIFEST = 'meta.lcc';

const attributeOf = ({ attributes }: Json, name: string): Json =>
  attributes.find((each: Json) => each?.name === name);

const hasHarmonics = (meta: Json): boolean =>
  meta.fileType === 'Quality' ||
  (meta.fileType !== 'Portable' && attributeOf(meta, 'shcoef') !== undefined);

const differ = (a: Json, b: Json): boolean => a && b && `${a.min},${a.max}` !== `${b.min},${b.max}`;

/** Without a background, its ranges repeat the scene's. */
function hasOwnBackground(meta: Json): boolean {
  return (
    differ(attributeOf(meta, 'position'), meta.boundingBox) ||
    differ(attributeOf(meta, 'envscale'), attributeOf(meta, 'scale'))
  );
}

/** Whether a file is a background that happens to have the scene's ranges. */
async function spansPosition(file: ByteSource, meta: Json): Promise<boolean> {
  const rowBytes = hasHarmonics(meta) ? 96 : 32;
  if (file.size % rowBytes !== 0) return false;
  const [min, max] = [Infinity, -Infinity].map((end) => [end, end, end]);
  const table = { start: 0, count: file.size / rowBytes, rowBytes };
  for await (const block of readBlocks(file, table, 1 << 16)) {
    const view = viewOf(block);
    for (let at = 0; at < block.length; at += rowBytes) {
      for (let k = 0; k < 3; k++) {
        min[k] = Math.min(min[k], view.getFloat32(at + 4 * k, true));
        max[k] = Math.max(max[k], view.getFloat32(at + 4 * k, true));
      }
    }
  }
  return !differ({ min, max }, attributeOf(meta, 'position'));
}

/** An LCC manifest names no files, so they follow from what it describes. */
export const LCC_SCENE: SceneKind = {
  manifest: MANIFEST,
  reserved: [INDEX, DATA, HARMONICS, ENVIRONMENT, VIEWER],
  async listed(meta, folder) {
    if (!Array.isArray(meta.splats) || !Array.isArray(meta.attributes)) return undefined;
    const hasSh = hasHarmonics(meta);
    const hasBackground =
      hasOwnBackground(meta) ||
      (await folder.open(ENVIRONMENT).then(
        (file) => spansPosition(file, meta),
        () => false,
      ));
    return [
      INDEX,
      DATA,
      VIEWER,
      ...(hasSh ? [HARMONICS] : []),
      ...(hasBackground ? [ENVIRONMENT] : []),
    ];
  },
};
