import { joined } from '../edit/rewrite.ts';
import { folderOfFile } from '../files/folders.ts';
import { listIn, readJson, type Json } from '../files/json.ts';
import {
  fileError,
  tagsOf,
  warningsOf,
  type SplatFile,
  type SplatScene,
} from '../files/splat-file.ts';
import { emptyFile } from '../files/tile-index.ts';
import { MOST_LODS } from '../grid/build-grid.ts';
import type { ByteSource, Folder } from '../platform/types.ts';
import { openBundle } from './open-bundle.ts';
import { openSog } from './open-sog.ts';

/** For each level, how many splats the tree takes from each file. */
function countsIn(
  source: ByteSource,
  { version = 1, lodLevels, tree }: Json,
): Map<number, number>[] {
  if (version !== 1 || !Number.isInteger(lodLevels) || lodLevels < 1 || lodLevels > MOST_LODS)
    throw fileError(source, `expected streamed SOG of version 1, with 1 to ${MOST_LODS} levels`);
  const levels = Array.from({ length: lodLevels }, () => new Map<number, number>());
  const nodes = [tree];
  for (const node of nodes) {
    for (const child of listIn(node?.children)) nodes.push(child);
    for (const [lod, part] of Object.entries<Json>(node?.lods ?? {})) {
      const counts = levels[Number(lod)];
      if (!counts) throw fileError(source, `its tree has a level ${lod}, of ${lodLevels} in all`);
      counts.set(part?.file, (counts.get(part?.file) ?? 0) + part?.count);
    }
  }
  return levels;
}

/** `lod-meta.json`: a tree whose leaves have, for each level, a run of splats in some SOG file. */
export async function openStreamed(
  source: ByteSource,
  meta: Json,
  folder: Folder,
): Promise<SplatScene> {
  const tags = tagsOf({ ...meta.extras, model: meta.model });
  async function openUnit(name: unknown): Promise<SplatFile> {
    if (typeof name !== 'string')
      throw fileError(source, 'its tree has a file that it does not list');
    const unit = await folder.open(name);
    const file = name.endsWith('.sog')
      ? await openBundle(unit)
      : await openSog(unit, await readJson(unit), folderOfFile(folder, name));
    return { ...file, ...tags };
  }
  async function openLevel(counts: Map<number, number>): Promise<SplatFile> {
    const units: SplatFile[] = [];
    for (const [index, count] of [...counts].sort(([a], [b]) => a - b)) {
      const unit = await openUnit(meta.filenames?.[index]);
      if (unit.count !== count)
        throw fileError(
          source,
          `it lists ${count} splats in ${unit.name}, which has ${unit.count}`,
        );
      units.push(unit);
    }
    const level = units.length > 0 ? joined(units) : emptyFile(source.name);
    const warnings: string[] = [];
    async function* chunks(size: number): AsyncGenerator<Float32Array> {
      yield* level.chunks(size);
      warnings.splice(0, Infinity, ...units.flatMap(warningsOf));
    }
    return { ...level, name: source.name, warnings, chunks };
  }
  const lods = [];
  for (const counts of countsIn(source, meta)) lods.push(await openLevel(counts));
  return { lods, environment: meta.environment ? await openUnit(meta.environment) : undefined };
}
