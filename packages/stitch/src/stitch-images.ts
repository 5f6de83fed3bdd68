import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { planeCountOf } from './files/samples.ts';
import { arrangeGrid, cornersOf } from './layout/arrange-grid.ts';
import { arrangeAround, orientStage, stageCorners, tilesAt } from './layout/arrange-positions.ts';
import { findLayout, type Solution } from './layout/find-layout.ts';
import { layoutsFor, type ScanPattern } from './layout/scan-patterns.ts';
import { numberingOf, severalSeries, type Numbering } from './layout/numbering.ts';
import { checkOptions, MOST_TILES, type StitchOptions } from './layout/options.ts';
import { agreesWith, checkSizes } from './layout/verify.ts';
import { least } from './lists.ts';
import { listOf, quote } from './names.ts';
import { cellsAt } from './place/arrangement.ts';
import type { Bench } from './register/bench.ts';
import { DIRECTIONS, stepOf } from './register/links.ts';
import { Matcher } from './register/matcher.ts';
import { pairsAround } from './register/register-positions.ts';
import { streamTiles } from './register/tile-stream.ts';
import { TileSet } from './tiles/tile-set.ts';
import { channelsToTry, viewsOf } from './tiles/views.ts';
import type { PlacedTile, Point, Stitching, TileSource } from './types.ts';

/** The tiles, and what is known of their places before any is matched. */
interface Job {
  readonly set: TileSet;
  readonly options: StitchOptions;
  /** Absent where the caller gave positions. */
  readonly numbering?: Numbering;
  readonly layouts: readonly ScanPattern[];
  /** Whether only words tell the channels apart. */
  readonly isByWords: boolean;
  /** From the caller or from the stage. */
  readonly corners?: readonly Point[];
}

const LEAST_SIDE = 16;

/**
 * The positions of overlapping tiles, in whole pixels. A layout that the images do not bear out is
 * an `InputError` that says what to pass. That is so when:
 *
 * - a tile matches a neighbour that the options or the positions put elsewhere;
 * - no pair matches, or none between rows or between columns, unless the grid and `overlap` are
 *   stated;
 * - pairs that have detail and yet fail to match outnumber those that match, or a third of them if
 *   the layout was a guess;
 * - detail fails to match all along the border between two sets of tiles, as between two wells;
 * - the grid's size was a guess, and a row or column would hold only tiles whose detail matches
 *   nothing;
 * - the layout was a guess, and the specimen is a lattice on which any tiles match, or only a few
 *   specks hold the tiles together.
 */
export async function stitchImages(
  engine: Engine,
  source: TileSource,
  options: StitchOptions = {},
): Promise<Stitching> {
  checkOptions(options);
  if (!Array.isArray(source?.names) || typeof (source.open ?? source.read) !== 'function')
    throw new InputError('expected the tiles as { names, read(name) }');
  const count = Array.isArray(options.positions) ? options.positions.length : source.names.length;
  if (count > MOST_TILES)
    throw new InputError(`there are ${count} tiles; the limit is ${MOST_TILES}`);
  const job = await jobOf(source, options);
  const { tiles, shifts, notes } =
    options.refine === false ? unmatched(job) : await matched(engine, job);
  return {
    tiles: tiles.map((tile, at) => ({ ...tile, ...job.set.tiles[at] })),
    shifts,
    notes: [...(job.numbering?.notes ?? []), ...notes, ...missingPlanes(job.set)],
  };
}

async function jobOf(source: TileSource, options: StitchOptions): Promise<Job> {
  const { positions, signal, rows, columns, order, snake, start } = options;
  if (typeof positions === 'object') {
    const { tiles, ...given } = tilesAt(positions);
    return { set: await TileSet.survey(source, tiles, signal), options, layouts: [], ...given };
  }
  const numbering = numberingOf(source.names, options);
  const layouts = layoutsFor(numbering, options);
  const set = await TileSet.survey(source, numbering.tiles, signal);
  const statesGrid =
    (rows ?? columns ?? order ?? snake ?? start) !== undefined ||
    (numbering.kind === 'grid' && numbering.labelled);
  const corners = positions === 'stage' || !statesGrid ? stageCorners(set) : undefined;
  if (positions === 'stage' && !corners)
    throw new InputError(
      'expected each tile to be an OME-TIFF with a pixel size and a stage position of its own',
    );
  return { set, options, numbering, layouts, corners, isByWords: numbering.isByWords };
}

const hasStatedGrid = ({ set, numbering, options }: Job): boolean =>
  numbering?.kind === 'grid' ||
  (options.rows ?? options.columns) !== undefined ||
  set.tiles.length === 1;

