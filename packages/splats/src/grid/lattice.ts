/** The division of the plane into cells. A cell's number is `column * rows + row`. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  input,
  kernel,
  output,
  range,
  select,
  u32,
  u32x2,
  uniform,
  variable,
  variants,
} from '@isobit/ir';
import { floatOfRank, hostRank, NO_CELL } from './rows.ts';
import type { Range } from './survey.ts';

export interface Lattice {
  readonly cellSize: readonly [number, number];
  readonly columns: number;
  readonly rows: number;
  /** Pair `k` has the ranks of the first floats of column `k` and row `k`. Padded to a power of two. */
  readonly edges: Uint32Array;
}

/** Each index fits 16 bits, and no cell's number is `NO_CELL`. */
const MOST_SIDE = 0xffff;

export const ONE_CELL: Lattice = {
  cellSize: [Infinity, Infinity],
  columns: 1,
  rows: 1,
  edges: /* @__PURE__ */ new Uint32Array(2),
};

/** Searches the edges, so that the cells are those that f64 arithmetic gives. */
const numberCells = variants(() =>
  kernel(
    'numberSplatCells',
    {
      rows: uniform(u32),
      rounds: uniform(u32),
      edges: input(u32),
      places: input(u32x2),
      cells: output(u32),
    },
    ({ rows, rounds, edges, places }, index) => {
      const place = places.at(index).named('place');
      const passed = [variable(u32(0), 'column'), variable(u32(0), 'row')];
      range(0, rounds, (round) => {
        const step = u32(1).shl(rounds.sub(round).sub(1)).named('step');
        passed.forEach((count, axis) => {
          const further = count.add(step);
          const edge = edges.at(further.shl(1).add(axis));
          count.set(select(edge.le(place.lane(axis)), further, count));
        });
      });
      return { cells: select(place.x.eq(NO_CELL), NO_CELL, passed[0].mul(rows).add(passed[1])) };
    },
  ),
);

/** A cell is doubled along an axis for as long as there would be too many of them. */
export function latticeOver({ min, max }: Range, wanted: readonly [number, number]): Lattice {
  const [x, y] = [0, 1].map((axis) => {
    let size = wanted[axis];
    const indexOf = (value: number): number => Math.floor((value - min[axis]) / size);
    while (indexOf(max[axis]) >= MOST_SIDE) size *= 2;
    return { size, indexOf, count: indexOf(max[axis]) + 1 };
  });
  const rounds = 32 - Math.clz32(Math.max(x.count, y.count) - 1);
  const edges = new Uint32Array(2 << rounds).fill(NO_CELL);
  [x, y].forEach(({ indexOf, count }, axis) => {
    let below = hostRank(min[axis]);
    for (let index = 1; index < count; index++) {
      let reached = hostRank(max[axis]);
      while (reached - below > 1) {
        const middle = Math.floor((below + reached) / 2);
        if (indexOf(floatOfRank(middle)) >= index) reached = middle;
        else below = middle;
      }
      edges[2 * index + axis] = reached;
    }
  });
  return { cellSize: [x.size, y.size], columns: x.count, rows: y.count, edges };
}

/** Uploads the lattice now, and gives a function that queues the numbering of some places. */
export function cellNumberer(
  engine: Engine,
  lattice: Lattice,
): (places: DeviceBuffer<'u32x2'>) => DeviceBuffer<'u32'> {
  const edges = engine.buffer(lattice.edges);
  const args = { edges, rows: lattice.rows, rounds: 30 - Math.clz32(edges.length) };
  return (places) => engine.run(numberCells(), places.length, { ...args, places }).cells;
}
