import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { checkedReader } from './image.ts';
import { detectLayout } from './layout/detect.ts';
import { describeLayout, layoutsFor, renumberingsOf, type Layout } from './layout/layouts.ts';
import { numberingOf, type Numbering } from './layout/numbering.ts';
import { checkOptions, MOST_TILES, type StitchOptions } from './layout/options.ts';
import { sum } from './lists.ts';
import { placeTiles } from './place/place-tiles.ts';
import type { TreeEdge } from './place/propagate.ts';
import type { Direction } from './register/features.ts';
import { Matcher } from './register/matcher.ts';
import type { Offset } from './register/overlap.ts';
import { registerGrid, type Bench, type Registration } from './register/register-grid.ts';
import { streamTiles } from './register/tile-stream.ts';
import type { Cell, Shift, Size, Stitching, TileSource } from './types.ts';

interface Attempt extends Registration {
  readonly layout: Layout;
  readonly cells: readonly Cell[];
}

const LEAST_SIDE = 16;
/** With fewer of its pairs matched than this, the default layout is compared with the others. */
const CONVINCING_SHARE = 0.75;

/** The positions of a grid of overlapping tiles, in whole pixels. */
export async function stitchImages(
  engine: Engine,
  source: TileSource,
  options: StitchOptions = {},
): Promise<Stitching> {
  checkOptions(options);
  if (!Array.isArray(source?.names) || typeof source.read !== 'function')
    throw new InputError('expected the tiles as { names, read(name) }');
  if (source.names.length > MOST_TILES)
    throw new InputError(`there are ${source.names.length} tiles; the limit is ${MOST_TILES}`);
  const numbering = numberingOf(source.names, options);
  const { names } = numbering;
  const layouts = layoutsFor(numbering, options);
  const read = checkedReader(source);
  const { width, height } = await read(names[0]);
  const size = { width, height };
  if (Math.min(width, height) < LEAST_SIDE)
    throw new InputError(
      `${names[0]} is ${width} × ${height}; a tile needs at least ${LEAST_SIDE} pixels a side`,
    );

  const bench: Bench = {
    matcher: new Matcher(engine, size),
    visitPairs: streamTiles(engine, (tile) => read(names[tile]), options),
    overlapShare: options.overlap === undefined ? undefined : options.overlap / 100,
  };
  const { attempt, wasDetected } = await bestAttempt(bench, numbering, layouts, options).finally(
    () => bench.matcher.dispose(),
  );
  const { pairs, cells, layout } = attempt;
  // A tile with no neighbour has not been read yet, and may not be a tile at all.
  const paired = new Set(pairs.flatMap(({ from, to }) => [from, to]));
  for (const name of names.filter((_, tile) => tile > 0 && !paired.has(tile))) await read(name);

  const shifts = pairs
    .toSorted((a, b) => a.row - b.row || a.column - b.column)
    .map((pair): Shift => ({
      from: names[pair.from],
      to: names[pair.to],
      ...stepOf(size, pair.direction, pair),
      quality: pair.quality,
      modelled: pair.modelled,
    }));
  const placed = await placeTiles(engine, names, shifts, {
    cells,
    bridges: bridgesOf(attempt, size),
  });
  const empty = layout.rows * layout.columns - names.length;
  const notes = [
    ...numbering.notes,
    ...(wasDetected ? [`the images show the layout to be ${describeLayout(layout)}`] : []),
    ...(empty > 0 ? [`no tile for ${empty} of the ${layout.rows} × ${layout.columns} places`] : []),
    ...assumptionsOf(attempt, size),
    ...placed.notes,
  ];
  return { ...placed, notes };
}

const matchedIn = ({ pairs }: Attempt): number => pairs.filter(({ modelled }) => !modelled).length;

async function bestAttempt(
  bench: Bench,
  { names, kind }: Numbering,
  layouts: readonly Layout[],
  { rows, columns }: StitchOptions,
): Promise<{ attempt: Attempt; wasDetected: boolean }> {
  const cellsOf = (layout: Layout): Cell[] => names.map((_, tile) => layout.cellOf(tile));
  const register = async (layout: Layout): Promise<Attempt> => {
    const cells = cellsOf(layout);
    return { layout, cells, ...(await registerGrid(bench, cells)) };
  };
  // Counting from the wrong number breaks only one pair in each line, so every start is tried.
  const attemptAt = async (layout: Layout): Promise<Attempt> => {
    let best = await register(layout);
    for (const other of renumberingsOf(layout, layouts)) {
      if (matchedIn(best) === best.pairs.length) break;
      const attempt = await register(other);
      if (matchedIn(attempt) > matchedIn(best)) best = attempt;
    }
    return best;
  };
  if (kind === 'sequence' && (rows ?? columns) === undefined && names.length > 1) {
    const layout = await detectLayout(bench, layouts, names.length);
    if (!layout)
      throw new InputError(
        'neither the names nor the images show how the tiles are laid out; give --rows and --cols',
      );
    return { attempt: await attemptAt(layout), wasDetected: true };
  }

  const usual = await attemptAt(layouts[0]);
  const isConvincing = matchedIn(usual) >= CONVINCING_SHARE * usual.pairs.length;
  const rival =
    isConvincing || layouts.length === 1
      ? undefined
      : await detectLayout(bench, layouts, names.length);
  if (rival && JSON.stringify(cellsOf(rival)) !== JSON.stringify(usual.cells)) {
    const attempt = await attemptAt(rival);
    const merit = ({ pairs }: Attempt): number => sum(pairs.map(({ quality }) => quality));
    // Better by a clear margin, and by more than one chance match.
    if (merit(attempt) > 1.2 * merit(usual) + 2) return { attempt, wasDetected: true };
  }
  return { attempt: usual, wasDetected: false };
}

function stepOf(
  { width, height }: Size,
  direction: Direction,
  { overlap, slide }: Offset,
): Pick<Shift, 'dx' | 'dy'> {
  return direction === 'right'
    ? { dx: width - overlap, dy: slide + 0 }
    : { dx: slide + 0, dy: height - overlap };
}

/** The stage's usual steps from each tile to the next in the grid, over any gap, the shortest first. */
function bridgesOf({ cells, models }: Attempt, size: Size): TreeEdge[] {
  const right = stepOf(size, 'right', models.right.usual);
  const down = stepOf(size, 'down', models.down.usual);
  const inRows = [...cells.keys()].sort(
    (a, b) => cells[a].row - cells[b].row || cells[a].column - cells[b].column,
  );
  return inRows
    .slice(1)
    .map((to, at) => {
      const from = inRows[at];
      const [rows, columns] = [
        cells[to].row - cells[from].row,
        cells[to].column - cells[from].column,
      ];
      const [dx, dy] = [columns * right.dx + rows * down.dx, columns * right.dy + rows * down.dy];
      return { from, to, dx, dy, steps: Math.abs(rows) + Math.abs(columns) };
    })
    .sort((a, b) => a.steps - b.steps);
}

function assumptionsOf({ pairs, models }: Attempt, { width, height }: Size): string[] {
  return (['right', 'down'] as const).flatMap((direction) => {
    const { isMeasured, usual } = models[direction];
    const own = pairs.filter((pair) => pair.direction === direction);
    if (isMeasured || !own.some(({ modelled }) => modelled)) return [];
    const percent = Math.round((100 * usual.overlap) / (direction === 'right' ? width : height));
    return [
      `nothing shows the overlap between ${direction === 'right' ? 'columns' : 'rows'}, so it is taken as ${percent}%; check the layout, and --overlap`,
    ];
  });
}
