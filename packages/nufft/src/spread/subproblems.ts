/** The host's small tables that say which points each piece of work takes. */
import { times } from '../lists.ts';
import type { TileShape } from './bins.ts';

/** The slot of a bin that is one subproblem. A bin with more points is dense, and is cut into parts. */
export const NOT_DENSE = 0xffffffff;

export interface Cut {
  /** For each bin: its number, first point, end, and its slot among the dense bins. */
  readonly bins: Uint32Array;
  /** The same for each part, and then for each other bin that has points. */
  readonly subproblems: Uint32Array;
  readonly partCount: number;
  readonly denseCount: number;
  /** In any one bin. */
  readonly mostParts: number;
  /** The bins that have points. */
  readonly binsByColour: Uint32Array;
  readonly colourStarts: readonly number[];
}

/** `starts` has each bin's first point, and then the number of points. */
export function cutBins(
  starts: Uint32Array,
  binCounts: readonly number[],
  { mostPoints }: TileShape,
): Cut {
  const bins = new Uint32Array(4 * (starts.length - 1));
  const [parts, whole]: number[][] = [[], []];
  const colours = times(1 << binCounts.length, (): number[] => []);
  let [denseCount, mostParts] = [0, 0];
  for (let bin = 0; bin < starts.length - 1; bin++) {
    const [first, end] = [starts[bin], starts[bin + 1]];
    const partCount = Math.ceil((end - first) / mostPoints);
    const slot = partCount > 1 ? denseCount++ : NOT_DENSE;
    bins.set([bin, first, end, slot], 4 * bin);
    if (partCount === 0) continue;
    mostParts = Math.max(mostParts, partCount);
    colours[colourOf(bin, binCounts)].push(bin);
    for (let from = first; from < end; from += mostPoints)
      (partCount > 1 ? parts : whole).push(bin, from, Math.min(from + mostPoints, end), slot);
  }
  let total = 0;
  return {
    bins,
    subproblems: Uint32Array.from(parts.concat(whole)),
    partCount: parts.length / 4,
    denseCount,
    mostParts,
    binsByColour: Uint32Array.from(colours.flat()),
    colourStarts: [0, ...colours.map(({ length }) => (total += length))],
  };
}

function colourOf(bin: number, binCounts: readonly number[]): number {
  let [colour, rest] = [0, bin];
  for (let bit = 0; bit < binCounts.length; bit++) {
    colour |= (rest & 1) << bit;
    rest = Math.floor(rest / binCounts.at(-1 - bit)!);
  }
  return colour;
}

/** Each part's first and last point. */
export function partEnds({ subproblems, partCount }: Cut): Uint32Array {
  return new Uint32Array(2 * partCount).map(
    (_, at) => subproblems[4 * (at >> 1) + 1 + (at & 1)] - (at & 1),
  );
}

/**
 * Points are in the order of their cells, so a part touches only a run of its tile's layers, and a
 * layer is touched by only a run of its bin's parts. Each table gives the first and the end.
 */
export function layerTables(
  { subproblems, partCount, denseCount }: Cut,
  endKeys: Uint32Array,
  { layers, cellBits, sideBits }: TileShape,
  width: number,
): Record<'partLayers' | 'layerParts', Uint32Array> {
  const layerOf = (key: number): number => (key >>> (cellBits - sideBits)) & ((1 << sideBits) - 1);
  const partLayers = new Uint32Array(2 * partCount);
  const layerParts = new Uint32Array(2 * denseCount * layers);
  for (let part = 0; part < partCount; part++) {
    const [first, end] =
      layers > 1 ? [layerOf(endKeys[2 * part]), layerOf(endKeys[2 * part + 1]) + width] : [0, 1];
    partLayers.set([first, end], 2 * part);
    for (let layer = first; layer < end; layer++) {
      const at = 2 * (subproblems[4 * part + 3] * layers + layer);
      if (layerParts[at + 1] === 0) layerParts[at] = part;
      layerParts[at + 1] = part + 1;
    }
  }
  return { partLayers, layerParts };
}
