/** The files of `isobit splats`. */
import { cellMap } from '@isobit/io/splats/cell-map';
import { GRID_WRITERS, placeScene, type GridFormat } from '@isobit/io/splats/formats';
import { buildGrid, formatOfName, writeSplats } from '@isobit/splats';
import { LCC_NOTICE } from '@isobit/splats/lcc';
import { withEngine, type Progress, type Request } from '../worker/job.ts';
import { saved, zipped, type Saved } from '../worker/saved.ts';
import type { SPLAT_FILES, SplatsSettings } from './fields.ts';
import { reporter, sceneOf } from './scene.ts';

/** `cellSize` is that of the cells on show. */
export function saveSplats(
  request: Request<SplatsSettings>,
  cellSize: readonly [number, number],
  name: keyof typeof SPLAT_FILES,
  progress: Progress,
): Promise<Saved> {
  const {
    backend,
    settings: { up, sh, lodCount },
  } = request;
  const options = { sh, onProgress: reporter(progress) };
  const files = new Map<string, Uint8Array>();
  return saved(name, (note) =>
    withEngine({ backend }, async (engine) => {
      const given = await sceneOf(request, () => {});
      const oneFile = formatOfName(name);
      if (oneFile) {
        const { lods, environment } = await placeScene(given, { up }, oneFile);
        if (environment?.count) note('One file holds one level, so the background is left out.');
        const { warnings } = await writeSplats(engine, lods[0], files, name, options);
        warnings.forEach((text) => note(text));
        return files.get(name)!;
      }
      const format = (/-(\w+)/.exec(name)?.[1] ?? 'ply') as GridFormat;
      const scene = await placeScene(given, { up }, format);
      const grid = await buildGrid(engine, scene, { ...options, cellSize, lodCount });
      if (name === 'cells.png') return cellMap(grid);
      const { warnings } = await GRID_WRITERS[format](engine, grid, files, options);
      warnings.forEach((text) => note(text));
      if (format === 'lcc')
        note(`${LCC_NOTICE.attribution}: ${LCC_NOTICE.link}\n${LCC_NOTICE.terms}`);
      return zipped(files);
    }),
  );
}
