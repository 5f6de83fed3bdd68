import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { viewOf } from '../files/bytes.ts';
import { ORIGIN, type SplatFile, type Triple } from '../files/splat-file.ts';
import { checkGrid, filesIn, wholeLayer, type SplatGrid } from '../grid/build-grid.ts';
import { Pass } from '../grid/passes.ts';
import type { Range, SplatRanges } from '../grid/survey.ts';
import type { SceneOutput } from '../output/drafts.ts';
import {
  jsonBytes,
  writeFiles,
  type SceneFiles,
  type WriteOptions,
  type WrittenScene,
} from '../output/scene-files.ts';
import { spreadLayer, wholeCell, type Stream } from '../output/spread.ts';
import { lccEncoder, RECORD_WORDS, SH_WORDS } from './encode.ts';
import { withoutGiants } from './giants.ts';
import { DATA, ENVIRONMENT, HARMONICS, INDEX, LCC_SCENE, MANIFEST, VIEWER } from './scene-kind.ts';
import { countSpecks } from './specks.ts';
import { LCC_NOTICE } from './terms.ts';

export interface LccOptions extends WriteOptions {
  /** What viewers call the scene. */
  readonly name?: string;
}

export interface WrittenLcc extends WrittenScene {
  /** The grid as it was written, which differs if huge splats went to the environment. */
  readonly grid: SplatGrid;
}

/** The ranges that codes are spread over. */
interface Quantisation {
  readonly scale: Range;
  readonly sh: Range | undefined;
}

const RECORD_BYTES = 4 * RECORD_WORDS;
const MOST_CELL_SPLATS = Math.floor(0xffffffff / RECORD_BYTES);
const ZEROS: Range = { min: [0, 0, 0], max: [0, 0, 0] };
const UNIT: Range = { min: [0, 0, 0], max: [1, 1, 1] };

const VIEWER_SETTINGS = {
  spawnPoint: { position: [0, 0, 0], rotation: [0.7071068, 0, 0, 0.7071068] },
  transform: { position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] },
};

/** Lower degrees are padded with zeros, which the range must then hold. */
function quantisationOf(
  { scale, sh }: SplatRanges,
  files: readonly SplatFile[],
  hasSh: boolean,
): Quantisation {
  if (!hasSh) return { scale, sh: undefined };
  if (files.every(({ shDegree }) => shDegree === 3)) return { scale, sh };
  const withZero = ([r, g, b]: Triple, pick: typeof Math.min): Triple => [
    pick(r, 0),
    pick(g, 0),
    pick(b, 0),
  ];
  return { scale, sh: { min: withZero(sh.min, Math.min), max: withZero(sh.max, Math.max) } };
}

/** The index, and the offset in the data of each cell's levels. */
function layOut({ cells, lods }: SplatGrid): {
  index: Uint8Array;
  offsets: Float64Array;
  size: number;
} {
  const index = new Uint8Array(cells.length * (4 + 16 * lods.length));
  const view = viewOf(index);
  const offsets = new Float64Array(cells.length * lods.length);
  let [at, size] = [0, 0];
  cells.forEach(({ x, y, counts }, cell) => {
    view.setUint16(at, x, true);
    view.setUint16(at + 2, y, true);
    at += 4;
    counts.forEach((count, lod) => {
      if (count > MOST_CELL_SPLATS)
        throw new InputError(
          `a cell has ${count} splats, and LCC allows ${MOST_CELL_SPLATS}; use smaller cells`,
        );
      offsets[cell * lods.length + lod] = size;
      view.setUint32(at, count, true);
      view.setBigUint64(at + 4, BigInt(count > 0 ? size : 0), true);
      view.setUint32(at + 12, count * RECORD_BYTES, true);
      at += 16;
      size += count * RECORD_BYTES;
    });
  });
  return { index, offsets, size };
}

function manifestOf(
  { lods, cellSize, ranges, environment, offset = ORIGIN, epsg = 0, model }: SplatGrid,
  name: string,
  own: Quantisation,
  background: Quantisation = own,
): object {
  const splats = lods.map(({ count }) => count);
  const attributes = {
    position: (environment?.count ? environment.ranges : ranges).position,
    normal: ZEROS,
    color: UNIT,
    shcoef: own.sh ?? UNIT,
    opacity: { min: [ranges.opacity.min], max: [ranges.opacity.max] },
    scale: own.scale,
    envnormal: ZEROS,
    envshcoef: background.sh ?? UNIT,
    envscale: background.scale,
  };
  return {
    name,
    description: `${LCC_NOTICE.attribution}: ${LCC_NOTICE.link}. ${LCC_NOTICE.terms}`,
    source: 'ply',
    dataType: 'None',
    totalSplats: splats.reduce((a, b) => a + b),
    totalLevel: lods.length,
    cellLengthX: cellSize[0],
    cellLengthY: cellSize[1],
    indexDataSize: 4 + 16 * lods.length,
    offset,
    epsg,
    shift: [0, 0, 0],
    scale: [1, 1, 1],
    splats,
    boundingBox: ranges.position,
    encoding: 'COMPRESS',
    fileType: own.sh ? 'Quality' : 'Portable',
    attributes: Object.entries(attributes).map(([key, range]) => ({ name: key, ...range })),
    model,
  };
}

