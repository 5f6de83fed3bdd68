import { input, select, u32, uniform, variable, when, type Handles, type Value } from '@isobit/ir';

/**
 * How weights are stored: not at all, as f32, as f64 whose low words are all zero (as small
 * integers' are), or as any f64.
 */
export type WeightLayout = 'none' | 'f32' | 'shortF64' | 'f64';

/** What a kernel needs to order edges. `flip` is all ones for a maximum forest, else zero. */
export const orderParameters = { weights: input(u32), flip: uniform(u32) };
export type Order = Handles<typeof orderParameters>;

/** Edges are ordered by these words, the most significant first, so no two edges tie. */
export type Key = readonly [high: Value<'u32'>, low: Value<'u32'>, edge: Value<'u32'>];

/** No edge. It is also above the high word of any key. */
export const NONE = 0xffffffff;
const SIGN = 0x80000000;

export function keyOf(layout: WeightLayout, { weights, flip }: Order, edge: Value<'u32'>): Key {
  if (layout === 'none') return [u32(0), u32(0), edge];
  const high = weights.at(layout === 'f32' ? edge : edge.mul(2).add(1));
  const low = layout === 'f64' ? weights.at(edge.mul(2)) : u32(0);
  const ordered = orderedWords(high, low, flip);
  return [ordered[0].named('high'), layout === 'f64' ? ordered[1] : u32(0), edge];
}

/** The two words of a float, or of four floats, as words that rise in the order asked for. */
export function orderedWords<T extends Value<'u32'> | Value<'u32x4'>>(
  highWord: T,
  lowWord: T,
  flip: Value<'u32'>,
): [high: T, low: T] {
  const [high, low] = [highWord, lowWord] as Value<'u32'>[];
  // Negative zero is not above the sign bit alone, so it orders with positive zero.
  const invert = high.or(low.min(1)).gt(SIGN).to(u32).neg().xor(flip);
  return [high.or(SIGN).xor(invert), low.xor(invert)] as [T, T];
}

export function precedes(a: readonly Value<'u32'>[], b: readonly Value<'u32'>[]): Value<'bool'> {
  const isLower = a[0].lt(b[0]);
  return a.length === 1
    ? isLower
    : select(a[0].eq(b[0]), precedes(a.slice(1), b.slice(1)), isLower);
}

/** Which of a key's words can differ between edges. */
export function significantWords(layout: WeightLayout): number[] {
  return layout === 'none' ? [2] : layout === 'f64' ? [0, 1, 2] : [0, 2];
}

/** All edges, those up to the pivot edge in the order, or those that are still live after them. */
export type Band = 'all' | 'light' | 'heavy';

/** Whether an edge is the pivot or comes before it. Its leading word nearly always decides. */
export function isUpTo(
  layout: WeightLayout,
  order: Order,
  edge: Value<'u32'>,
  pivot: Key,
): Value<'bool'> {
  if (layout === 'none') return edge.le(pivot[2]);
  const [high] = keyOf(layout, order, edge);
  const isLight = variable(high.lt(pivot[0]), 'isLight');
  when(high.eq(pivot[0]), () => isLight.set(precedes(pivot, keyOf(layout, order, edge)).not()));
  return isLight.get();
}
