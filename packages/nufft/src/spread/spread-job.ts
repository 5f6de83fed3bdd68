/**
 * What spreading means, to the bit, for every strategy:
 *
 * 1. A point's share of a cell is its strength times its weight on the last axis, then times that
 *    on each other axis, from the first.
 * 2. A subproblem adds its points' shares into its tile as floats, in the sorted order. A
 *    pile's shares are summed from zero first, or the rounding of like addends would build up.
 * 3. The tiles of a dense bin's parts are added in fixed point, in any order. Doubles are
 *    instead added in the parts' order, by Kahan's summation.
 * 4. A cell of the grid adds the tiles that cover it as floats, in the order of their colours.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { ComplexBuffer } from '../complex.ts';
import type { Peak } from '../scaling.ts';
import type { SortedPoints } from './sorted-points.ts';

/** Makes the tables that a strategy needs. `run` is called in a scope. */
export type Prepare = (
  engine: Engine,
  sorted: SortedPoints,
) => {
  readonly tables?: DeviceBuffer;
  /** Values on the grid's side are at the grid's level; those on the points' side are the user's. */
  run(values: ComplexBuffer, peak: Peak): ComplexBuffer;
};
