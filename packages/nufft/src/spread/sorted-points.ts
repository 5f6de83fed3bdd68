/** Points in the order of their cells, cut into subproblems. This is all that a plan keeps of them. */
import { DeviceBuffer, disposeBuffers, partitionPoint, type Engine } from '@isobit/engine';
import {
  input,
  InputError,
  kernel,
  lanesOf,
  output,
  scalarOf,
  u32,
  u32x2,
  u32x4,
  uniform,
  variants,
} from '@isobit/ir';
import { gather } from '@isobit/primitives';
import { checkFinite, checkFits, classOf, MOST_ELEMENTS } from '../checks.ts';
import { productOf } from '../lists.ts';
import { readOnce } from '../release.ts';
import type { Window } from '../window.ts';
import {
  binCountsOf,
  describeBins,
  tileShape,
  type TileShape,
  type GridArguments,
} from './bins.ts';
import { foldPoints, type Coordinates, type Placed } from './fold.ts';
import { sortByCellOperation, type Ordering } from './sort-by-cell.ts';
import { cutBins, layerTables, partEnds } from './subproblems.ts';

// oxlint-disable-next-line typescript/explicit-function-return-type
export const pointParameters = ({ real, quad }: TileShape) => ({
  keys: input(u32),
  /** For each point and axis. */
  offsets: input(real),
  polynomials: input(quad),
});

export interface SortedPoints extends Ordering {
  readonly count: number;
  readonly sides: readonly number[];
  readonly shape: TileShape;
  readonly grid: GridArguments;
  readonly points: {
    readonly keys: DeviceBuffer<'u32'>;
    readonly offsets: DeviceBuffer<'f32'>;
    readonly polynomials: DeviceBuffer<'f32x4'>;
  };
  /** See `Cut` and `layerTables` for these. */
  readonly bins: DeviceBuffer<'u32x4'>;
  readonly subproblems: DeviceBuffer<'u32x4'>;
  readonly partCount: number;
  readonly denseCount: number;
  readonly mostParts: number;
  readonly binsByColour: DeviceBuffer<'u32'>;
  readonly colourStarts: readonly number[];
  readonly partLayers: DeviceBuffer<'u32x2'>;
  readonly layerParts: DeviceBuffer<'u32x2'>;
}

const MOST_KEYS = 0x80000000;

/** How many points there are. That they are finite is checked as they are sorted. */
export function countPoints(what: string, points: Coordinates, dimensions: number): number {
  const isOnDevice = points instanceof DeviceBuffer;
  const isFloats = isOnDevice
    ? ['f32', 'f64'].includes(scalarOf(points.type)) &&
      [1, dimensions].includes(lanesOf(points.type))
    : /^Float(32|64)Array$/.test(classOf(points));
  if (!isFloats) {
    const given = isOnDevice ? `a buffer of ${points.type}` : classOf(points);
    throw new InputError(
      `${what} must be a Float32Array or Float64Array, ${dimensions} to a point, not ${given}`,
    );
  }
  const numbers = isOnDevice ? points.length * lanesOf(points.type) : points.length;
  if (numbers % dimensions !== 0)
    throw new InputError(`${what}: ${numbers} numbers do not make points of ${dimensions} axes`);
  if (numbers / dimensions > MOST_ELEMENTS)
    throw new InputError(`${numbers / dimensions} ${what} are past the limit of ${MOST_ELEMENTS}`);
  return numbers / dimensions;
}

const startsKernel = variants(() =>
  kernel(
    'startsOfKeys',
    { shift: uniform(u32), keys: input(u32), starts: output(u32) },
    ({ shift, keys }, group) => ({
      starts: partitionPoint(u32(0), keys.length, (at) => keys.at(at).shr(shift).lt(group)),
    }),
  ),
);

/** For each of `groups` values of `key >> shift`, and one more, the first point that has it or a higher. */
export function startsOf(
  engine: Engine,
  keys: DeviceBuffer<'u32'>,
  shift: number,
  groups: number,
): DeviceBuffer<'u32'> {
  return engine.run(startsKernel(), groups + 1, { shift, keys }).starts;
}

/** `count` is from `countPoints`, and each side is at least twice the window's width. */
export async function sortPoints(
  engine: Engine,
  coordinates: Placed,
  count: number,
  sides: readonly number[],
  window: Window,
  signal: AbortSignal | undefined,
): Promise<SortedPoints> {
  checkFits(engine, 'a grid', sides, window.precision);
  const shape = tileShape(sides.length, window);
  const binCounts = binCountsOf(sides, shape);
  const binCount = productOf(binCounts);
  const keyCount = binCount * (1 << shape.cellBits);
  if (keyCount > MOST_KEYS) {
    throw new InputError(
      `a grid of ${sides.join(' × ')} fills bins of ${keyCount} cells, past the limit of ${MOST_KEYS}`,
    );
  }

  const sorted = engine.scope(() => {
    const { uniforms, edges } = describeBins(sides, shape);
    const grid = { ...uniforms, width: window.width, edges: engine.buffer(edges) };
    const folded = foldPoints(engine, coordinates, count, { sides, shape }, grid, keyCount);
    const sortByCell = engine.choose(sortByCellOperation);
    const { keys, offsets, ...ordering } = sortByCell(engine, folded, sides.length, keyCount);
    const polynomials = engine.buffer(window.polynomials(), shape.quad);
    return { grid, ...ordering, points: { keys, offsets, polynomials } };
  });
  try {
    const { keys } = sorted.points;
    const starts = await readOnce(startsOf(engine, keys, shape.cellBits, binCount), signal);
    if (starts[binCount] < count) {
      if (ArrayBuffer.isView(coordinates)) checkFinite('points', coordinates, sides.length);
      throw new InputError('points: a number is not finite');
    }
    const cut = cutBins(starts, binCounts, shape);
    checkFits(engine, 'tiles', [cut.partCount, shape.cells], window.precision);
    const endKeys =
      cut.partCount > 0
        ? await readOnce(
            engine.scope(() => gather(engine, keys, engine.buffer(partEnds(cut)))),
            signal,
          )
        : new Uint32Array();
    const layers = layerTables(cut, endKeys, shape, window.width);
    return engine.scope(() => ({
      ...{ count, sides, shape, ...sorted, ...cut },
      bins: engine.buffer(cut.bins, u32x4),
      subproblems: engine.buffer(cut.subproblems, u32x4),
      binsByColour: engine.buffer(cut.binsByColour),
      partLayers: engine.buffer(layers.partLayers, u32x2),
      layerParts: engine.buffer(layers.layerParts, u32x2),
    }));
  } catch (error) {
    disposeBuffers(sorted);
    throw error;
  }
}
