/** Measures the tiles as the grid that the names, the options and a sample of pairs suggest. */
import { sum } from '../lists.ts';
import type { Arrangement } from '../place/arrangement.ts';
import type { Bench } from '../register/bench.ts';
import { DIRECTIONS, stepOf, type Link } from '../register/links.ts';
import { registerGrid, type Registration } from '../register/register-grid.ts';
import type { Cell, Point } from '../types.ts';
import { detectScanPattern } from './detect.ts';
import { describeScanPattern, renumberingsOf, type ScanPattern } from './scan-patterns.ts';

interface Attempt extends Registration {
  readonly layout: ScanPattern;
  readonly cells: readonly Cell[];
}

/** With fewer of its pairs matched than this, the default layout is compared with the others. */
const CONVINCING_SHARE = 0.75;

const matchedIn = ({ links }: Attempt): number => links.filter(({ modelled }) => !modelled).length;
const meritOf = ({ links }: Attempt): number => sum(links.map(({ quality }) => quality));
/** A speck or two that match by chance must not move a column to the far side, and leave gaps. */
const supportOf = ({ links, layout, cells }: Attempt): number =>
  sum(links.map(({ modelled, isCertain }) => (isCertain ? 4 : modelled ? 0 : 1))) -
  (layout.rows * layout.columns > cells.length ? 3 : 0);
const cellsOf = ({ sizes }: Bench, layout: ScanPattern): Cell[] =>
  sizes.map((_, tile) => layout.cellOf(tile));

async function register(bench: Bench, layout: ScanPattern): Promise<Attempt> {
  const cells = cellsOf(bench, layout);
  return { layout, cells, ...(await registerGrid(bench, cells)) };
}

/** Counting from the wrong number breaks only one pair in each line, so every start is tried. */
async function attemptAt(
  bench: Bench,
  layout: ScanPattern,
  layouts: readonly ScanPattern[],
): Promise<Attempt> {
  let best = await register(bench, layout);
  for (const other of renumberingsOf(layout, layouts)) {
    if (matchedIn(best) === best.links.length) break;
    const attempt = await register(bench, other);
    if (supportOf(attempt) > supportOf(best)) best = attempt;
  }
  return best;
}

/** If the grid's size `isStated`, its likeliest layout is tried first. Nothing, if no tiles are seen to join. */
export async function arrangeGrid(
  bench: Bench,
  layouts: readonly ScanPattern[],
  isStated: boolean,
): Promise<Arrangement | undefined> {
  if (!isStated) {
    const layout = await detectScanPattern(bench, layouts);
    return layout && arrangementOf(bench, await attemptAt(bench, layout, layouts), true);
  }
  const usual = await attemptAt(bench, layouts[0], layouts);
  const isConvincing = matchedIn(usual) >= CONVINCING_SHARE * usual.links.length;
  const rival =
    isConvincing || layouts.length === 1 ? undefined : await detectScanPattern(bench, layouts);
  if (rival && JSON.stringify(cellsOf(bench, rival)) !== JSON.stringify(usual.cells)) {
    const attempt = await attemptAt(bench, rival, layouts);
    // Better by a clear margin, and by more than one chance match.
    if (meritOf(attempt) > 1.2 * meritOf(usual) + 2) return arrangementOf(bench, attempt, true);
  }
  return arrangementOf(bench, usual, false);
}

/** As the likeliest layout that has all these neighbours, if any has. */
export async function arrangeGridWith(
  bench: Bench,
  layouts: readonly ScanPattern[],
  links: readonly Link[],
): Promise<Arrangement | undefined> {
  const layout = layouts.find(({ cellOf }) =>
    links.every(({ from, to, direction }) => {
      const [a, b] = [cellOf(from), cellOf(to)];
      return (
        b.row - a.row === Number(direction === 'down') &&
        b.column - a.column === Number(direction === 'right')
      );
    }),
  );
  return layout && arrangementOf(bench, await register(bench, layout), true);
}

export const cornersOf = (cells: readonly Cell[], right: Point, down: Point): Point[] =>
  cells.map(({ row, column }) => ({
    x: column * right.x + row * down.x,
    y: column * right.y + row * down.y,
  }));

function arrangementOf(
  { size, matcher }: Bench,
  { links, models, layout, cells }: Attempt,
  wasDetected: boolean,
): Arrangement {
  const [right, down] = DIRECTIONS.map((direction) =>
    stepOf(size, direction, models[direction].usual),
  );
  const assumed = DIRECTIONS.filter(
    (direction) =>
      !models[direction].isMeasured &&
      links.some((link) => link.direction === direction && link.modelled),
  );
  const empty = layout.rows * layout.columns - cells.length;
  const notes = [
    ...(wasDetected ? [`the images show the layout to be ${describeScanPattern(layout)}`] : []),
    ...(empty > 0 ? [`no tile for ${empty} of the ${layout.rows} × ${layout.columns} places`] : []),
    ...assumed.map((direction) => {
      const percent = Math.round(
        (100 * models[direction].usual.overlap) / matcher.frames[direction].lines,
      );
      return `nothing shows the overlap between ${direction === 'right' ? 'columns' : 'rows'}, so it is taken as ${percent}%; check the layout, and --overlap`;
    }),
  ];
  return { links, cells, corners: cornersOf(cells, right, down), assumed, notes };
}
