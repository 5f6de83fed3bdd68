import { seededRandom } from '@isobit/engine';
import type { EdgeList } from '@isobit/graph';

const [COLUMNS, ROWS] = [110, 66];
const [TRIED_HOLES, WIDEST_HOLE, NARROWEST_STRIP] = [300, 8, 5];

type Hole = Record<'x' | 'y' | 'radius', number>;

/** Discs that keep clear of each other and of the sheet's rim, the larger ones first. */
function scatteredHoles(): Hole[] {
  const random = seededRandom(4);
  const holes: Hole[] = [];
  for (let tried = 0; tried < TRIED_HOLES; tried++) {
    const radius = 2 + (WIDEST_HOLE - 2) * random() * (1 - tried / TRIED_HOLES);
    const margin = radius + NARROWEST_STRIP;
    const [x, y] = [COLUMNS, ROWS].map((side) => margin + (side - 2 * margin) * random());
    if (!holes.some((hole) => isWithin(hole, x, y, margin))) holes.push({ x, y, radius });
  }
  return holes;
}

function isWithin(hole: Hole, x: number, y: number, margin = 0): boolean {
  return (
    Math.sqrt((x - hole.x) * (x - hole.x) + (y - hole.y) * (y - hole.y)) < hole.radius + margin
  );
}

/** A sheet of triangles with holes in it. The layout gets its edges, and no coordinates. */
export function lace(): EdgeList {
  const holes = scatteredHoles();
  const nodes = new Map<number, number>();
  const pairs: number[][] = [];
  for (let row = 0; row < ROWS; row++) {
    for (let column = 0; column < COLUMNS; column++) {
      if (holes.some((hole) => isWithin(hole, column + (row % 2) / 2, row))) continue;
      // The spare column keeps a row's ends from meeting.
      const place = row * (COLUMNS + 1) + column;
      const above = place - (COLUMNS + 1) + (row % 2);
      for (const other of [place - 1, above - 1, above])
        if (nodes.has(other)) pairs.push([nodes.get(other)!, nodes.size]);
      nodes.set(place, nodes.size);
    }
  }
  const [sources, targets] = [0, 1].map((end) => Uint32Array.from(pairs, (pair) => pair[end]));
  return { nodeCount: nodes.size, sources, targets };
}
