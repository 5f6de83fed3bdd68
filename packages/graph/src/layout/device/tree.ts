/**
 * The Barnes–Hut tree: a binary radix tree over Morton keys, in which every cell finds its own range
 * and links by searching (Karras, 2012), so it is built by gathers alone. A leaf is a largest cell
 * of at most `LEAF_BODIES`. Leaf `k` is cell `2k`, and the branch that starts or ends there `2k + 1`.
 */
import { partitionPoint, type DeviceBuffer, type Engine } from '@isobit/engine';
import {
  dot,
  exit,
  f32,
  f32x4,
  input,
  kernel,
  output,
  select,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  when,
  type Readable,
  type Value,
} from '@isobit/ir';
import { compact, gather } from '@isobit/primitives';
import { sortAlongCurve } from './curve.ts';
import { asPosition, pack, spatial, type Dimensions } from './space.ts';
import { buildPyramid, pyramidParameters, summaryOfRange } from './summaries.ts';

type Index = Value<'u32'>;
type Keys = Record<'coarse' | 'fine', Readable<'u32'>>;

export const LEAF_BODIES = 32;
export const NO_CELL = 0xffffffff;

/** So large that only a cell of no width is ever taken whole: theta 0. */
const LARGEST_INVERSE_THETA = 0x40000000;

/** One more than the leading bits that two bodies' keys share, with their places breaking ties. */
function sharedBits({ coarse, fine }: Keys, a: Index, b: Index): Index {
  const shared = variable(coarse.at(a).xor(coarse.at(b)).leadingZeros(), 'shared');
  when(shared.eq(32), () => {
    const differing = fine.at(a).xor(fine.at(b));
    shared.set(
      select(differing.eq(0), a.xor(b).leadingZeros().add(64), differing.leadingZeros().add(32)),
    );
  });
  return select(b.lt(coarse.length), shared.add(1), 0);
}

/** A leaf starts at a body if the cell that is split just before it is too large to be a leaf. */
const markLeaves = variants(() =>
  kernel(
    'markLeafStarts',
    { coarse: input(u32), fine: input(u32), starts: output(u32) },
    (keys, body) => {
      const depth = sharedBits(keys, body, body.sub(1)).named('depth');
      const isInCell = (other: Index): Value<'bool'> => sharedBits(keys, body, other).ge(depth);
      // Most cells are too small to reach half a leaf to either side.
      when(isInCell(body.sub(LEAF_BODIES / 2 + 1)).or(isInCell(body.add(LEAF_BODIES / 2))), () => {
        const earliest = body.max(LEAF_BODIES).sub(LEAF_BODIES);
        const first = partitionPoint(earliest, body, (other) => isInCell(other).not());
        keys.starts.set(u32(isInCell(first.add(LEAF_BODIES))));
      });
    },
  ),
);

const countCells = variants(() =>
  kernel('countCells', { leafCount: input(u32), cellCount: output(u32) }, ({ leafCount }) => ({
    cellCount: leafCount.at(0).mul(2),
  })),
);

/** A branch's first and last leaves and its first child. `shared` compares two leaves. */
function branchAt(leaf: Index, leafCount: Index, shared: (a: Index, b: Index) => Index): Index[] {
  const [before, after] = [shared(leaf, leaf.sub(1)), shared(leaf, leaf.add(1))];
  const [opensHere, outside] = [after.gt(before).named('opensHere'), before.min(after)];
  const boundary = partitionPoint(
    select(opensHere, leaf, 0),
    select(opensHere, leafCount, leaf),
    (other) => shared(leaf, other).gt(outside).eq(opensHere),
  );
  const [first, last] = [
    select(opensHere, leaf, boundary),
    select(opensHere, boundary.sub(1), leaf),
  ];
  const depth = shared(first, last).named('depth');
  const split = partitionPoint(first, last, (other) => shared(first, other).gt(depth)).sub(1);
  return [first, last, split.mul(2).add(u32(split.ne(first)))];
}

/**
 * A cell's centre is a body that stands for all of its own. Its links are: the squared distance
 * from which it does so, the cell after it, and either a leaf's range or a branch's first child and 0.
 */
