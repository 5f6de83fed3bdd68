/** A point's weights on one axis. Every strategy evaluates a piece as even(u²) + u·odd(u²). */
import {
  coerce,
  construct,
  fn,
  shuffle,
  workgroupArray,
  type Readable,
  type Value,
  type Writable,
} from '@isobit/ir';
import { times } from '../lists.ts';
import { quadsFor, termsFor } from '../window.ts';
import { perShape, type TileShape, type Word } from './bins.ts';

type Lanes = 'f32' | 'f32x4';
type Quad = Value<'f32x4'>;

/** The coefficients of one piece's polynomial: those of even degree, and then the others. */
export type Piece = readonly Quad[];

export const quadsInPiece = ({ room }: TileShape): number => 2 * quadsFor(room);

function coefficientsOf({ room }: TileShape, piece: Piece): Value<'f32'>[][] {
  const all = piece.flatMap((quad) => quad.lanes());
  return [0, all.length / 2].map((first) => all.slice(first, first + termsFor(room)));
}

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

export function pieceAt(shape: TileShape, polynomials: Readable<'f32x4'>, piece: Word): Piece {
  const quads = quadsInPiece(shape);
  return times(quads, (quad) => polynomials.at(piece.mul(quads).add(quad)));
}

/** Offsets in singles are multiples of 2^-25, and no window has a coefficient below 2^-30 but in a half of zeros. */
const evaluator = perShape((shape) => {
  const quads = quadsInPiece(shape);
  const names = quads === 2 ? ['evens', 'odds'] : ['evens', 'moreEvens', 'odds', 'moreOdds'];
  return fn(
    `weightOf${shape.suffix}`,
    [...times(quads, () => shape.quad), shape.real],
    (...parameters) => {
      const piece = parameters.slice(0, quads) as Quad[];
      const [even, odd] = halves(coefficientsOf(shape, piece), parameters[quads] as Value<'f32'>);
      return even.add(odd);
    },
    { names: [...names, 'offset'], normalFloats: shape.precision === 'single' },
  );
});

export const weightOf = (shape: TileShape, piece: Piece, offset: Value<'f32'>): Value<'f32'> =>
  evaluator(shape)(...piece, offset);

/** A task's scratch memory for the weights of some points. */
export class WeightRows {
  readonly #shape: TileShape;
  readonly #width: number;
  /** One zero, then the weights, then zeros enough to read whole vectors from either of the first two. */
  readonly #pitch: number;
  readonly #rows: Writable<'f32'>;
  /** For each vector of pieces in the first half of the window. */
  readonly #coefficients: Quad[][][];

  constructor(polynomials: Readable<'f32x4'>, shape: TileShape, width: number, points: number) {
    const { real, vector, lanes, room, dimensions } = shape;
    this.#shape = shape;
    this.#width = width;
    this.#pitch = room + lanes;
    this.#rows = workgroupArray(real, this.#pitch * (dimensions * points + 1), 'weights');
    this.#coefficients = times(Math.ceil(width / 2 / lanes), (group) => {
      const pieces = times(lanes, (lane) =>
        coefficientsOf(shape, pieceAt(shape, polynomials, coerce('u32', group * lanes + lane))),
      );
      return pieces[0].map((terms, half) =>
        terms.map((_, degree) =>
          construct(
            vector,
            pieces.map((piece) => piece[half][degree]),
          ),
        ),
      );
    });
  }

  #first(point: Word, axis: number): Word {
    return point.mul(this.#pitch * this.#shape.dimensions).add(this.#pitch * axis);
  }

  /** The last pieces mirror the first, so one evaluation gives both. */
  compute(point: Word, axis: number, offset: Value<'f32'>): void {
    const [{ vector, lanes }, first] = [this.#shape, this.#first(point, axis)];
    const backwards = times(lanes, (lane) => lanes - 1 - lane) as [3, 2, 1, 0];
    this.#coefficients.forEach((coefficients, group) => {
      const [even, odd] = halves(coefficients, coerce(vector, offset));
      this.#rows.put(first.add(1 + group * lanes), even.add(odd));
      if (this.#width <= lanes) return;
      const mirror = first.add(1 + this.#width - (group + 1) * lanes);
      this.#rows.put(mirror, shuffle([even.sub(odd)], backwards));
    });
  }

  /** One weight, in every lane. */
  across(point: Word, axis: number, piece: Word | number): Quad {
    return coerce(this.#shape.vector, this.#rows.at(this.#first(point, axis).add(piece).add(1)));
  }

  /** On the last axis, the weights for each vector of complex cells. With a `skip` of 0, a zero comes first. */
  along(point: Word, vectors: number, skip: Word | number): Quad[] {
    const { lanes, dimensions } = this.#shape;
    const first = this.#first(point, dimensions - 1).add(skip);
    const loaded = times(Math.ceil(vectors / 2), (k) =>
      this.#rows.vectorAt(first.add(lanes * k), lanes),
    );
    return times(vectors, (k) => {
      const doubled = times(lanes, (lane) => ((k % 2) * lanes + lane) >> 1) as [0, 0, 1, 1];
      return shuffle([loaded[k >> 1]], doubled);
    });
  }
}
