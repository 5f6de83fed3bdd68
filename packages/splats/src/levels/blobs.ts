/** A block of splats while they are merged. The constants were chosen by rendering real captures. */
import { C0, packedLayout, type RowLayout, type SplatFile } from '../files/splat-file.ts';
import { alphaOf, clamp, exponential, logitOf, naturalLog } from '../maths/elementary.ts';
import { diagonalise, storeMatrix, storeQuaternion } from '../maths/rotation.ts';
import { KdTree } from '../space/kd-tree.ts';
import { NEIGHBOURS, storeEvenness } from './evenness.ts';
import {
  addSpread,
  BLOB,
  blurredArea,
  BLURRED_AREA,
  BLURRED_MASS,
  EVENNESS,
  IS_MERGED,
  jointArea,
  MASS,
  XX,
  XY,
  XZ,
  YY,
  YZ,
  ZZ,
} from './moments.ts';

const MOST_LOG_SCALE = 40;
const [LEAST_ALPHA, MOST_ALPHA] = [1e-9, 0.999];
/**
 * Variances, as shares of the median splat's. Renderers widen each splat by part of a pixel, so
 * many tiny ones cover more than their areas say; and a coarse level is seen from afar.
 */
const [PIXEL, FAR_VIEW] = [0.03, 0.5];
/** A blob with more mass than alpha can hold grows, until it and its like lie this many deep. */
const ENOUGH_LAYERS = 4;
const [GROWTH_RATE, MOST_GROWTH, MOST_EVEN_GROWTH] = [0.8, 2, 4];
/** The share of a merge's widening that evenness hides. */
const HIDDEN_WIDENING = 0.5;

export class Blobs {
  count = 0;
  readonly #layout: RowLayout;
  readonly #isFlat: boolean;
  readonly #moments: Float64Array;
  readonly #matrix = new Float64Array(9);
  readonly #axes = new Float64Array(9);
  /** Each blob's colour and harmonics, and the rest of its splat as `rows` last gave it. */
  #rows: Float32Array = new Float32Array(0);
  #neighbours: Int32Array | undefined;
  #pixel = 0.5;
  #farView = 0.5;

  constructor({ shDegree, model }: Pick<SplatFile, 'shDegree' | 'model'>, room: number) {
    this.#layout = packedLayout(shDegree);
    this.#isFlat = model === '2dgs';
    this.#moments = new Float64Array(BLOB * room);
  }

