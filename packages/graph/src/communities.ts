/** Louvain's method (Blondel and others, 2008), on the host. It counts edges and ignores weights. */
import { countingUpTo, inverseOf, mapped } from './canonical.ts';
import type { EdgeList } from './edge-list.ts';

const MOST_SWEEPS = 12;

/** Each node's entries are its neighbours and how many edges go to them. Self-loops are entries too. */
interface Level {
  readonly starts: Uint32Array;
  readonly neighbours: Uint32Array;
  readonly counts: Float64Array;
}

/** Lists the items by key, and gives where each key's start. */
function grouped(keys: Uint32Array, keyCount: number): [starts: Uint32Array, items: Uint32Array] {
  const starts = new Uint32Array(keyCount + 1);
  for (const key of keys) starts[key + 1]++;
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
  const [next, items] = [starts.slice(), new Uint32Array(keys.length)];
  keys.forEach((key, item) => (items[next[key]++] = item));
  return [starts, items];
}

/** Adds a node's edges to `tally` by community, and lists the communities that are new to it. */
function tallyEdges(
  { starts, neighbours, counts }: Level,
  node: number,
  of: Uint32Array,
  tally: Float64Array,
  met: number[],
  skipped = -1,
): void {
  for (let entry = starts[node]; entry < starts[node + 1]; entry++) {
    if (neighbours[entry] === skipped) continue;
    const community = of[neighbours[entry]];
    if (tally[community] === 0) met.push(community);
    tally[community] += counts[entry];
  }
}

/** Moves each node to the neighbouring community that raises the modularity most, until none moves. */
function moveNodes(level: Level): Uint32Array {
  const { starts, counts } = level;
  const of = countingUpTo(starts.length - 1);
  const degrees = Float64Array.from(of, (node) =>
    counts.subarray(starts[node], starts[node + 1]).reduce((a, b) => a + b, 0),
  );
  const total = degrees.reduce((a, b) => a + b, 0);
  const [volumes, tally] = [degrees.slice(), new Float64Array(of.length)];
  const met: number[] = [];
  for (let sweep = 0, moves = Infinity; sweep < MOST_SWEEPS && moves > of.length / 1000; sweep++) {
    moves = 0;
    for (let node = 0; node < of.length; node++) {
      tallyEdges(level, node, of, tally, met, node);
      const gain = (community: number): number =>
        tally[community] - (volumes[community] * degrees[node]) / total;
      let best = of[node];
      volumes[best] -= degrees[node];
      for (const community of met) if (gain(community) > gain(best)) best = community;
      volumes[best] += degrees[node];
      if (best !== of[node]) moves++;
      of[node] = best;
      while (met.length > 0) tally[met.pop()!] = 0;
    }
  }
  return of;
}

/** Renumbers communities from 0, the largest first, and gives their count. */
function rankBySize(of: Uint32Array): [Uint32Array, number] {
  const sizes = new Uint32Array(of.length);
  for (const community of of) sizes[community]++;
  const order = countingUpTo(of.length).sort((a, b) => sizes[b] - sizes[a] || a - b);
  return [mapped(of, inverseOf(order)), sizes.filter(Boolean).length];
}

function contract(level: Level, of: Uint32Array, count: number): Level {
  const [firsts, members] = grouped(of, count);
  const [starts, neighbours, counts] = [
    new Uint32Array(count + 1),
    new Uint32Array(level.counts.length),
    new Float64Array(level.counts.length),
  ];
  const tally = new Float64Array(count);
  for (let community = 0, entry = 0; community < count; starts[++community] = entry) {
    const met: number[] = [];
    for (const node of members.subarray(firsts[community], firsts[community + 1]))
      tallyEdges(level, node, of, tally, met);
    for (const other of met) {
      [neighbours[entry], counts[entry++]] = [other, tally[other]];
      tally[other] = 0;
    }
  }
  return { starts, neighbours, counts: counts.subarray(0, starts[count]) };
}

/** For each node, its densely linked group. Groups are numbered from 0, the largest first. */
export function communitiesOf({ nodeCount, sources, targets }: EdgeList): Uint32Array {
  const ends = new Uint32Array(2 * sources.length);
  ends.set(sources);
  ends.set(targets, sources.length);
  const [starts, entries] = grouped(ends, nodeCount);
  const neighbours = entries.map((entry) => ends[(entry + sources.length) % ends.length]);
  let level: Level = { starts, neighbours, counts: new Float64Array(ends.length).fill(1) };
  for (let communities = countingUpTo(nodeCount); ;) {
    const [of, count] = rankBySize(moveNodes(level));
    if (count === of.length) return rankBySize(communities)[0];
    communities = mapped(communities, of);
    level = contract(level, of, count);
  }
}
