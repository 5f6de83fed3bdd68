/**
 * Each task makes one tile of the product. It packs a run of each factor into scratch memory, where
 * constants prove every access in range, and keeps a block of sums in registers.
 */
import {
  coerce,
  isWide,
  kernel,
  range,
  storage,
  u32,
  uniform,
  variants,
  vectorOf,
  workgroupArray,
  type Readable,
  type Writable,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import type { Word } from '../ordering.ts';
import { factorParameters, RUN, zeroedVectors, type Entry, type Multiply } from './product.ts';

/** A block's sums and operands fill the sixteen vector registers of x86-64. */
const BLOCK_ROWS = 4;
const BLOCK_VECTORS = 2;
/** A run of this many columns stays in the second-level cache. */
const TILE = 256;
/** In a lower tile, packing would take much of the time. */
const LOWEST_TILE = 32;

/** How entries of one type fill the vectors of a block. */
interface Blocking {
  readonly lanes: 4;
  readonly vector: 'f32x4';
  readonly blockColumns: number;
  /** A panel has `blockColumns` entries for each step of a run, so that one counter indexes all panels. */
  readonly panelSize: number;
}

function blockingOf(type: Entry): Blocking {
  const lanes = (isWide(type) ? 2 : 4) as 4;
  const blockColumns = lanes * BLOCK_VECTORS;
  return {
    lanes,
    vector: vectorOf(type, lanes) as 'f32x4',
    blockColumns,
    panelSize: RUN * blockColumns,
  };
}

type Scratch = Record<'lefts' | 'rights' | 'totals', Writable<'f32'>> & Blocking;

/** With a spare step, since the bounds analysis cannot tell that a counter stops short of it. */
const scratchSizes = ({ blockColumns, panelSize }: Blocking): Record<string, number> => ({
  /** Each number of a block's rows, in every lane of a vector. */
  lefts: (BLOCK_ROWS / BLOCK_VECTORS) * panelSize + blockColumns,
  /** A panel for each block of columns. */
  rights: RUN * TILE + blockColumns,
  totals: TILE * TILE,
});

export const TASK_LIMITS = { workgroupBytes: 0x110000 };

/** Part of a factor. What is packed from past its edges reaches no total that is stored. */
interface Part {
  readonly values: Readable<'f32'>;
  readonly first: Word;
  readonly stride: Word;
}

const placeOfRow = ({ panelSize, lanes }: Blocking, row: number): number =>
  Math.floor(row / BLOCK_VECTORS) * panelSize + lanes * (row % BLOCK_VECTORS);

const pieces = (length: Word, piece: number): Word => length.add(piece - 1).div(piece);

function packLefts(scratch: Scratch, { values, first, stride }: Part, depth: Word): void {
  const { lefts, vector, blockColumns } = scratch;
  const starts = times(BLOCK_ROWS, (row) => first.add(stride.mul(row)));
  range(0, pieces(depth, 4), (quad) =>
    starts.forEach((start, row) => {
      const entries = values.vectorAt(start.add(quad.mul(4)), 4).lanes();
      entries.forEach((entry, lane) => {
        const index = quad
          .mul(4 * blockColumns)
          .add(lane * blockColumns + placeOfRow(scratch, row));
        lefts.put(index, coerce(vector, entry));
      });
    }),
  );
}

function packRights(
  { rights, lanes, blockColumns, panelSize }: Scratch,
  { values, first, stride }: Part,
  depth: Word,
  panels: Word,
): void {
  range(0, depth, (k) =>
    range(0, panels, (panel) => {
      const from = first.add(k.mul(stride)).add(panel.mul(blockColumns));
      const to = panel.mul(panelSize).add(k.mul(blockColumns));
      times(BLOCK_VECTORS, (quad) =>
        rights.put(to.add(lanes * quad), values.vectorAt(from.add(lanes * quad), lanes)),
      );
    }),
  );
}

function addRun(scratch: Scratch, band: Word, panel: Word, depth: Word): void {
  const { lefts, rights, totals, lanes, vector, blockColumns, panelSize } = scratch;
  const sums = times(BLOCK_ROWS, () => zeroedVectors(vector, BLOCK_VECTORS, 'sums'));
  const addProducts = (word: Word): void => {
    const first = panel.mul(panelSize).add(word);
    const quads = times(BLOCK_VECTORS, (quad) => rights.vectorAt(first.add(lanes * quad), lanes));
    sums.forEach((line, row) => {
      const left = lefts.vectorAt(word.add(placeOfRow(scratch, row)), lanes);
      line.forEach((sum, quad) => sum.set(sum.add(quads[quad].mul(left))));
    });
  };
  // V8 unrolls this well. Unrolled here, its loads would be hoisted and the sums spilled.
  range(0, depth.mul(blockColumns), addProducts, { step: blockColumns });
  const corner = band.mul(BLOCK_ROWS * TILE).add(panel.mul(blockColumns));
  sums.forEach((line, row) =>
    line.forEach((sum, quad) => {
      const index = corner.add(row * TILE + lanes * quad);
      totals.put(index, totals.vectorAt(index, lanes).add(sum));
    }),
  );
}

const multiplyTiles = variants((type: Entry) =>
  kernel(
    kernelName('multiplyTaskTiles', type),
    { ...factorParameters(type), tileRows: uniform(u32), product: storage(type as 'f32') },
    ({ rows, inner, columns, a, b, tileRows, product }, tile) => {
      const blocking = blockingOf(type);
      const [lefts, rights, totals] = Object.entries(scratchSizes(blocking)).map(([name, size]) =>
        workgroupArray(type as 'f32', size, name),
      );
      const scratch = { lefts, rights, totals, ...blocking };
      const across = pieces(columns, TILE);
      const [top, left] = [tile.div(across).mul(tileRows), tile.rem(across).mul(TILE)];
      const [height, width] = [rows.sub(top).min(tileRows).min(TILE), columns.sub(left).min(TILE)];
      const panels = pieces(width, blocking.blockColumns);

      range(0, pieces(inner, RUN), (run) => {
        const start = run.mul(RUN);
        const depth = inner.sub(start).min(RUN);
        packRights(
          scratch,
          { values: b, first: start.mul(columns).add(left), stride: columns },
          depth,
          panels,
        );
        range(0, pieces(height, BLOCK_ROWS), (band) => {
          const first = top.add(band.mul(BLOCK_ROWS)).mul(inner).add(start);
          packLefts(scratch, { values: a, first, stride: inner }, depth);
          range(0, panels, (panel) => addRun(scratch, band, panel, depth));
        });
      });

      const inQuads = width.sub(width.rem(4));
      range(0, height, (row) => {
        const [from, to] = [row.mul(TILE), top.add(row).mul(columns).add(left)];
        range(0, inQuads, (k) => product.put(to.add(k), totals.vectorAt(from.add(k), 4)), {
          step: 4,
        });
        range(inQuads, width, (k) => product.put(to.add(k), totals.at(from.add(k))));
      });
    },
    { workgroupSize: 1, anyOrder: true },
  ),
);

export const multiplyInTasks: Multiply = (engine, factors) => {
  const { a, rows, columns } = factors;
  const tilesOf = (height: number): number => Math.ceil(rows / height) * Math.ceil(columns / TILE);
  let tileRows = TILE;
  while (tileRows > LOWEST_TILE && tilesOf(tileRows) <= 4 * (engine.info.threads - 1))
    tileRows /= 2;
  const product = engine.scratch(a.type, rows * columns);
  return engine.run(multiplyTiles(a.type), tilesOf(tileRows), { ...factors, tileRows, product })
    .product;
};
