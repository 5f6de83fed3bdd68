/**
 * Each task makes one tile of the product. It packs a run of each factor into scratch memory, where
 * constants prove every access in range, and keeps a block of sums in registers.
 */
import {
  coerce,
  kernel,
  range,
  storage,
  u32,
  uniform,
  variants,
  workgroupArray,
  type Readable,
  type Writable,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import type { Word } from '../ordering.ts';
import {
  factorParameters,
  quadOf,
  RUN,
  zeroedQuads,
  type Entry,
  type Multiply,
} from './product.ts';

/** A block's sums and operands fill the sixteen vector registers of x86-64. */
const BLOCK_ROWS = 4;
const BLOCK_QUADS = 2;
const BLOCK_COLUMNS = 4 * BLOCK_QUADS;
/** A run of this many columns stays in the second-level cache. */
const TILE = 256;
/** In a lower tile, packing would take much of the time. */
const LOWEST_TILE = 32;

/** A panel has `BLOCK_COLUMNS` words for each step of a run, so that one counter indexes all panels. */
const PANEL = RUN * BLOCK_COLUMNS;

/** With a spare step, since the bounds analysis cannot tell that a counter stops short of it. */
const WORDS = {
  /** Each number of a block's rows, in every lane of a vector. */
  lefts: (BLOCK_ROWS / BLOCK_QUADS) * PANEL + BLOCK_COLUMNS,
  /** A panel for each block of columns. */
  rights: RUN * TILE + BLOCK_COLUMNS,
  totals: TILE * TILE,
};

export const TASK_LIMITS = { workgroupBytes: 4 * (WORDS.lefts + WORDS.rights + WORDS.totals) };

type Scratch = Record<keyof typeof WORDS, Writable<'f32'>>;

/** Part of a factor. What is packed from past its edges reaches no total that is stored. */
interface Part {
  readonly values: Readable<'f32'>;
  readonly first: Word;
  readonly stride: Word;
}

const placeOfRow = (row: number): number =>
  Math.floor(row / BLOCK_QUADS) * PANEL + 4 * (row % BLOCK_QUADS);

const pieces = (length: Word, piece: number): Word => length.add(piece - 1).div(piece);

function packLefts(
  type: Entry,
  { lefts }: Scratch,
  { values, first, stride }: Part,
  depth: Word,
): void {
  const starts = times(BLOCK_ROWS, (row) => first.add(stride.mul(row)));
  range(0, pieces(depth, 4), (quad) =>
    starts.forEach((start, row) => {
      const entries = values.vectorAt(start.add(quad.mul(4)), 4).lanes();
      entries.forEach((entry, lane) => {
        const index = quad.mul(4 * BLOCK_COLUMNS).add(lane * BLOCK_COLUMNS + placeOfRow(row));
        lefts.put(index, coerce(quadOf(type), entry));
      });
    }),
  );
}

function packRights(
  { rights }: Scratch,
  { values, first, stride }: Part,
  depth: Word,
  panels: Word,
): void {
  range(0, depth, (k) =>
    range(0, panels, (panel) => {
      const from = first.add(k.mul(stride)).add(panel.mul(BLOCK_COLUMNS));
      const to = panel.mul(PANEL).add(k.mul(BLOCK_COLUMNS));
      times(BLOCK_QUADS, (quad) =>
        rights.put(to.add(4 * quad), values.vectorAt(from.add(4 * quad), 4)),
      );
    }),
  );
}

function addRun(
  type: Entry,
  { lefts, rights, totals }: Scratch,
  band: Word,
  panel: Word,
  depth: Word,
): void {
  const sums = times(BLOCK_ROWS, () => zeroedQuads(type, BLOCK_QUADS, 'sums'));
  const addProducts = (word: Word): void => {
    const first = panel.mul(PANEL).add(word);
    const quads = times(BLOCK_QUADS, (quad) => rights.vectorAt(first.add(4 * quad), 4));
    sums.forEach((line, row) => {
      const left = lefts.vectorAt(word.add(placeOfRow(row)), 4);
      line.forEach((sum, quad) => sum.set(sum.add(quads[quad].mul(left))));
    });
  };
  // V8 unrolls this well. Unrolled here, its loads would be hoisted and the sums spilled.
  range(0, depth.mul(BLOCK_COLUMNS), addProducts, { step: BLOCK_COLUMNS });
  const corner = band.mul(BLOCK_ROWS * TILE).add(panel.mul(BLOCK_COLUMNS));
  sums.forEach((line, row) =>
    line.forEach((sum, quad) => {
      const index = corner.add(row * TILE + 4 * quad);
      totals.put(index, totals.vectorAt(index, 4).add(sum));
    }),
  );
}

const multiplyTiles = variants((type: Entry) =>
  kernel(
    kernelName('multiplyTaskTiles', type),
    { ...factorParameters(type), tileRows: uniform(u32), product: storage(type as 'f32') },
    ({ rows, inner, columns, a, b, tileRows, product }, tile) => {
      const [lefts, rights, totals] = Object.entries(WORDS).map(([name, words]) =>
        workgroupArray(type as 'f32', words, name),
      );
      const scratch = { lefts, rights, totals };
      const across = pieces(columns, TILE);
      const [top, left] = [tile.div(across).mul(tileRows), tile.rem(across).mul(TILE)];
      const [height, width] = [rows.sub(top).min(tileRows).min(TILE), columns.sub(left).min(TILE)];
      const panels = pieces(width, BLOCK_COLUMNS);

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
          packLefts(type, scratch, { values: a, first, stride: inner }, depth);
          range(0, panels, (panel) => addRun(type, scratch, band, panel, depth));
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
