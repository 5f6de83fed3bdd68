/** A division of all space into regions that hold about as many splats as is wanted. */
import { identityOrder, selectNth, widestAxis } from './kd-tree.ts';
import { POINT, type Sample } from './sample.ts';

export interface Cut {
  readonly axis: number;
  readonly at: number;
}

/** A region's number, or a cut with what lies below it and what does not. */
export type Node = number | (Cut & { readonly below: Node; readonly above: Node });

export interface Partition {
  readonly root: Node;
  /** The splats that each region is expected to hold. Regions that follow one another are near. */
  readonly sizes: readonly number[];
}

/** `forced` may give a cut for some of the sample's points, however few they are. */
export function partitionOf(
  { points, weight, count }: Sample,
  most: number,
  forced?: (members: Uint32Array) => Cut | undefined,
): Partition {
  const sizes: number[] = [];
  function medianCut(members: Uint32Array): Cut | undefined {
    if (members.length * weight <= most) return undefined;
    const axis = widestAxis(points, POINT, members, 0, members.length);
    const middle = members.length >> 1;
    selectNth(members, points, POINT, axis, [0, middle, members.length]);
    const values = Array.from(members, (member) => points[POINT * member + axis]);
    const median = values[middle];
    if (values.some((value) => value < median)) return { axis, at: median };
    const next = values.reduce((least, v) => (v > median ? Math.min(least, v) : least), Infinity);
    return { axis, at: next };
  }
  function split(members: Uint32Array): Node {
    const cut = forced?.(members) ?? medianCut(members);
    const isBelow = (member: number): boolean => !cut || points[POINT * member + cut.axis] < cut.at;
    const [below, above] = [members.filter(isBelow), members.filter((member) => !isBelow(member))];
    if (!cut || below.length === 0 || above.length === 0)
      return sizes.push(members.length * weight) - 1;
    return { axis: cut.axis, at: cut.at, below: split(below), above: split(above) };
  }
  return { root: split(identityOrder(count)), sizes };
}

/** The region of the point whose x, y and z are at `at`. */
export function regionOf({ root }: Partition, rows: Float32Array, at: number): number {
  let node = root;
  while (typeof node !== 'number') node = rows[at + node.axis] < node.at ? node.below : node.above;
  return node;
}
