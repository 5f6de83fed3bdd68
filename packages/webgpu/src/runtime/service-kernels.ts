/** The kernels that the back end runs for its own purposes. */
import {
  input,
  kernel,
  lower,
  output,
  select,
  storage,
  u32,
  u32x4,
  uniform,
  variants,
  when,
  type Kernel,
  type Value,
} from '@isobit/ir';
import { WGSL_TARGET } from '../wgsl/shader.ts';

export type Grid = readonly [number, number, number];

/** Lays workgroups out with at most `side` along an axis, and few to spare. */
export function gridOf(groups: number, side: number): Grid {
  const z = Math.max(Math.ceil(groups / (side * side)), 1);
  const y = Math.max(Math.ceil(groups / (side * z)), 1);
  return [Math.ceil(groups / (y * z)), y, z];
}

/** A run of workgroups that is dispatched by itself. */
export interface Slice {
  readonly first: number;
  readonly span: number;
}

/** Runs of at most `most`. All but the last fill their grids, so no workgroup runs twice. */
export function slicesOf(groups: number, most: number, side: number): Slice[] {
  if (groups <= most) return [{ first: 0, span: groups }];
  const span = most > side ? Math.min(most - (most % side), side * side) : most;
  return Array.from({ length: Math.ceil(groups / span) }, (_, slice) => ({
    first: slice * span,
    span: Math.min(groups - slice * span, span),
  }));
}

function divideUp(a: Value<'u32'>, b: Value<'u32'>): Value<'u32'> {
  return select(a.eq(0), u32(0), a.sub(1).div(b).add(1));
}

/** `gridOf` for a count that lives on the device. It writes the grid of a slice, and then the count. */
export const launchKernel: () => Kernel = /* @__PURE__ */ variants(() => {
  const parameters = {
    position: uniform(u32),
    most: uniform(u32),
    size: uniform(u32),
    side: uniform(u32),
    first: uniform(u32),
    span: uniform(u32),
    counts: input(u32),
    out: output(u32x4),
  };
  const built = kernel(
    'launch',
    parameters,
    ({ position, most, size, side, first, span, counts }) => {
      const count = counts.at(position).min(most);
      const groups = divideUp(count, size).max(first).sub(first).min(span);
      const rows = divideUp(groups, side);
      const z = divideUp(rows, side).max(1);
      const y = divideUp(rows, z).max(1);
      return { out: u32x4(divideUp(groups, y.mul(z)), y, z, count) };
    },
  );
  return lower(built, WGSL_TARGET);
});

/** Fills from word `start` to the end of its binding, one aligned vector per invocation. */
export const fillKernel: () => Kernel = /* @__PURE__ */ variants(() => {
  const parameters = { start: uniform(u32), word: uniform(u32), out: storage(u32) };
  const built = kernel('fill', parameters, ({ start, word, out }, index) => {
    const first = start.div(4).add(index).mul(4);
    const filled = u32x4(word, word, word, word);
    when(
      first.ge(start),
      () => out.put(first, filled),
      () => {
        const isKept = u32x4(first, first.add(1), first.add(2), first.add(3)).lt(start);
        out.put(first, select(isKept, out.vectorAt(first, 4), filled));
      },
    );
  });
  return lower(built, WGSL_TARGET);
});
