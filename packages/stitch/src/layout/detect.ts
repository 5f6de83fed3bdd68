/** Chooses among layouts by finding out, for a sample of pairs, on which side their tiles join. */
import { bestOf, most, sampleOf, sum } from '../lists.ts';
import type { Bench } from '../register/bench.ts';
import { pairsOf } from '../register/grid-pairs.ts';
import { isWithin } from '../register/match.ts';
import type { Offset } from '../register/overlap.ts';
import { windowAround } from '../register/stage-model.ts';
import type { TilePair } from '../register/tile-stream.ts';
import type { ScanPattern } from './scan-patterns.ts';

/** The second tile's cell, seen from the first's. */
type Side = readonly [rows: number, columns: number];

interface Link extends TilePair {
  readonly side?: Side;
  readonly weight: number;
  readonly match?: Offset;
}

const SIDES: readonly Side[] = [
  [0, 1],
  [1, 0],
  [0, -1],
  [-1, 0],
];
const MOST_OVERLAP_SHARE = 0.6;
const MOST_RIVALS = 24;
const CROSS_PAIRS = 6;
/** What a match counts for that rests on a speck or two. */
const WEAK_LINK = 0.3;
/** In pixels, between two matches that show one step of the stage. */
const LIKE_STEPS = 8;
/** What it costs to call successive tiles neighbours when nothing joins them. */
const BROKEN_LINK = 0.02;

function scoreOf(layout: ScanPattern, links: readonly Link[]): number {
  const scores = links.map(({ from, to, side, weight }) => {
    const [a, b] = [layout.cellOf(from), layout.cellOf(to)];
    const [rows, columns] = [b.row - a.row, b.column - a.column];
    if (side) return rows === side[0] && columns === side[1] ? weight : 0;
    return to === from + 1 && Math.abs(rows) + Math.abs(columns) === 1 ? -BROKEN_LINK : 0;
  });
  // So many layouts are tried that chance gives some of them weak links between their lines.
  const across = links.filter(({ from, to }, at) => scores[at] > 0 && to !== from + 1);
  const isAlone = (link: Link): boolean =>
    !across.some(
      (other) => other !== link && isWithin(other.match!, windowAround(link.match!, LIKE_STEPS)),
    );
  return (
    sum(scores) -
    WEAK_LINK * across.filter((link) => link.weight === WEAK_LINK && isAlone(link)).length
  );
}

/** The layout that explains the most links, or nothing if no tiles join at all. */
export async function detectScanPattern(
  { matcher, visitPairs, sizes: { length: tileCount } }: Bench,
  layouts: readonly ScanPattern[],
): Promise<ScanPattern | undefined> {
  const links: Link[] = [];
  let sides = SIDES;
  const measure = (pairs: readonly TilePair[]): Promise<void> => {
    const fresh = pairs
      .map(({ from, to }) => ({ from: Math.min(from, to), to: Math.max(from, to) }))
      .filter(({ from, to }) => !links.some((link) => link.from === from && link.to === to));
    return visitPairs('layout', fresh, async (pair, tiles) => {
      let link: Link = { ...pair, weight: 0 };
      let significance = 0;
      for (const side of sides) {
        const direction = side[0] === 0 ? 'right' : 'down';
        const { lines, seam } = matcher.frames[direction];
        const match = await matcher.match(
          side[0] + side[1] > 0 ? tiles : tiles.toReversed(),
          direction,
          {
            overlap: [0, MOST_OVERLAP_SHARE * lines],
            slide: [-0.15 * seam, 0.15 * seam],
          },
        );
        if (!match || (!match.isRich && match.significance <= significance)) continue;
        link = { ...pair, side, match, weight: match.isRich ? 1 : WEAK_LINK };
        significance = match.significance;
        if (!match.isRich) continue;
        sides = [side, ...sides.filter((other) => other !== side)];
        break;
      }
      links.push(link);
    });
  };

  // Successive tiles show how the lines run. The middle of a scan is the least likely to be empty.
  const run = Math.min(tileCount - 1, 16 + 3 * Math.ceil(Math.sqrt(tileCount)));
  const first = (tileCount - 1 - run) >> 1;
  await measure(Array.from({ length: run }, (_, at) => ({ from: first + at, to: first + at + 1 })));

  // Pairs from neighbouring lines show how long those are, and on which side the next one lies.
  const scores = layouts.map((layout) => scoreOf(layout, links));
  const top = most(scores);
  const rivals = layouts
    .filter((_, at) => scores[at] > top - Math.max(0.1 * top, 0.7))
    .slice(0, MOST_RIVALS);
  for (const layout of rivals) {
    const cells = Array.from({ length: tileCount }, (_, tile) => layout.cellOf(tile));
    const across = layout.order === 'rows' ? 'down' : 'right';
    const before = links.length;
    await measure(
      sampleOf(
        pairsOf(cells).filter(({ direction }) => direction === across),
        CROSS_PAIRS,
      ),
    );
    const fresh = links.slice(before);
    if (fresh.filter(({ weight }) => weight === 1).length > CROSS_PAIRS / 2) break;
    // Where the layout ends a line, the images may show that it runs on.
    const turns = cells
      .slice(1)
      .flatMap(({ row, column }, from) =>
        (layout.order === 'rows' ? row === cells[from].row : column === cells[from].column)
          ? []
          : { from, to: from + 1 },
      );
    await measure(sampleOf(turns, CROSS_PAIRS));
  }
  if (!links.some(({ side }) => side)) return undefined;
  // Each empty cell counts against a layout, a little.
  return bestOf(
    layouts,
    (layout) => scoreOf(layout, links) - 2 * BROKEN_LINK * layout.rows * layout.columns,
  );
}