  /** Starts again with a blob for each packed row. The rows are worked on in place. */
  load(rows: Float32Array): void {
    const { stride, scale, rotation, opacity } = this.#layout;
    const [m, turn] = [this.#moments, this.#matrix];
    const varianceOf = (log: number): number =>
      exponential(2 * clamp(log, -MOST_LOG_SCALE, MOST_LOG_SCALE));
    [this.#rows, this.count, this.#neighbours] = [rows, rows.length / stride, undefined];
    const longest = new Float32Array(this.count);
    for (let k = 0, at = scale; k < this.count; k++, at += stride)
      longest[k] = Math.max(rows[at], rows[at + 1], rows[at + 2]);
    const usual = varianceOf(longest.sort()[this.count >> 1]);
    [this.#pixel, this.#farView] = [PIXEL * usual, FAR_VIEW * usual];

    m.fill(0, 0, BLOB * this.count);
    for (let row = 0, at = 0; row < rows.length; row += stride, at += BLOB) {
      storeMatrix(turn, rows, row + rotation);
      for (let k = 0; k < 3; k++) {
        m[at + k] = rows[row + k];
        addSpread(m, at, varianceOf(rows[row + scale + k]), turn[k], turn[3 + k], turn[6 + k]);
      }
      const alpha = Math.max(alphaOf(rows[row + opacity]), LEAST_ALPHA);
      m[at + MASS] = alpha * blurredArea(m, at, this.#pixel);
      m[at + BLURRED_AREA] = blurredArea(m, at, this.#farView);
      m[at + BLURRED_MASS] = alpha * m[at + BLURRED_AREA];
    }
  }

  /** Each blob's nearest, or -1. The caller may change them, if it then calls `keep`. */
  neighbours(): Int32Array {
    if (this.#neighbours) return this.#neighbours;
    const centres = this.#moments.subarray(0, BLOB * this.count);
    this.#neighbours = new KdTree(centres, BLOB).neighbours(NEIGHBOURS);
    storeEvenness(this.#moments, this.#neighbours, this.#rows, this.#layout);
    return this.#neighbours;
  }

  /** How much merging two would show: how far they would widen, and how far their colours differ. */
  cost(first: number, second: number): number {
    const m = this.#moments;
    const rows = this.#rows;
    const { stride, colour, opacity } = this.#layout;
    const a = BLOB * first;
    const b = BLOB * second;
    const mass = m[a + BLURRED_MASS] + m[b + BLURRED_MASS];
    const q = m[b + BLURRED_MASS] / mass;
    const area = jointArea(m, a, b, q, this.#farView);
    const widening =
      (1 - q) * Math.sqrt(area / m[a + BLURRED_AREA]) +
      q * Math.sqrt(area / m[b + BLURRED_AREA]) -
      1;
    const shown = 1 - HIDDEN_WIDENING * Math.min(m[a + EVENNESS], m[b + EVENNESS]);
    let squares = 0;
    for (let k = colour; k < opacity; k++) {
      const apart = rows[stride * first + k] - rows[stride * second + k];
      squares += apart * apart;
    }
    return (
      (mass / Math.sqrt(area)) * (shown * Math.max(widening, 0) + (1 - q) * q * C0 * C0 * squares)
    );
  }

  /** Gives the first blob the mass of both, and their mean, covariance and colour. */
  absorb(first: number, second: number): void {
    const m = this.#moments;
    const rows = this.#rows;
    const { stride, colour, opacity } = this.#layout;
    const a = BLOB * first;
    const b = BLOB * second;
    m[a + MASS] += m[b + MASS];
    m[a + BLURRED_MASS] += m[b + BLURRED_MASS];
    const q = m[b + MASS] / m[a + MASS];
    for (let k = XX; k <= YZ; k++) m[a + k] = (1 - q) * m[a + k] + q * m[b + k];
    addSpread(m, a, q * (1 - q), m[a] - m[b], m[a + 1] - m[b + 1], m[a + 2] - m[b + 2]);
    for (let k = 0; k < 3; k++) m[a + k] += q * (m[b + k] - m[a + k]);
    for (let k = colour; k < opacity; k++)
      rows[stride * first + k] += q * (rows[stride * second + k] - rows[stride * first + k]);
    m[a + BLURRED_AREA] = blurredArea(m, a, this.#farView);
    m[a + EVENNESS] = Math.min(m[a + EVENNESS], m[b + EVENNESS]);
    m[a + IS_MERGED] = 1;
  }

  keep(isKept: (blob: number) => boolean): void {
    const { stride } = this.#layout;
    let kept = 0;
    for (let blob = 0; blob < this.count; blob++) {
      if (!isKept(blob)) continue;
      this.#moments.copyWithin(BLOB * kept, BLOB * blob, BLOB * (blob + 1));
      this.#rows.copyWithin(stride * kept++, stride * blob, stride * (blob + 1));
    }
    [this.count, this.#neighbours] = [kept, undefined];
  }

  /** The blobs as splats. One that has not been merged is the very splat that it was. */
  rows(): Float32Array {
    for (let blob = 0; blob < this.count; blob++)
      if (this.#moments[BLOB * blob + IS_MERGED]) this.#storeShape(blob);
    return this.#rows.subarray(0, this.#layout.stride * this.count);
  }

  /** How deep blobs like this one would lie, as far apart as its neighbours are. */
  #layersAt(blob: number): number {
    const m = this.#moments;
    const furthest = this.neighbours()[NEIGHBOURS * (blob + 1) - 1];
    if (furthest < 0) return 0;
    let squares = 0;
    for (let k = 0; k < 3; k++) {
      const apart = m[BLOB * blob + k] - m[BLOB * furthest + k];
      squares += apart * apart;
    }
    return (2 * NEIGHBOURS * blurredArea(m, BLOB * blob, 0)) / squares;
  }

  #storeShape(blob: number): void {
    const { stride, scale, rotation, opacity } = this.#layout;
    const m = this.#moments;
    const rows = this.#rows;
    const spread = this.#matrix;
    const at = BLOB * blob;
    const row = stride * blob;
    const depth = m[at + MASS] / blurredArea(m, at, this.#pixel);
    // A stack of splats hides what is behind it over an area that goes with the logarithm of its depth.
    const excess = depth > 1 ? naturalLog(depth) : 0;
    const alone = Math.min(1 + GROWTH_RATE * excess, MOST_GROWTH);
    const wanted = ENOUGH_LAYERS / this.#layersAt(blob);
    // Amid its like it may spread all its mass, which closes the gaps between them.
    const further = m[at + EVENNESS] * Math.max(0, Math.min(depth, MOST_EVEN_GROWTH) - alone);
    const growth = clamp(wanted, 1, alone + further);
    const widening = this.#pixel * (growth - 1 + excess);

    for (let k = 0; k < 9; k++) spread[k] = m[at + ENTRIES[k]];
    diagonalise(spread, this.#axes);
    if (this.#isFlat) putThinnestLast(spread, this.#axes);
    storeQuaternion(rows, row + rotation, this.#axes);
    for (let k = 0; k < 3; k++) {
      rows[row + k] = m[at + k];
      rows[row + scale + k] = naturalLog(growth * Math.max(spread[4 * k], 0) + widening) / 2;
    }
    if (this.#isFlat) rows[row + scale + 2] = -Infinity;
    rows[row + opacity] = logitOf(Math.min(depth / growth, MOST_ALPHA));
  }
}

const ENTRIES = [XX, XY, XZ, XY, YY, YZ, XZ, YZ, ZZ];

/** Cycles the axes, which keeps them a rotation. */
function putThinnestLast(spread: Float64Array, axes: Float64Array): void {
  while (spread[8] > Math.min(spread[0], spread[4])) {
    [spread[0], spread[4], spread[8]] = [spread[4], spread[8], spread[0]];
    for (let k = 0; k < 9; k += 3)
      [axes[k], axes[k + 1], axes[k + 2]] = [axes[k + 1], axes[k + 2], axes[k]];
  }
}
