/** How Kruskal's kernels read weights. The layout is in uniforms, so each kernel serves every graph. */
import { u32, uniform, type Handles, type Value } from '@isobit/ir';
import type { DeviceGraph } from '../device-graph.ts';
import { orderedWords, orderParameters } from '../edge-order.ts';

export type Word = Value<'u32'>;
export const TASK = { workgroupSize: 1, anyOrder: true };

/** `isDouble` is 1 where a weight has two words. With no weights, every load gives zero. */
export const weightParameters = { ...orderParameters, isDouble: uniform(u32) };
type Weights = Handles<typeof weightParameters>;

export function weightArguments({
  order,
  layout,
}: DeviceGraph): DeviceGraph['order'] & { isDouble: number } {
  return { ...order, isDouble: Number(layout === 'f64' || layout === 'shortF64') };
}

/** An edge's weight, as two words that rise in the order asked for. */
export function weightOf(
  { weights, flip, isDouble }: Weights,
  edge: Word,
): [high: Word, low: Word] {
  const first = edge.shl(isDouble);
  return orderedWords(weights.at(first.add(isDouble)), weights.at(first).and(isDouble.neg()), flip);
}