function unmatched(job: Job): Stitching {
  const {
    set,
    layouts,
    options: { overlap, positions },
  } = job;
  const { size, sizes } = set;
  let { corners } = job;
  let cells = corners && cellsAt(corners, pairsAround(corners, sizes, size), sizes, size);
  if (!corners || !cells) {
    if (overlap === undefined || !hasStatedGrid(job))
      throw new InputError(
        "--no-refine needs --positions, or --overlap and a grid: --rows and --cols, or the tiles' rows and columns in their names",
      );
    const [right, down] = DIRECTIONS.map((direction) => {
      const length = direction === 'right' ? size.width : size.height;
      return stepOf(size, direction, { overlap: Math.round((overlap * length) / 100), slide: 0 });
    });
    cells = sizes.map((_, tile) => layouts[0].cellOf(tile));
    corners = cornersOf(cells, right, down);
  }
  const [left, top] =
    typeof positions === 'object'
      ? [0, 0]
      : [least(corners.map(({ x }) => x)), least(corners.map(({ y }) => y))];
  const tiles = corners.map(({ x, y }, tile): PlacedTile => ({
    name: set.tiles[tile].name,
    x: x - left,
    y: y - top,
    ...cells[tile],
    placement: 'given',
    group: 0,
  }));
  return { tiles, shifts: [], notes: [] };
}

async function matched(engine: Engine, job: Job): Promise<Stitching> {
  const { set, options } = job;
  const { sizes, size } = set;
  const { signal, overlap } = options;
  const tiny = sizes.findIndex(({ width, height }) => Math.min(width, height) < LEAST_SIDE);
  if (tiny >= 0) {
    throw new InputError(
      `${set.tiles[tiny].name} is ${sizes[tiny].width} × ${sizes[tiny].height}; a tile needs at least ${LEAST_SIDE} pixels a side`,
    );
  }
  const channels = await channelsToTry(set, options.channel, signal);
  const matcher = new Matcher(engine, size);
  const benchOn = async (channel: number): Promise<Bench> => {
    const views = await viewsOf(set, channel, signal);
    const overlapShare = overlap === undefined ? undefined : overlap / 100;
    return {
      engine,
      matcher,
      views,
      visitPairs: streamTiles(engine, views, options),
      sizes,
      size,
      overlapShare,
      signal,
    };
  };
  try {
    const refusals: string[] = [];
    for (const channel of channels) {
      const bench = await benchOn(channel);
      const solution = await solve(bench, job);
      if (typeof solution === 'string') {
        refusals.push(solution);
        continue;
      }
      const { arrangement, placed } = solution;
      checkSizes(set, placed.tiles);
      for (const other of job.isByWords ? set.stack.channels.keys() : []) {
        if (
          set.labelOf(other) === set.labelOf(channel) ||
          (await agreesWith(await benchOn(other), arrangement.links))
        )
          continue;
        const [one, another] = [channel, other].map(
          (plane) => set.nameOf(0, plane) ?? set.labelOf(plane),
        );
        throw severalSeries(one, another, 'since their tiles lie differently');
      }
      return {
        ...placed,
        notes: [...notesOnViews(set, channel, bench), ...arrangement.notes, ...placed.notes],
      };
    }
    throw new InputError(refusals[0]);
  } finally {
    matcher.dispose();
  }
}

async function solve(bench: Bench, job: Job): Promise<Solution | string> {
  const { set, options, layouts, corners, numbering } = job;
  const isStated = corners !== undefined || hasStatedGrid(job);
  const first = !corners
    ? await arrangeGrid(bench, layouts, isStated)
    : numbering
      ? await arrangeAround(bench, await orientStage(bench, corners), [
          "started from the stage positions in the tiles' files",
        ])
      : await arrangeAround(bench, corners);
  const names = set.tiles.map(({ name }) => name);
  const hasSize =
    corners !== undefined ||
    numbering?.kind === 'grid' ||
    (isStated && options.overlap !== undefined) ||
    (options.rows !== undefined && options.columns !== undefined);
  return findLayout(bench, first, { names, layouts, isStated, hasSize, options });
}

function notesOnViews(
  { stack: { channels, slices, frames } }: TileSet,
  channel: number,
  { views }: Bench,
): string[] {
  const { name } = channels[channel];
  const choices = [
    channels.length > 1 &&
      `channel ${channel + 1} of ${channels.length}${name ? `, ${quote(name)}` : ''}`,
    slices > 1 && `the sharpest of ${slices} slices`,
    frames > 1 && `the first of ${frames} frames`,
  ].filter(Boolean);
  return [
    ...(choices.length > 0 ? [`all planes are placed by ${choices.join(', and ')}`] : []),
    ...(views.isFlattened
      ? ['dust or a pattern that all tiles share was divided out for matching']
      : []),
  ];
}

function missingPlanes(set: TileSet): string[] {
  const planes = Array.from({ length: planeCountOf(set.stack) }, (_, plane) => plane);
  const short = set.tiles.filter((_, tile) =>
    planes.some((plane) => set.nameOf(tile, plane) === undefined),
  );
  return short.length > 0
    ? [
        `some planes are missing from, and so left empty at: ${listOf(short.map(({ name }) => name))}`,
      ]
    : [];
}
