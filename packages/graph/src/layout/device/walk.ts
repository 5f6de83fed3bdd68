/**
 * What repulsion means. The bodies of a leaf share one walk of the tree, in which a cell is taken
 * whole if it is far enough from the leaf's box. Each body adds up the sources that the walk meets,
 * one after another, so it makes no difference whether bodies go singly or four at a time.
 */
import {
  dot,
  f32x4,
  input,
  range,
  select,
  u32,
  u32x4,
  variable,
  when,
  type Handles,
  type Value,
} from '@isobit/ir';
import { NEAREST, spatial, type Body, type Dimensions, type Vector } from './space.ts';
import { bodyParameters, summarise, summaryOfBody } from './summaries.ts';
import { NO_CELL } from './tree.ts';

type Index = Value<'u32'>;

/** How much harder overlapping discs push, in ForceAtlas2. */
const OVERLAP_PUSH = 100;

export const treeParameters = {
  ...bodyParameters,
  order: input(u32),
  leafCount: input(u32),
  leafStarts: input(u32),
  centres: input(f32x4),
  links: input(u32x4),
};
export type TreeHandles = Handles<typeof treeParameters>;

export interface Walk {
  goesOn(): Value<'bool'>;
  /** Looks at one cell, and passes on the cell itself, a leaf's range of bodies, or nothing. */
  advance(onCell: (centre: Body) => void, onLeaf: (from: Index, end: Index) => void): void;
}

/** A leaf's first body, and the end of its bodies. */
export function bodiesOfLeaf({ links }: TreeHandles, leaf: Index): [Index, Index] {
  const link = links.at(leaf.mul(2)).named('ownLeaf');
  return [link.z, link.w];
}

export function startWalk(
  tree: TreeHandles,
  [from, end]: [Index, Index],
  dimensions: Dimensions,
  sized: boolean,
): Walk {
  const [, low, high] = summarise((add) =>
    range(from, end, (body) => add(summaryOfBody(tree, body, sized))),
  );
  const cell = variable(u32(tree.leafCount.at(0).gt(1)), 'cell');
  return {
    goesOn: () => cell.ne(NO_CELL),
    advance(onCell, onLeaf) {
      const centre = tree.centres.at(cell).named('centre');
      const [opening, next, first, last] = tree.links.at(cell).named('link').lanes();
      const gap = spatial(centre.sub(centre.clamp(low, high)), dimensions).named('gap');
      cell.set(next);
      when(
        dot(gap, gap).ge(opening.bitcast('f32')),
        () => onCell(centre),
        () =>
          when(
            last.eq(0),
            () => cell.set(first),
            () => onLeaf(first, last),
          ),
      );
    },
  };
}

/**
 * A source's push on each unit of mass, axis by axis. The axes are scalars, or hold several bodies.
 * `contact` is the distance at which their discs touch.
 */
export function pushOf(source: Body, axes: readonly Vector[], contact?: Vector): Vector[] {
  const away = axes.map((axis, k) => axis.sub(source.lane(k)).named(`away${'XYZ'[k]}`));
  const square = away.map((part) => part.mul(part)).reduce((a, b) => a.add(b));
  const mass = (square.type === 'f32' ? source.w : f32x4(source.w)) as Vector;
  if (!contact) {
    const strength = mass.div(square.max(NEAREST * NEAREST)).named('strength');
    return away.map((part) => part.mul(strength));
  }
  const gap = square.sqrt().sub(contact).named('gap');
  const apart = mass.div(gap.max(NEAREST).mul(gap.max(NEAREST)));
  const strength = select(gap.gt(0), apart, select(gap.lt(0), mass.mul(OVERLAP_PUSH), 0));
  return away.map((part) => part.mul(strength));
}