const describeCells = variants((dimensions: Dimensions, sized: boolean) =>
  kernel(
    `describeCells${dimensions}d${sized ? 'Sized' : ''}`,
    {
      inverseTheta: uniform(f32),
      coarse: input(u32),
      fine: input(u32),
      leafCount: input(u32),
      leafStarts: input(u32),
      ...pyramidParameters,
      centres: output(f32x4),
      links: output(u32x4),
    },
    (handles, cell) => {
      const { inverseTheta, leafStarts, bodies } = handles;
      const leafCount = handles.leafCount.at(0).named('leaves');
      when(cell.add(1).eq(leafCount.mul(2)), exit);
      const startOf = (leaf: Index): Index =>
        select(leaf.lt(leafCount), leafStarts.at(leaf), bodies.length);
      const shared = (a: Index, b: Index): Index => sharedBits(handles, startOf(a), startOf(b));

      const isBranch = cell.and(1).eq(1).named('isBranch');
      const [first, last, child] = ['firstLeaf', 'lastLeaf', 'child'].map((name) =>
        variable(cell.shr(1), name),
      );
      when(isBranch, () => {
        const found = branchAt(cell.shr(1), leafCount, shared);
        [first, last, child].forEach((held, k) => held.set(found[k]));
      });
      const next = last.add(1).named('nextLeaf');
      const nextCell = next.mul(2).add(u32(shared(next, next.add(1)).gt(shared(last.get(), next))));
      const [from, end] = [startOf(first.get()).named('from'), startOf(next).named('end')];

      const summary = summaryOfRange(handles, from, end, sized);
      const [moment, low, high] = summary.map((part) => spatial(part, dimensions));
      const centre = asPosition(moment.div(summary[0].w).clamp(low, high)).named('centre');
      const width = high
        .sub(low)
        .lanes()
        .reduce((a, b) => a.max(b))
        .named('width');
      const [reach, corner] = [width.mul(inverseTheta), high.sub(centre).max(centre.sub(low))];
      // Whatever theta is, a cell never stands in for its bodies at a place inside its own box.
      const opening = reach.mul(reach).max(dot(corner, corner).mul(1.01)).named('opening');
      return {
        centres: pack(centre, summary[0].w),
        links: u32x4(
          opening.bitcast('u32'),
          select(next.lt(leafCount), nextCell, NO_CELL),
          select(isBranch, child.get(), from),
          select(isBranch, 0, end),
        ),
      };
    },
  ),
);

export interface Tree {
  /** Where each sorted body came from. */
  readonly order: DeviceBuffer<'u32'>;
  readonly bodies: DeviceBuffer<'f32x4'>;
  readonly sizes: DeviceBuffer<'f32'>;
  readonly leafCount: DeviceBuffer<'u32'>;
  readonly leafStarts: DeviceBuffer<'u32'>;
  readonly centres: DeviceBuffer<'f32x4'>;
  readonly links: DeviceBuffer<'u32x4'>;
}

export interface Swarm {
  readonly dimensions: Dimensions;
  readonly bodies: DeviceBuffer<'f32x4'>;
  /** Each body's radius, or empty if they are points. */
  readonly sizes: DeviceBuffer<'f32'>;
}

export function buildTree(engine: Engine, swarm: Swarm, theta: number): Tree {
  return engine.scope(() => {
    const { order, coarse, fine } = sortAlongCurve(engine, swarm.bodies, swarm.dimensions);
    const sized = swarm.sizes.length > 0;
    const bodies = gather(engine, swarm.bodies, order);
    const sizes = sized ? gather(engine, swarm.sizes, order) : engine.scratch(f32, 0);
    const { starts } = engine.run(markLeaves(), bodies.length, { coarse, fine });
    const { values: leafStarts, count: leafCount } = compact(engine, 'indices', starts);
    const { cellCount } = engine.run(countCells(), 1, { leafCount });

    const max = 2 * bodies.length;
    const shape = {
      bodies,
      sizes,
      leafCount,
      leafStarts,
      centres: engine.scratch(f32x4, max),
      links: engine.scratch(u32x4, max),
    };
    engine.run(
      describeCells(swarm.dimensions, sized),
      { buffer: cellCount, max },
      {
        inverseTheta: Math.min(1 / theta, LARGEST_INVERSE_THETA),
        coarse,
        fine,
        ...buildPyramid(engine, bodies, sizes),
        ...shape,
      },
    );
    return { order, ...shape };
  });
}
