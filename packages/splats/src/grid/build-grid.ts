import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { withOneOffset } from '../edit/place.ts';
import {
  fileError,
  filesOf,
  tagsOf,
  warningsOf,
  type SplatTags,
  type RowLayout,
  type ShDegree,
  type SplatFile,
  type SplatScene,
} from '../files/splat-file.ts';
import { generateLevels } from '../levels/generate.ts';
import { CellCounts, cellFinder, type Cell } from './cell-counts.ts';
import { latticeOver, ONE_CELL } from './lattice.ts';
import { locateOrRecall, type Layer } from './layer.ts';
import { checkWhole, Pass, type PassOptions } from './passes.ts';
import { stanceWarningOf } from './stance.ts';
import { mergeRanges, surveyFile, type SplatRanges, type Survey } from './survey.ts';

export interface GridOptions extends PassOptions {
  /** A cell's size along x and y. The default is 30. */
  readonly cellSize?: number | readonly [number, number];
  /**
   * For a scene with one level of detail: how many to have in all. Each has half the splats of the
   * one before, rounded up. Merging goes in blocks of up to 65,536 splats while the rest wait in
   * the temporary folder, which needs about twice the scene's size as PLY.
   */
  readonly lodCount?: number;
  /** Picks the sample by which a large scene is divided into blocks for merging. The default is 0. */
  readonly seed?: number;
}

export interface GridLevel {
  /** The splats in its cells. */
  readonly count: number;
  /** The splats of its file that were left out for a NaN or an infinity. */
  readonly dropped: number;
}

/** Its positions are from its `offset`, if it has one. */
export interface SplatGrid extends SplatTags {
  readonly scene: SplatScene;
  /** Larger than was asked for, if the scene is over 65,535 cells across. */
  readonly cellSize: readonly [number, number];
  /** The occupied cells, by x and then by y. Cell 0, 0 starts at `ranges.position.min`. */
  readonly cells: readonly Cell[];
  readonly lods: readonly GridLevel[];
  /** The highest of any level. */
  readonly shDegree: ShDegree;
  /** Over all levels, without the environment. */
  readonly ranges: SplatRanges;
  readonly environment?: GridLevel & { readonly ranges: SplatRanges };
  /** What a user should be told about the files and the grid. */
  readonly warnings: readonly string[];
  /** @internal The one among `warnings` that says that z is not up. */
  readonly stanceWarning?: string;
  /** @internal */
  readonly layers: readonly Layer[];
  /** @internal Of each level, and then of any environment. */
  readonly surveys: readonly Survey[];
}

export const MOST_LODS = 32;
const DEFAULT_CELL_SIZE = 30;
const MOST_SPLATS = 0xffffffff;
/** Up to this many splats have their places remembered, which saves reading them a third time. */
const REMEMBERED_SPLATS = 1 << 21;

function checkCellSize(size: GridOptions['cellSize'] = DEFAULT_CELL_SIZE): [number, number] {
  const pair = Array.isArray(size) ? size : [size, size];
  if (pair.length === 2 && pair.every((side) => Number.isFinite(side) && side > 0))
    return [pair[0], pair[1]];
  throw new InputError(`cellSize must be one or two positive numbers, not ${size}`);
}

function checkScene(scene: SplatScene): void {
  if (!Array.isArray(scene?.lods)) throw new InputError('expected a scene, as openScene() gives');
  checkWhole('the number of levels of detail', scene.lods.length, 1, MOST_LODS);
  for (const { name, count } of filesOf(scene)) {
    if (count > MOST_SPLATS)
      throw new InputError(`${name}: ${count} splats are over the limit of ${MOST_SPLATS}`);
  }
}

const levelOf = ({ file, kept }: Survey): GridLevel => ({
  count: kept,
  dropped: file.count - kept,
});

export function checkKept({ file, kept }: Survey): void {
  const why = `each of its ${file.count} splats has a NaN or an infinity`;
  if (kept === 0) throw fileError(file, file.count === 0 ? 'it has no splats' : why);
}

/**
 * Finds the bounds and ranges of a scene, and how many splats each of its cells holds. The grid
 * suits any engine. A splat's cell is `floor((x - min.x) / cellSize[0])` and likewise for y, in
 * f64, where `min` is the least centre over all levels.
 *
 * - A splat with a NaN, or with an infinite position, size, rotation, colour or harmonic, is
 *   dropped and counted. A log scale over 88.72 is an infinite size. Normals and extra properties
 *   are not looked at. With no splat to keep in level 0, it is an `InputError`.
 * - An infinite opacity logit or a log scale of minus infinity is kept: alpha is 0 or 1, and the
 *   size is 0. A zero or subnormal quaternion becomes the identity.
 * - A constant attribute has a range of one value and codes of 0, which decode exactly.
 * - If outliers make the scene over 65,535 cells across, all splats are kept, and the cell size
 *   along that axis doubles until it fits, with a warning.
 * - Levels with fewer harmonics than others are padded with zeros.
 */
