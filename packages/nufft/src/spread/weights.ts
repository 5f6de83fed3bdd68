/** A point's weights on one axis. Every strategy evaluates a piece as even(u²) + u·odd(u²). */
import {
  f32,
  f32x4,
  fn,
  shuffle,
  workgroupArray,
  type Readable,
  type Value,
  type Writable,
} from '@isobit/ir';
import { times } from '../lists.ts';
import type { Word } from './bins.ts';

type Lanes = 'f32' | 'f32x4';
type Quad = Value<'f32x4'>;

/** The coefficients of one piece's polynomial. */
export type Piece = readonly [even: Quad, odd: Quad];

function halves<T extends Lanes>(
  coefficients: readonly (readonly Value<T>[])[],
  offset: Value<T>,
): [even: Value<T>, odd: Value<T>] {
  const square = offset.mul(offset);
  const [even, odd] = coefficients.map((half) =>
    half.reduceRight((sum, coefficient) => sum.mul(square).add(coefficient)),
  );
  return [even, odd.mul(offset)];
}

export function pieceAt(polynomials: Readable<'f32x4'>, piece: Word): Piece {
  return [polynomials.at(piece.mul(2)), polynomials.at(piece.mul(2).add(1))];
}

/** Offsets are multiples of 2^-25, and no window has a coefficient below 2^-30 but in a half of zeros. */
const evaluate = fn(
  'weightOf',
  [f32x4, f32x4, f32],
  (evens, odds, offset) => {
    const [even, odd] = halves([evens.lanes(), odds.lanes()], offset);
    return even.add(odd);
  },
  { names: ['evens', 'odds', 'offset'], normalFloats: true },
);

export const weightOf = (piece: Piece, offset: Value<'f32'>): Value<'f32'> =>
  evaluate(...piece, offset);

/** One zero, then the weights, then zeros enough to read three vectors from either of the first two. */
const ROW = 12;

/** A task's scratch memory for the weights of some points. */
export class WeightRows {
  readonly #width: number;
  readonly #dimensions: number;
  readonly #rows: Writable<'f32'>;
  /** With the first four pieces in the lanes. */
  readonly #coefficients: Quad[][];

  constructor(polynomials: Readable<'f32x4'>, dimensions: number, width: number, points: number) {
    this.#width = width;
    this.#dimensions = dimensions;
    this.#rows = workgroupArray(f32, ROW * (dimensions * points + 1), 'weights');
    this.#coefficients = times(2, (half) => {
      const pieces = times(4, (piece) => polynomials.at(2 * piece + half));
      return times(4, (degree) => f32x4(...pieces.map((piece) => piece.lane(degree))));
    });
  }

  #first(point: Word, axis: number): Word {
    return point.mul(ROW * this.#dimensions).add(ROW * axis);
  }

  /** The last four pieces mirror the first four, so one evaluation gives both. */
  compute(point: Word, axis: number, offset: Value<'f32'>): void {
    const [even, odd] = halves(this.#coefficients, f32x4(offset));
    const first = this.#first(point, axis);
    this.#rows.put(first.add(1), even.add(odd));
    if (this.#width > 4)
      this.#rows.put(first.add(this.#width - 3), shuffle([even.sub(odd)], [3, 2, 1, 0]));
  }

  /** One weight, in every lane. */
  across(point: Word, axis: number, piece: Word | number): Quad {
    return f32x4(this.#rows.at(this.#first(point, axis).add(piece).add(1)));
  }

  /** On the last axis, a vector for each two complex cells. With a `skip` of 0, a zero comes first. */
  along(point: Word, pairs: number, skip: Word | number): Quad[] {
    const first = this.#first(point, this.#dimensions - 1).add(skip);
    const quads = times(Math.ceil(pairs / 2), (quad) =>
      this.#rows.vectorAt(first.add(4 * quad), 4),
    );
    return times(pairs, (pair) =>
      shuffle([quads[pair >> 1]], pair % 2 === 0 ? [0, 0, 1, 1] : [2, 2, 3, 3]),
    );
  }
}
