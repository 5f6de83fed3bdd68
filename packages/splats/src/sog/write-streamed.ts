import type { Engine } from '@isobit/engine';
import { folderOfFile } from '../files/folders.ts';
import { readJson } from '../files/json.ts';
import { packedLayout, type ShDegree } from '../files/splat-file.ts';
import { checkGrid, filesIn, type SplatGrid } from '../grid/build-grid.ts';
import { Pass } from '../grid/passes.ts';
import { moveCounter } from '../output/displacement.ts';
import type { SceneOutput } from '../output/drafts.ts';
import type { SceneKind } from '../output/ownership.ts';
import { textBytes, writeFiles, type WrittenScene } from '../output/scene-files.ts';
import { shelve, sortedRows } from '../space/blocks.ts';
import { gatherRows, KdTree } from '../space/kd-tree.ts';
import { regionOf } from '../space/partition.ts';
import type { Shelves } from '../space/shelves.ts';
import { checkSogOptions, picturesOf, SOG_MANIFEST, type SogOptions } from './options.ts';
import { emptyLeaf, enclose, regionsOf, treeOf, type Leaf } from './regions.ts';

const MANIFEST = 'lod-meta.json';
const ENVIRONMENT = 'env';
/** A file takes whole leaves, up to about this many splats. */
const MOST_IN_FILE = 1 << 18;
const SORTED_AT_ONCE = 1 << 15;

const STREAMED: SceneKind = {
  manifest: MANIFEST,
  async listed({ tree, filenames, environment }, folder) {
    if (!tree || !Array.isArray(filenames)) return undefined;
    const names: string[] = [];
    for (const unit of [...filenames, environment].filter((name) =>
      /^\w+\/meta\.json$/.test(name),
    )) {
      const meta = await folderOfFile(folder, unit)
        .open(SOG_MANIFEST)
        .then(readJson, () => ({}));
      const pictures = picturesOf(meta).filter((name) => /^\w+\.webp$/.test(name));
      names.push(unit, ...pictures.map((name) => unit.replace(SOG_MANIFEST, name)));
    }
    return names;
  },
};

/** Shares a level's leaves, in order, among files. */
function unitsOf(counts: readonly number[]): { members: number[]; count: number }[] {
  const units: ReturnType<typeof unitsOf> = [];
  counts.forEach((count, leaf) => {
    if (count === 0) return;
    if (units.length === 0 || units.at(-1)!.count + count > MOST_IN_FILE)
      units.push({ members: [], count: 0 });
    units.at(-1)!.members.push(leaf);
    units.at(-1)!.count += count;
  });
  return units;
}

/** The rows of some leaves, with neighbours side by side. The leaves' bounds come to hold them. */
async function* leafRows(
  shelves: Shelves,
  members: readonly number[],
  leaves: readonly Leaf[],
  degree: ShDegree,
  [buffer, sorted]: readonly Float32Array[],
): AsyncGenerator<Float32Array> {
  const { stride } = packedLayout(degree);
  for (const leaf of members) {
    for await (const rows of shelves.read(leaf, buffer)) {
      enclose(leaves[leaf].bound, rows, degree);
      yield gatherRows(rows, stride, new KdTree(rows, stride).order, sorted);
    }
  }
}

/**
 * Writes a grid's cells and levels as streamed SOG: `lod-meta.json`, and the folders that it lists.
 * There is a folder of SOG for each run of about 262,000 splats of a level, and one for any
 * environment. The leaves of the manifest's tree of boxes follow the grid's cells, and are cut
 * further, along any axis, where they would hold over about 32,000 splats.
 */
export async function writeStreamedSog(
  engine: Engine,
  grid: SplatGrid,
  to: SceneOutput,
  options: SogOptions = {},
): Promise<WrittenScene> {
  checkGrid(grid);
  checkSogOptions(options);
  const { encodeSog, sogTags } = await import('./encode.ts');
  const { sh = true, palette, seed, signal } = options;
  const degree = sh ? grid.shDegree : 0;
  const { stride } = packedLayout(degree);
  const [sorting, pass] = (['sort', 'write'] as const).map(
    (phase) => new Pass(engine, phase, filesIn(grid), options),
  );
  const regions = regionsOf(grid);
  const leaves = regions.sizes.map(emptyLeaf);
  const buffers = [0, 1].map(() => new Float32Array(stride * SORTED_AT_ONCE));

  return writeFiles(to, filesIn(grid), { kind: STREAMED, signal }, async (files) => {
    const countMove = moveCounter(files.losses, grid.surveys[0].sample);
    const common = { pass, degree, palette, seed, clamped: files.losses.clamped, countMove };
    async function addUnit(folder: string, parts: Map<string, Uint8Array>): Promise<string> {
      for (const [name, bytes] of parts) await files.add(`${folder}/${name}`, bytes);
      return `${folder}/${SOG_MANIFEST}`;
    }
    const filenames: string[] = [];
    for (const { file, lod } of grid.layers) {
      const shelves = await shelve(sorting, grid.surveys[lod], degree, leaves.length, (rows, at) =>
        regionOf(regions, rows, at),
      );
      try {
        const counts = leaves.map((_, leaf) => shelves.size(leaf) / (4 * stride));
        for (const [index, { members, count }] of unitsOf(counts).entries()) {
          let offset = 0;
          for (const leaf of members) {
            leaves[leaf].lods[lod] = { file: filenames.length, offset, count: counts[leaf] };
            offset += counts[leaf];
          }
          const rows = leafRows(shelves, members, leaves, degree, buffers);
          filenames.push(
            await addUnit(`${lod}_${index}`, await encodeSog({ ...common, file, count }, rows)),
          );
        }
      } finally {
        shelves.close();
      }
    }

    let environment: string | undefined;
    if (grid.environment?.count) {
      const survey = grid.surveys.at(-1)!;
      const job = { ...common, file: survey.file, count: survey.kept };
      environment = await addUnit(
        ENVIRONMENT,
        await encodeSog(job, sortedRows(sorting, survey, degree)),
      );
    }
    files.noteOffset(grid, 'among its extras');
    const counts = grid.lods.map(({ count }) => count);
    const manifest = {
      version: 1,
      asset: { generator: 'isobit' },
      count: counts.reduce((a, b) => a + b),
      counts,
      lodLevels: counts.length,
      ...sogTags(grid),
      environment,
      filenames,
      tree: treeOf(regions.root, leaves),
    };
    await files.add(MANIFEST, textBytes(JSON.stringify(manifest)));
  });
}
