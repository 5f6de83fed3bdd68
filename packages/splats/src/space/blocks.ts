/** Sorts a file's splats by place, in memory that does not grow with their number. */
import { isZeroQuaternion } from '../edit/place.ts';
import { keepRows, repack } from '../edit/rewrite.ts';
import {
  fileError,
  packedColumns,
  packedLayout,
  type ShDegree,
  type SplatFile,
} from '../files/splat-file.ts';
import type { Pass } from '../grid/passes.ts';
import { placesOf } from '../grid/places.ts';
import { NO_CELL } from '../grid/rows.ts';
import type { Survey } from '../grid/survey.ts';
import { CellSorter } from '../output/cell-order.ts';
import { gatherRows, KdTree } from './kd-tree.ts';
import { partitionOf, regionOf } from './partition.ts';
import { Shelves } from './shelves.ts';

/** A block is meant to have half as many splats at most, and never has more. */
export const MOST_BLOCK = 1 << 16;

/** Packed rows of the splats that are not dropped, with no zero quaternion. Each array is reused. */
export function keptRows(
  pass: Pass,
  file: SplatFile,
  degree: ShDegree,
): AsyncGenerator<Float32Array> {
  const columns = packedColumns(file, degree);
  const { stride, rotation } = packedLayout(degree);
  const buffers = [new Float32Array(0), new Float32Array(0)];
  return pass.over(file, async (chunk, given) => {
    buffers.reverse();
    if (buffers[0].length < chunk.count * stride)
      buffers[0] = new Float32Array(chunk.count * stride);
    const rows = repack(given, file.layout.stride, columns, buffers[0]);
    const places = await placesOf(pass.engine, chunk, file.shDegree).read();
    for (let at = rotation; at < rows.length; at += stride)
      if (isZeroQuaternion(rows, at)) rows[at] = 1;
    return keepRows(rows, stride, (at) => places[(2 * at) / stride] !== NO_CELL);
  });
}

/** Puts each kept splat on the shelf that `shelfOf` names, in the file's order. */
export async function shelve(
  pass: Pass,
  { file, kept }: Survey,
  degree: ShDegree,
  shelfCount: number,
  shelfOf: (rows: Float32Array, at: number) => number,
): Promise<Shelves> {
  const { stride } = packedLayout(degree);
  const shelves = new Shelves(4 * stride * file.count);
  const sorter = new CellSorter(shelfCount, (shelf) => shelf);
  let [sorted, found] = [new Float32Array(0), 0];
  try {
    for await (const rows of keptRows(pass, file, degree)) {
      const numbers = new Uint32Array(rows.length / stride);
      for (let k = 0; k < numbers.length; k++) numbers[k] = shelfOf(rows, k * stride);
      const { rows: order, cells, starts } = sorter.sort(numbers)!;
      if (sorted.length < rows.length) sorted = new Float32Array(rows.length);
      gatherRows(rows, stride, order, sorted);
      found += numbers.length;
      cells.forEach((shelf, k) =>
        shelves.add(shelf, sorted.subarray(stride * starts[k], stride * starts[k + 1])),
      );
    }
    if (found !== kept) throw fileError(file, 'its splats changed while it was being read');
    return shelves;
  } catch (error) {
    shelves.close();
    throw error;
  }
}

/** The kept splats as packed rows, in blocks that are each compact in space. Each array is reused. */
export async function* blocksOf(
  pass: Pass,
  survey: Survey,
  degree: ShDegree,
): AsyncGenerator<Float32Array> {
  const partition = partitionOf(survey.sample, MOST_BLOCK / 2);
  const { length } = partition.sizes;
  const shelves = await shelve(pass, survey, degree, length, (rows, at) =>
    regionOf(partition, rows, at),
  );
  try {
    const buffer = new Float32Array(
      packedLayout(degree).stride * Math.min(MOST_BLOCK, survey.kept),
    );
    for (let shelf = 0; shelf < length; shelf++) yield* shelves.read(shelf, buffer);
  } finally {
    shelves.close();
  }
}

/** The kept splats with neighbours side by side, in whole runs of `run`. Each array is reused. */
export async function* sortedRows(
  pass: Pass,
  survey: Survey,
  degree: ShDegree,
  run = 1,
): AsyncGenerator<Float32Array> {
  const { stride } = packedLayout(degree);
  const buffer = new Float32Array(stride * (Math.min(MOST_BLOCK, survey.kept) + run));
  let held = 0;
  for await (const rows of blocksOf(pass, survey, degree)) {
    const { order } = new KdTree(rows, stride, run, held);
    gatherRows(rows, stride, order, buffer.subarray(stride * held));
    const count = held + order.length;
    held = count % run;
    yield buffer.subarray(0, stride * (count - held));
    buffer.copyWithin(0, stride * (count - held), stride * count);
  }
  if (held > 0) yield buffer.subarray(0, stride * held);
}
