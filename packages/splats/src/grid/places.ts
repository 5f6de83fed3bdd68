import type { DeviceBuffer, Engine } from '@isobit/engine';
import { kernel, output, select, shuffle, u32x2, u32x4, variants } from '@isobit/ir';
import { coefficientsOf, type ShDegree } from '../files/splat-file.ts';
import {
  across,
  INFINITY,
  MAGNITUDE,
  NO_CELL,
  rankOf,
  rowParameters,
  tripleAt,
  type Chunk,
  type Rows,
  type Word,
  type Words,
} from './rows.ts';

/** The bits of the largest log scale whose size is a finite float. */
const MOST_LOG_SCALE = 0x42b17217;

/** `length` words as vectors, which overlap where four does not divide it. */
export function vectorsAt(given: Rows, at: Word, length: number): Words[] {
  if (length === 3) return [tripleAt(given, at)];
  return Array.from({ length: Math.ceil(length / 4) }, (_, k) =>
    given.rows.vectorAt(at.add(Math.min(4 * k, length - 4)), 4),
  );
}

const placeSplats = variants((degree: ShDegree) =>
  kernel(
    `placeSplatsOfDegree${degree}`,
    { ...rowParameters, places: output(u32x2) },
    (given, index) => {
      const row = index.mul(given.stride).named('row');
      const centre = tripleAt(given, row.add(given.position)).named('centre');
      const largest = [
        centre,
        tripleAt(given, row.add(given.colour)),
        ...vectorsAt(given, row.add(given.sh), 3 * coefficientsOf(degree)),
        given.rows.vectorAt(row.add(given.rotation), 4),
      ]
        .map((bits) => bits.and(MAGNITUDE))
        .reduce((a, b) => a.max(b));
      const shape = tripleAt(given, row.add(given.scale), given.rows.at(row.add(given.opacity)));
      const mostShape = u32x4(MOST_LOG_SCALE, MOST_LOG_SCALE, MOST_LOG_SCALE, INFINITY);
      const isBad = largest
        .ge(INFINITY)
        .or(shape.and(MAGNITUDE).gt(INFINITY))
        .or(shape.bitcast('i32').gt(mostShape.bitcast('i32')));
      const mark = across(select(isBad, u32x4(NO_CELL), 0), 'max');
      return { places: shuffle([rankOf(centre)], [0, 1]).or(mark) };
    },
  ),
);

/** The ranks of each splat's x and y, or `NO_CELL` twice for one that is dropped. */
export function placesOf(engine: Engine, chunk: Chunk, degree: ShDegree): DeviceBuffer<'u32x2'> {
  return engine.run(placeSplats(degree), chunk.count, chunk.args).places;
}
