/** Union–find, in one task. A node's parent is never above it, so a root is its component's smallest node. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  input,
  kernel,
  loopWhile,
  range,
  shuffle,
  storage,
  u32,
  u32x4,
  variable,
  variants,
  workgroupArray,
  type Writable,
} from '@isobit/ir';
import { TASK, type Word } from './ordering.ts';

const BLOCK = 256;
/** How far the ends of a block's edges climb before any is joined. */
const EARLY_HOPS = 3;

/** It halves the path on its way. */
function rootOf(parents: Writable<'u32'>, start: Word): Word {
  const node = variable(start, 'node');
  loopWhile(
    () => parents.at(node).ne(node),
    () => {
      const above = parents.at(parents.at(node));
      parents.put(node, above);
      node.set(above);
    },
  );
  return node.get();
}

const uniteEdges = variants(() =>
  kernel(
    'forestUniteEdges',
    { records: input(u32x4), parents: storage(u32), chosen: storage(u32) },
    ({ records, parents, chosen }) => {
      const ends = workgroupArray(u32, 2 * BLOCK, 'ends');
      const uniteBlock = (first: Word): void => {
        const size = records.length.sub(first).min(BLOCK).named('size');
        range(0, size, (k) => ends.put(k.mul(2), shuffle([records.at(first.add(k))], [0, 1])));
        // This loop is short and never branches on what it loads, so its cache misses overlap.
        range(0, EARLY_HOPS, () =>
          range(0, size.mul(2), (k) => ends.put(k, parents.at(ends.at(k)))),
        );
        range(0, size, (k) => {
          const { x, y, z: edge } = records.at(first.add(k));
          const [a, b] = [0, 1].map((side) => rootOf(parents, ends.at(k.mul(2).add(side))));
          for (const node of [x, y]) parents.put(node, a.min(b));
          parents.put(a.max(b), a.min(b));
          chosen.put(edge.shr(5), chosen.at(edge.shr(5)).or(u32(a.ne(b)).shl(edge)));
        });
      };
      range(0, records.length, uniteBlock, { step: BLOCK });
      range(0, parents.length, (node) => parents.put(node, parents.at(parents.at(node))));
    },
    TASK,
  ),
);

/** Joins the ends of each edge in turn, and flags those that were apart. Each parent is then a root. */
export function unite(
  engine: Engine,
  records: DeviceBuffer<'u32x4'>,
  parents: DeviceBuffer<'u32'>,
  chosen: DeviceBuffer<'u32'>,
): void {
  engine.run(uniteEdges(), 1, { records, parents, chosen });
}
