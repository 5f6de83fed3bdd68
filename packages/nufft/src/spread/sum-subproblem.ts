/** The inner loop of spreading on the CPU. */
import { partitionPoint } from '@isobit/engine';
import {
  coerce,
  input,
  range,
  select,
  shuffle,
  u32,
  variable,
  when,
  workgroupArray,
  type Handles,
  type Value,
  type Writable,
} from '@isobit/ir';
import { productOf, times } from '../lists.ts';
import { entering } from '../scaling.ts';
import { CHUNK, opensWithPile, splitIndex, type TileShape, type Word } from './bins.ts';
import { pointParameters } from './sorted-points.ts';
import { cornerInTile, eachChunk } from './task-tile.ts';

// oxlint-disable-next-line typescript/explicit-function-return-type
export const sourceParameters = (shape: TileShape) => ({
  ...pointParameters(shape),
  order: input(u32),
  values: input(shape.complex),
  peak: input(u32),
});

/** With more vectors than this to a point, its planes are taken in a loop. */
const MOST_UNROLLED = 256;

export function sumSubproblem(
  given: Handles<ReturnType<typeof sourceParameters>>,
  shape: TileShape,
  width: number,
  subproblem: Value<'u32x4'>,
  tile: Writable<'f32'>,
): void {
  const { dimensions, strides, lanes } = shape;
  const enter = entering(given.peak, shape.precision);
  const strengths = workgroupArray(shape.complex, CHUNK, 'strengths');
  // Starting on an even cell lets a load take its value straight from the last point's store. With
  // several rows to overlap, that is only worth having where it adds no vector.
  const isAligned = lanes === 4 && (dimensions === 1 || width % 2 === 1);
  const vectors = Math.ceil((width + Number(isAligned)) / (lanes / 2));
  const cornerOf = (key: Word): Word => cornerInTile(shape, isAligned ? key.shr(1).shl(1) : key);

  const footprint = [...times(dimensions - 1, () => width), vectors];
  const earlier = workgroupArray(shape.vector, productOf(footprint), 'earlier');
  const eachVector = (key: Word, visit: (place: Word, vector: Word) => void): void =>
    range(0, productOf(footprint), (vector) => {
      const steps = splitIndex(vector, footprint).map((step, axis) =>
        step.mul(axis < dimensions - 1 ? 2 * strides[axis] : lanes),
      );
      visit(
        steps.reduce((place, step) => place.add(step), cornerOf(key)),
        vector,
      );
    });

  eachChunk(given, shape, width, subproblem, (first, count, weights) => {
    const firstKey = given.keys.at(first);
    const piled = variable(u32(0), 'piled');
    when(opensWithPile(given.keys, first, subproblem.y, subproblem.z), () => {
      piled.set(
        partitionPoint(u32(0), count, (point) => given.keys.at(first.add(point)).eq(firstKey)),
      );
      eachVector(firstKey, (place, vector) => {
        earlier.put(vector, tile.vectorAt(place, lanes));
        tile.put(place, coerce(shape.vector, 0));
      });
    });
    // A loop of its own keeps many cache misses in flight.
    range(0, count, (point) =>
      strengths.put(point, given.values.at(given.order.at(first.add(point)))),
    );
    const addPoint = (point: Word): void => {
      const key = given.keys.at(first.add(point));
      const corner = cornerOf(key);
      const strength = enter(
        shuffle([strengths.at(point)], times(lanes, (lane) => lane % 2) as [0, 1, 0, 1]),
      );
      const along = weights.along(point, vectors, isAligned ? key.not().and(1) : 1);
      const inner =
        dimensions > 1 ? times(width, (k) => weights.across(point, dimensions - 2, k)) : [];
      const add = (axis: number, start: Word, ahead: number, shares: Value<'f32x4'>[]): void => {
        if (axis === dimensions - 1) {
          return shares.forEach((share, vector) => {
            const place = start.add(ahead + lanes * vector);
            tile.put(place, tile.vectorAt(place, lanes).add(share));
          });
        }
        const weighed = (weight: Value<'f32x4'>): Value<'f32x4'>[] =>
          shares.map((share) => share.mul(weight));
        if (productOf(footprint.slice(axis)) > MOST_UNROLLED) {
          return range(0, width, (piece) =>
            add(
              axis + 1,
              start.add(piece.mul(2 * strides[axis])),
              ahead,
              weighed(weights.across(point, axis, piece)),
            ),
          );
        }
        for (let piece = 0; piece < width; piece++) {
          const weight =
            axis === dimensions - 2 ? inner[piece] : weights.across(point, axis, piece);
          add(axis + 1, start, ahead + 2 * piece * strides[axis], weighed(weight));
        }
      };
      add(
        0,
        corner,
        0,
        along.map((weight) => strength.mul(weight)),
      );
    };
    // The pile and then the rest, in a loop so that the body is compiled once.
    range(0, 2, (stage) => {
      const isPile = stage.eq(0);
      range(select(isPile, u32(0), piled.get()), select(isPile, piled.get(), count), addPoint);
      when(isPile.and(piled.gt(0)), () =>
        eachVector(firstKey, (place, vector) =>
          tile.put(place, earlier.at(vector).add(tile.vectorAt(place, lanes))),
        ),
      );
    });
  });
}