async function addScene(
  engine: Engine,
  grid: SplatGrid,
  files: SceneFiles,
  options: LccOptions,
): Promise<void> {
  const { sh = true, name = 'Gaussian splats' } = options;
  const { scene, cells, lods, environment } = grid;
  const hasSh = sh && grid.shDegree > 0;
  const parts = hasSh ? [RECORD_WORDS, SH_WORDS] : [RECORD_WORDS];
  const own = quantisationOf(grid.ranges, scene.lods, hasSh);
  const { index, offsets, size } = layOut(grid);
  // A record of harmonics is twice as long as the other, so its offsets double.
  const streams = parts.map((words, k): Stream => ({
    parts: [words],
    start: (cell, lod) => [[DATA, HARMONICS][k], (k + 1) * offsets[cell * lods.length + lod]],
  }));
  const pass = new Pass(engine, 'write', filesIn(grid), options);

  await files.add(INDEX, index);
  await files.add(DATA, undefined, size);
  if (hasSh) await files.add(HARMONICS, undefined, 2 * size);
  for (const layer of grid.layers) {
    const encode = lccEncoder(engine, layer.file.shDegree, own.scale, own.sh);
    await spreadLayer(pass, files.draft, layer, cells, { streams, encode });
  }
  files.losses.clamped.colour += grid.surveys[0].vivid;
  files.losses.clamped.size += await countSpecks(grid.surveys[0], own.scale, options.signal);

  let background: Quantisation | undefined;
  if (environment?.count) {
    const { file, vivid } = grid.surveys.at(-1)!;
    background = quantisationOf(environment.ranges, [file], hasSh);
    await files.add(ENVIRONMENT, undefined, environment.count * RECORD_BYTES * (hasSh ? 3 : 1));
    await spreadLayer(pass, files.draft, wholeLayer(file), wholeCell(environment.count), {
      streams: [{ parts, start: () => [ENVIRONMENT, 0] }],
      encode: lccEncoder(engine, file.shDegree, background.scale, background.sh),
    });
    files.losses.clamped.colour += vivid;
    if (sh && !hasSh && file.shDegree > 0)
      files.losses.note("the environment's harmonics are left out, since the scene has none");
  }
  if (grid.model)
    files.losses.note(
      `LCC has no tag for ${grid.model} splats: the manifest's "model" is isobit's own`,
    );

  await files.add(VIEWER, jsonBytes(VIEWER_SETTINGS));
  const manifest = manifestOf(grid, String(name), own, background);
  const guid = (await files.seal(jsonBytes(manifest))).slice(0, 32);
  await files.add(MANIFEST, jsonBytes({ version: '5.0', guid, ...manifest }));
}

/**
 * Writes a grid as an LCC scene. The format has terms of its own: see `LCC_NOTICE`. The files are
 * `meta.lcc`, `index.bin`, `data.bin` and `attrs.lcp`, with `shcoef.bin` if a level has harmonics
 * and `environment.bin` if there is a background.
 *
 * - Positions are exact, and rotations are kept to a quarter of a degree.
 * - Colour and alpha are kept to half of 1/255, and colours are clamped to between 0 and 1.
 * - Sizes are kept to half of 1/65,535 of the scene's range of linear sizes. Splats over 4,096
 *   times the median size go to the environment, which has a range of its own. Those whose longest
 *   axis is out by over half count as `clamped`.
 * - Harmonics are kept to half of 1/2,047 of the channel's range, or of 1/1,023 for green. The
 *   background has them only if the scene does.
 */
export async function writeLcc(
  engine: Engine,
  grid: SplatGrid,
  to: SceneOutput,
  options: LccOptions = {},
): Promise<WrittenLcc> {
  checkGrid(grid);
  let fitted = grid;
  const manner = { kind: LCC_SCENE, signal: options.signal };
  const written = await writeFiles(to, filesIn(grid), manner, async (files) => {
    fitted = await withoutGiants(engine, grid, files.losses, options);
    await addScene(engine, fitted, files, options);
  });
  return { ...written, grid: fitted };
}
