import { joined } from '../edit/rewrite.ts';
import type { ByteSource, Folder } from '../platform/types.ts';
import { listIn, type Json } from './json.ts';
import { openPly } from './ply.ts';
import { fileError, packedLayout, tagsOf, type SplatFile, type SplatScene } from './splat-file.ts';

export const TILES_FORMAT = 'isobit-splat-tiles';

/** A level that has no splats. */
export const emptyFile = (name: string): SplatFile => ({
  name,
  count: 0,
  shDegree: 0,
  layout: packedLayout(0),
  chunks: () => [],
});

/** Each level has its splats in the order of the cells. */
export async function openTiles(
  source: ByteSource,
  index: Json,
  folder: Folder,
  signal?: AbortSignal,
): Promise<SplatScene> {
  if (![1, 2].includes(index.version))
    throw fileError(source, `expected a tile index of version 1 or 2, found ${index.version}`);
  async function open(names: readonly unknown[], count: unknown): Promise<SplatFile> {
    const tiles = [];
    for (const name of names) {
      signal?.throwIfAborted();
      tiles.push(await openPly(await folder.open(String(name))));
    }
    const file = tiles.length > 0 ? joined(tiles) : emptyFile(source.name);
    if (file.count !== count)
      throw fileError(source, `it lists ${count} splats, and their tiles have ${file.count}`);
    return { ...file, name: source.name, ...tagsOf(index) };
  }
  const lods = [];
  for (const [lod, count] of listIn(index.splats).entries()) {
    const names = listIn(index.cells).map((cell) => cell?.files?.[lod]);
    lods.push(await open(names.filter(Boolean), count));
  }
  if (lods.length === 0) throw fileError(source, 'expected a count for each level in "splats"');
  const { environment } = index;
  return { lods, environment: environment && (await open([environment.file], environment.count)) };
}
