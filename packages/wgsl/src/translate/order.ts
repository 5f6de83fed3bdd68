/** The order of a shader's invocations, where its workgroups exist only in the ids. */
import {
  contentionOf,
  dependenceOf,
  isConstant,
  prepared,
  u32,
  type Grid,
  type Kernel,
} from '@isobit/ir';
import type { Word } from '../builtins/table.ts';

/** Whether taking the count row by row, which is quicker, could give another result than WGSL's order. */
export function showsWorkgroupOrder(
  source: Kernel,
  { workgroup: [, height, depth] }: Grid,
): boolean {
  if (height * depth === 1) return false;
  const kernel = prepared(source);
  const { ordered, scatters } = contentionOf(kernel);
  if (ordered.length > 0 || scatters.length === 0) return ordered.length > 0;
  const byId = dependenceOf(kernel.body, ({ expression }) => expression.kind === 'builtin');
  const byData = dependenceOf(
    kernel.body,
    ({ expression, result }) => expression.kind === 'load' && byId.varying.has(result.id),
  );
  return scatters
    .flatMap(({ sites }) => sites)
    .some(({ access: { index } }) => !isConstant(index) && byData.varying.has(index.id));
}

/** A position in a box that is taken a workgroup at a time. Those at its far edges are cut short. */
export function byWorkgroups(index: Word, extent: readonly Word[], sides: readonly Word[]): Word[] {
  const [corner, size] = [[u32(0), u32(0), u32(0)], [...extent]];
  let left = index;
  for (const axis of [2, 1, 0]) {
    const slab = size.reduce((volume, side, k) => volume.mul(k === axis ? sides[k] : side), u32(1));
    corner[axis] = left.div(slab).mul(sides[axis]);
    size[axis] = extent[axis].sub(corner[axis]).min(sides[axis]);
    left = left.rem(slab);
  }
  const row = left.div(size[0]);
  return [left.rem(size[0]), row.rem(size[1]), row.div(size[1])].map((id, k) => id.add(corner[k]));
}
