/** Finds for each cluster the one that it would cost least to merge with, among a group of its like. */
import {
  f32,
  f32x4,
  input,
  kernel,
  output,
  range,
  select,
  u32,
  variable,
  variants,
} from '@isobit/ir';
import type { Pass } from '../grid/passes.ts';
import { gatherRows, identityOrder, selectNth } from '../space/kd-tree.ts';

export interface Clusters {
  /** Floats in a mean, which is a multiple of four. */
  readonly width: number;
  readonly means: Float32Array;
  readonly sizes: Float32Array;
}

const GROUP = 1024;
const GROUPS_AT_ONCE = 16;
const PROBES = 128;
const PROBE_ROUNDS = 3;
const NEVER = 3e38;

/** The cost is Ward's: how much the merging adds to the squared error. */
const findPartners = variants((vectors: number) =>
  kernel(
    `findPalettePartnersOf${4 * vectors}`,
    { means: input(f32x4), sizes: input(f32), partners: output(u32), costs: output(f32) },
    ({ means, sizes }, index) => {
      const own = Array.from({ length: vectors }, (_, k) => means.at(index.mul(vectors).add(k)));
      const size = sizes.at(index).named('size');
      const [partner, least] = [variable(index, 'partner'), variable(f32(NEVER), 'least')];
      const first = index.sub(index.rem(GROUP)).named('first');
      range(first, first.add(GROUP).min(sizes.length), (other) => {
        const [x, y, z, w] = own
          .map((vector, k) => vector.sub(means.at(other.mul(vectors).add(k))))
          .map((apart) => apart.mul(apart))
          .reduce((a, b) => a.add(b))
          .lanes();
        const otherSize = sizes.at(other);
        const cost = x
          .add(y)
          .add(z.add(w))
          .mul(size.mul(otherSize).div(size.add(otherSize)));
        const isBetter = cost.lt(least).and(other.ne(index));
        partner.set(select(isBetter, other, partner));
        least.set(select(isBetter, cost, least));
      });
      return { partners: partner, costs: least };
    },
  ),
);

/** A direction along which some means spread widely, by power iteration on a few of them. */
function wideDirection(
  { width, means }: Clusters,
  members: Uint32Array,
  random: () => number,
): Float64Array {
  const pick = (): number => width * members[Math.floor(random() * members.length)];
  const differences = Array.from({ length: PROBES }, () => {
    const [a, b] = [pick(), pick()];
    return new Float64Array(width).map((_, k) => means[a + k] - means[b + k]);
  });
  let direction = new Float64Array(width).map(() => random() - 0.5);
  for (let round = 0; round < PROBE_ROUNDS; round++) {
    const next = new Float64Array(width);
    for (const difference of differences) {
      let along = 0;
      for (let k = 0; k < width; k++) along += difference[k] * direction[k];
      for (let k = 0; k < width; k++) next[k] += along * difference[k];
    }
    direction = next;
  }
  return direction;
}

/** An order in which each `GROUP` of clusters are alike. The groups differ from call to call. */
function grouped(clusters: Clusters, random: () => number): Uint32Array {
  const { width, means, sizes } = clusters;
  const [order, keys] = [identityOrder(sizes.length), new Float64Array(sizes.length)];
  function split(low: number, high: number): void {
    const groups = Math.ceil((high - low) / GROUP);
    if (groups === 1) return;
    const direction = wideDirection(clusters, order.subarray(low, high), random);
    for (let at = low; at < high; at++) {
      let along = 0;
      for (let k = 0; k < width; k++) along += means[width * order[at] + k] * direction[k];
      keys[order[at]] = along;
    }
    const middle = low + GROUP * Math.max(1, Math.round(groups * (0.35 + 0.3 * random())));
    selectNth(order, keys, 1, 0, [low, middle, high]);
    split(low, middle);
    split(middle, high);
  }
  split(0, order.length);
  return order;
}

export async function partnersOf(
  pass: Pass,
  clusters: Clusters,
  random: () => number,
): Promise<{ partners: Uint32Array; costs: Float32Array }> {
  const { engine } = pass;
  const { width, means, sizes } = clusters;
  const order = grouped(clusters, random);
  const [partners, costs] = [new Uint32Array(order.length), new Float32Array(order.length)];
  const buffer = new Float32Array(width * Math.min(order.length, GROUP * GROUPS_AT_ONCE));
  for (let first = 0; first < order.length; first += GROUP * GROUPS_AT_ONCE) {
    const members = order.subarray(first, first + GROUP * GROUPS_AT_ONCE);
    const [places, least] = await pass.queue(() => {
      const found = engine.run(findPartners(width / 4), members.length, {
        means: engine.buffer(gatherRows(means, width, members, buffer), f32x4),
        sizes: engine.buffer(gatherRows(sizes, 1, members)),
      });
      return Promise.all([found.partners.read(), found.costs.read()]);
    });
    members.forEach((member, k) => {
      partners[member] = members[places[k]];
      costs[member] = least[k];
    });
    await pass.advance(0);
  }
  return { partners, costs };
}
