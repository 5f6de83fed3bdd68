import type { Engine } from '@isobit/engine';
import type { Json } from '../files/json.ts';
import { tagsOf } from '../files/splat-file.ts';
import { TILES_FORMAT } from '../files/tile-index.ts';
import { checkGrid, filesIn, type SplatGrid } from '../grid/build-grid.ts';
import { Pass } from '../grid/passes.ts';
import type { SceneOutput } from './drafts.ts';
import type { SceneKind } from './ownership.ts';
import { addPly, addWholePly, plyEncoding } from './ply.ts';
import { jsonBytes, writeFiles, type WriteOptions, type WrittenScene } from './scene-files.ts';
import { spreadLayer, type Stream } from './spread.ts';

const INDEX = 'index.json';
const ENVIRONMENT = 'tile-environment.ply';

const TILES: SceneKind = {
  manifest: INDEX,
  listed({ format, cells, environment }) {
    if (format !== TILES_FORMAT) return undefined;
    const names = [...cells.flatMap((cell: Json) => cell.files), environment?.file];
    return names.filter((name) => /^tile-(environment|\d+-\d+-lod\d+)\.ply$/.test(name));
  },
};

/** Writes each cell of each level as a 3DGS PLY file, with nothing quantised, and `index.json`. */
export async function writeTiles(
  engine: Engine,
  grid: SplatGrid,
  to: SceneOutput,
  options: WriteOptions = {},
): Promise<WrittenScene> {
  checkGrid(grid);
  const { sh = true, signal } = options;
  const { cells, environment } = grid;
  const shDegree = sh ? grid.shDegree : 0;
  const tiles = cells.map(({ x, y, counts }) =>
    counts.map((count, lod) => (count > 0 ? `tile-${x}-${y}-lod${lod}.ply` : null)),
  );
  const pass = new Pass(engine, 'write', filesIn(grid), options);

  return writeFiles(to, filesIn(grid), { kind: TILES, signal }, async (files) => {
    const starts = new Map<string, number>();
    for (const [cell, names] of tiles.entries()) {
      for (const [lod, name] of names.entries())
        if (name)
          starts.set(...(await addPly(files, name, cells[cell].counts[lod], shDegree, grid)));
    }
    const start: Stream['start'] = (cell, lod) => [
      tiles[cell][lod]!,
      starts.get(tiles[cell][lod]!)!,
    ];
    for (const layer of grid.layers)
      await spreadLayer(
        pass,
        files.draft,
        layer,
        cells,
        plyEncoding(engine, layer.file, shDegree, start),
      );
    const background = environment && grid.surveys.at(-1);
    if (background)
      await addWholePly(pass, files, ENVIRONMENT, background, sh ? background.file.shDegree : 0);

    const index = {
      format: TILES_FORMAT,
      // A reader of version 1 would put a scene that has an offset in the wrong place.
      version: grid.offset ? 2 : 1,
      ...tagsOf(grid),
      bounds: grid.ranges.position,
      cellSize: grid.cellSize,
      shDegree,
      splats: grid.lods.map(({ count }) => count),
      environment: environment && { count: environment.count, file: ENVIRONMENT },
      cells: cells.map((cell, k) => ({ ...cell, files: tiles[k] })),
    };
    const id = (await files.seal(jsonBytes(index))).slice(0, 32);
    await files.add(INDEX, jsonBytes({ id, ...index }));
  });
}
