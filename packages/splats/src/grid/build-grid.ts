import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import {
  fileError,
  type RowLayout,
  type ShDegree,
  type SplatFile,
  type SplatScene,
} from '../files/splat-file.ts';
import { CellCounts, cellFinder, type Cell } from './cell-counts.ts';
import { latticeOver, ONE_CELL } from './lattice.ts';
import { locateOrRecall, type Layer } from './layer.ts';
import { checkWhole, Pass, type PassOptions } from './passes.ts';
import { halvingThresholds } from './sampling.ts';
import { mergeRanges, surveyFile, type SplatRanges, type Survey } from './survey.ts';

export interface GridOptions extends PassOptions {
  /** A cell's size along x and y. The default is 30. */
  readonly cellSize?: number | readonly [number, number];
  /** For a scene with one level of detail: how many to have in all. Each halves the one before. */
  readonly lodCount?: number;
  /** Picks the splats of generated levels. The default is 0. */
  readonly seed?: number;
}

export interface GridLevel {
  /** The splats in its cells. */
  readonly count: number;
  /** The splats of its file that were left out for a NaN or an infinity. */
  readonly dropped: number;
}

export interface SplatGrid {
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
  /** @internal */
  readonly layers: readonly Layer[];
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

export const filesOf = ({ lods, environment }: SplatScene): SplatFile[] =>
  environment ? [...lods, environment] : [...lods];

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

/** Finds the bounds and ranges of a scene, and how many splats each of its cells holds. */
export async function buildGrid(
  engine: Engine,
  scene: SplatScene,
  options: GridOptions = {},
): Promise<SplatGrid> {
  const { lodCount = 1, seed = 0 } = options;
  const wanted = checkCellSize(options.cellSize);
  checkScene(scene);
  checkWhole('lodCount', lodCount, 1, MOST_LODS);
  checkWhole('seed', seed, 0, 0xffffffff);
  const generated = scene.lods.length === 1 ? lodCount - 1 : 0;

  const surveying = new Pass(engine, 'survey', filesOf(scene), options);
  const surveys: Survey[] = [];
  let room = generated > 0 ? 0 : REMEMBERED_SPLATS;
  for (const file of scene.lods) {
    const remember = file.count <= room;
    if (remember) room -= file.count;
    surveys.push(
      await surveyFile(surveying, file, { remember, seed: generated > 0 ? seed : undefined }),
    );
    if (surveys[0].kept > 0) continue;
    const why = `each of its ${file.count} splats has a NaN or an infinity`;
    throw fileError(file, file.count === 0 ? 'it has no splats' : why);
  }
  const background = scene.environment && (await surveyFile(surveying, scene.environment));
  const ranges = await mergeRanges(engine, surveys);

  const lattice = latticeOver(ranges.position, wanted);
  const counting = new Pass(engine, 'count', scene.lods, options);
  const counts = new CellCounts(lattice, surveys.length + generated);
  const layers: Layer[] = [];
  for (const [firstLod, { file, kept, places, priorities }] of surveys.entries()) {
    const sampling = priorities && {
      seed,
      thresholds: halvingThresholds(priorities, kept, generated),
    };
    const numbers = places && (await counts.addPlaces(counting, places, firstLod));
    layers.push({ file, lattice, firstLod, sampling, numbers });
    if (!numbers) await counts.addLayer(counting, layers[firstLod]);
  }
  const cells = counts.cells();
  const sampled = Array.from({ length: generated }, (_, k) => ({
    count: cells.reduce((total, cell) => total + cell.counts[1 + k], 0),
    dropped: 0,
  }));

  return {
    scene,
    cellSize: lattice.cellSize,
    cells,
    lods: [...surveys.map(levelOf), ...sampled],
    shDegree: Math.max(...scene.lods.map(({ shDegree }) => shDegree)) as ShDegree,
    ranges,
    environment: background && {
      ...levelOf(background),
      ranges: await mergeRanges(engine, [background]),
    },
    warnings: warningsFor(scene, options, wanted, lattice.cellSize),
    layers,
  };
}

function warningsFor(
  scene: SplatScene,
  { lodCount }: GridOptions,
  wanted: readonly number[],
  used: readonly number[],
): string[] {
  const warnings = [
    ...(scene.warnings ?? []),
    ...filesOf(scene).flatMap(({ name, warnings = [] }) =>
      warnings.map((text) => `${name}: ${text}`),
    ),
  ];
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
export const wholeLayer = (file: SplatFile): Layer => ({ file, lattice: ONE_CELL, firstLod: 0 });

export interface CellChunk {
  /** Yours to keep. */
  readonly rows: Float32Array;
  readonly layout: RowLayout;
  readonly shDegree: ShDegree;
  /** For each row, its index in `grid.cells`, or `NO_CELL` if it is dropped or not in this level. */
  readonly cells: Uint32Array;
}

/** Reads one level's file again, in order, and tells which cell each splat is in. */
export async function* readCells(
  engine: Engine,
  grid: SplatGrid,
  { lod = 0, ...options }: PassOptions & { readonly lod?: number } = {},
): AsyncGenerator<CellChunk> {
  checkGrid(grid);
  checkWhole('lod', lod, 0, grid.lods.length - 1);
  const layer = grid.layers.findLast(({ firstLod }) => firstLod <= lod)!;
  const { layout, shDegree } = layer.file;
  const indexOf = cellFinder(layer.lattice, grid.cells);
  yield* new Pass(engine, 'write', [layer.file], options).over(
    layer.file,
    async (chunk, reused) => {
      const rows = reused.slice();
      const levels = await locateOrRecall(engine, layer, chunk);
      return { rows, layout, shDegree, cells: levels[lod - layer.firstLod].map(indexOf) };
    },
  );
}