export async function buildGrid(
  engine: Engine,
  given: SplatScene,
  options: GridOptions = {},
): Promise<SplatGrid> {
  const { lodCount = 1, seed = 0 } = options;
  const wanted = checkCellSize(options.cellSize);
  checkScene(given);
  checkWhole('lodCount', lodCount, 1, MOST_LODS);
  checkWhole('seed', seed, 0, 0xffffffff);
  const scene = withOneOffset(given);

  const surveys: Survey[] = [];
  let room = REMEMBERED_SPLATS;
  async function surveyLevels(pass: Pass, files: readonly SplatFile[]): Promise<void> {
    for (const file of files) {
      const remember = file.count <= room;
      if (remember) room -= file.count;
      surveys.push(await surveyFile(pass, file, { remember, seed }));
      checkKept(surveys[0]);
    }
  }
  const surveying = new Pass(engine, 'survey', filesOf(scene), options);
  await surveyLevels(surveying, scene.lods);
  const background = scene.environment && (await surveyFile(surveying, scene.environment));
  if (scene.lods.length === 1 && lodCount > 1) {
    const generated = await generateLevels(engine, surveys[0], lodCount - 1, options);
    await surveyLevels(new Pass(engine, 'survey', generated, options), generated);
  }
  const ranges = await mergeRanges(surveying, surveys);

  const lattice = latticeOver(ranges.position, wanted);
  const levels = surveys.map(({ file }) => file);
  const counting = new Pass(engine, 'count', levels, options);
  const counts = new CellCounts(lattice, surveys.length);
  const layers: Layer[] = [];
  for (const [lod, { file, places }] of surveys.entries()) {
    const numbers = places && (await counts.addPlaces(counting, places, lod));
    layers.push({ file, lattice, lod, numbers });
    if (!numbers) await counts.addLayer(counting, layers[lod]);
  }

  const stanceWarning = stanceWarningOf(surveys[0].sample, lattice.cellSize);
  return {
    scene,
    ...tagsOf(scene.lods[0]),
    cellSize: lattice.cellSize,
    cells: counts.cells(),
    lods: surveys.map(levelOf),
    shDegree: Math.max(...scene.lods.map(({ shDegree }) => shDegree)) as ShDegree,
    ranges,
    environment: background && {
      ...levelOf(background),
      ranges: await mergeRanges(surveying, [background]),
    },
    warnings: warningsFor(scene, options, wanted, lattice.cellSize).concat(stanceWarning ?? []),
    stanceWarning,
    layers,
    surveys: [...surveys, background ?? []].flat().map((each) => ({ ...each, places: undefined })),
  };
}

/** The files that writing a grid reads. */
export const filesIn = ({ surveys }: SplatGrid): SplatFile[] => surveys.map(({ file }) => file);

function warningsFor(
  scene: SplatScene,
  { lodCount }: GridOptions,
  wanted: readonly number[],
  used: readonly number[],
): string[] {
  const warnings = [...(scene.warnings ?? []), ...filesOf(scene).flatMap(warningsOf)];
  if (lodCount !== undefined && scene.lods.length > 1)
    warnings.push(
      `the scene has ${scene.lods.length} levels of detail of its own, so none are generated`,
    );
  if (used.some((size, axis) => size !== wanted[axis])) {
    warnings.push(
      `cells are enlarged to ${used.join(' by ')}, since the scene would be over 65535 cells across; ` +
        'it may have far outliers',
    );
  }
  return warnings;
}

export function checkGrid(grid: SplatGrid): void {
  if (!Array.isArray(grid?.layers)) throw new InputError('expected a grid, as buildGrid() gives');
}

/** A file as a layer whose one cell holds all its splats that are kept. */
export const wholeLayer = (file: SplatFile): Layer => ({ file, lattice: ONE_CELL, lod: 0 });

export interface CellChunk {
  /** Yours to keep. */
  readonly rows: Float32Array;
  readonly layout: RowLayout;
  readonly shDegree: ShDegree;
  /** For each row, its index in `grid.cells`, or `NO_CELL` if it is dropped. */
  readonly cells: Uint32Array;
}

/**
 * Reads one level's file again, in order, and tells which cell each splat is in. This is for
 * renderers that want cells and no file.
 */
export async function* readCells(
  engine: Engine,
  grid: SplatGrid,
  { lod = 0, ...options }: PassOptions & { readonly lod?: number } = {},
): AsyncGenerator<CellChunk> {
  checkGrid(grid);
  checkWhole('lod', lod, 0, grid.lods.length - 1);
  const layer = grid.layers[lod];
  const { layout, shDegree } = layer.file;
  const indexOf = cellFinder(layer.lattice, grid.cells);
  yield* new Pass(engine, 'write', [layer.file], options).over(
    layer.file,
    async (chunk, reused) => {
      const rows = reused.slice();
      const numbers = await locateOrRecall(engine, layer, chunk);
      return { rows, layout, shDegree, cells: numbers.map(indexOf) };
    },
  );
}
