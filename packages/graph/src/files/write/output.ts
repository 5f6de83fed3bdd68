/** A graph as every writer wants it. */
import { countingUpTo, groupByPair } from '../../canonical.ts';
import { claimName, isNumeric, type Attribute } from '../attributes/attribute.ts';
import type { NamedGraph } from '../types.ts';

export interface Output {
  readonly graph: NamedGraph;
  /** The edges to write. Of those that a file lists from both ends, one listing. */
  readonly edges: Uint32Array;
  readonly directed: boolean;
  readonly hasParallelEdges: boolean;
  /** `x`, `y` and perhaps `z`, or none. */
  readonly axes: readonly Attribute[];
  readonly nodeAttributes: readonly Attribute[];
  readonly weight?: Attribute;
  /** Without `weight`. */
  readonly edgeAttributes: readonly Attribute[];
}

/** Nine digits always give an f32 back, and fewer usually do. */
function decimal(value: number): number {
  for (let digits = 7; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (digits === 9 || Math.fround(rounded) === value) return rounded;
  }
}

const isAxis = ({ name, builtIn }: Attribute): boolean => !!builtIn && /^[xyz]$/.test(name);

/** A source that does not say is directed if it has an edge each way between two nodes. */
export function isDirected(graph: NamedGraph): boolean {
  const { sources } = graph;
  let goesBothWays = false;
  if (graph.directed !== undefined) return graph.directed;
  groupByPair(graph, (parallel) => {
    goesBothWays ||= parallel.some((edge) => sources[edge] !== sources[parallel[0]]);
  });
  return goesBothWays;
}

export function outputOf(graph: NamedGraph, positions?: Float32Array): Output {
  const { nodeCount, sources, targets, weights, weightName, symmetry } = graph;
  const dimensions = positions && nodeCount > 0 ? positions.length / nodeCount : 2;
  const axes = [...'xyz'.slice(0, dimensions)].map((name, axis): Attribute => ({
    name,
    type: 'double',
    at: (node) => decimal(positions![dimensions * node + axis]),
  }));
  const named = graph.edgeAttributes.find(
    (attribute) => /^weight$/i.test(attribute.name) && (!weights || attribute.name === weightName),
  );
  const used: Attribute | undefined = weights && {
    name: 'weight',
    type: 'double',
    at: (edge) => weights[edge],
  };
  const own = named && isNumeric(named) ? { ...named, name: 'weight' } : undefined;
  const all = countingUpTo(sources.length);
  const isDoubled = symmetry === 'both-directions';
  let directed: boolean | undefined;
  return {
    graph,
    edges: isDoubled ? all.filter((edge) => sources[edge] <= targets[edge]) : all,
    get directed() {
      return (directed ??= isDirected(graph));
    },
    get hasParallelEdges() {
      let found = false;
      groupByPair(graph, ({ length, 0: first, 1: second }) => {
        const areOpposite = sources[first] !== sources[second];
        found ||= length > 2 || !(areOpposite && (isDoubled || this.directed));
      });
      return found;
    },
    axes: positions ? axes : graph.nodeAttributes.filter(isAxis),
    nodeAttributes: graph.nodeAttributes.filter((attribute) => !isAxis(attribute)),
    weight: own ?? used,
    edgeAttributes: graph.edgeAttributes.filter(
      (attribute) => !(own ?? used) || attribute !== named,
    ),
  };
}

/** Gives each a name that no earlier one has, and that is not `reserved`. */
export function withOwnNames(
  attributes: readonly (Attribute | undefined)[],
  ...reserved: string[]
): Attribute[] {
  const taken = new Set(reserved);
  return attributes.flatMap((attribute) =>
    attribute ? { ...attribute, name: claimName(attribute.name, taken) } : [],
  );
}

/** One line for each index, in pieces large enough to write efficiently. */
export function* lines(count: number, line: (index: number) => string): Generator<string> {
  let piece = '';
  for (let index = 0; index < count; index++) {
    piece += `${line(index)}\n`;
    if (piece.length < 0x10000) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
