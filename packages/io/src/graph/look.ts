/** What a picture's colours and sizes stand for. */
import {
  canonicalGraph,
  coloursIn,
  communitiesOf,
  degreesOf,
  inverseOf,
  isNumeric,
  labelAt,
  mapped,
  sizesIn,
  valueText,
  type Attribute,
  type NamedGraph,
} from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { quote } from '@isobit/tables';
import { rampColour, type Colour } from '../colours.ts';
import { namesOf, nodeAttribute } from './attributes.ts';

export interface Legend {
  readonly title: string;
  readonly entries: readonly (readonly [text: string, colour: Colour])[];
}

export interface Look {
  /** Otherwise a node's hue is its direction from the centre. */
  readonly colourOf?: (node: number) => Colour;
  readonly legend?: Legend;
  /** Each node's radius, in any unit. Otherwise it grows with the degree. */
  readonly radii?: Float64Array;
  /** The texts that can name a node, the best first. */
  readonly namesOf?: (node: number) => readonly string[];
  readonly mostNames?: number;
}

export interface LookFlags {
  readonly colour?: string;
  readonly sizeBy?: string;
  readonly nameBy?: string;
  readonly maxNames?: number;
}

type Colouring = Pick<Look, 'colourOf' | 'legend'> & { readonly clusters?: Uint32Array };

const GREY: Colour = [120, 126, 140];
const PALETTE: readonly Colour[] = [
  [90, 170, 255],
  [255, 160, 60],
  [100, 215, 120],
  [255, 100, 110],
  [190, 140, 255],
  [245, 225, 90],
  [70, 215, 215],
  [255, 150, 215],
  [200, 150, 110],
  [190, 235, 170],
  [120, 110, 235],
  [225, 225, 235],
];
const COLOURINGS = ['cluster', 'degree', 'direction', 'shards'];
/** With more, finding clusters takes longer than a picture is worth by default. */
const MOST_CLUSTERED_EDGES = 2_000_000;
const LEGEND_STEPS = 5;

const shortNumber = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(3)));

function numbersOf({ at }: Attribute, nodeCount: number): Float64Array {
  return new Float64Array(nodeCount).map((_, node) =>
    Number.isFinite(at(node)) ? (at(node) as number) : NaN,
  );
}

/** On a logarithmic scale where most values are near the least, as degrees are. */
export function byAmount(title: string, values: Float64Array | Uint32Array): Colouring {
  const sorted = Float64Array.from(values).filter(Number.isFinite).sort();
  const [least = 0, median = 0, most = 0] = [sorted[0], sorted[sorted.length >> 1], sorted.at(-1)];
  const unit =
    median - least < (most - least) / 10
      ? median - least || (most - least) / 100
      : (most - least) * 1000 || 1;
  const top = Math.log1p((most - least) / unit) || 1;
  const colourOfValue = (value: number): Colour =>
    Number.isNaN(value) ? GREY : rampColour(Math.log1p((value - least) / unit) / top);
  const areWhole = sorted.every(Number.isInteger);
  const steps = Array.from({ length: LEGEND_STEPS }, (_, step) => {
    const value =
      step === LEGEND_STEPS - 1
        ? most
        : Math.min(least + unit * Math.expm1((top * step) / (LEGEND_STEPS - 1)), most);
    return areWhole ? Math.round(value) : value;
  });
  const entries = [...new Set(steps)]
    .toReversed()
    .map((value) => [shortNumber(value), colourOfValue(value)] as const);
  return { colourOf: (node) => colourOfValue(values[node]), legend: { title, entries } };
}

/** The commonest values get a colour each, and the rest are grey. */
function byKind({ name, at }: Attribute, nodeCount: number): Colouring {
  const counts = new Map<string, number>();
  for (let node = 0; node < nodeCount; node++) {
    const text = valueText(at(node));
    if (text !== '') counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const byText = (a: string, b: string): number => Number(a) - Number(b) || (a < b ? -1 : 1);
  const kinds = [...counts.keys()]
    .sort((a, b) => counts.get(b)! - counts.get(a)! || byText(a, b))
    .slice(0, PALETTE.length);
  const colours = new Map(kinds.sort(byText).map((text, place) => [text, PALETTE[place]]));
  const hasOthers = kinds.reduce((sum, text) => sum + counts.get(text)!, 0) < nodeCount;
  const entries = [
    ...colours,
    ...(hasOthers ? [[counts.size > kinds.length ? 'other' : 'none', GREY] as const] : []),
  ];
  return {
    colourOf: (node) => colours.get(valueText(at(node))) ?? GREY,
    legend: { title: name, entries },
  };
}

function byAttribute(attribute: Attribute, nodeCount: number): Colouring {
  if (!isNumeric(attribute)) return byKind(attribute, nodeCount);
  const values = numbersOf(attribute, nodeCount);
  const namesGroups = /group|class|cluster|community|component|module|partition|type/i.test(
    attribute.name,
  );
  const areCodes =
    values.every((value) => !(value % 1)) &&
    (namesGroups || new Set(values).size <= PALETTE.length);
  return areCodes ? byKind(attribute, nodeCount) : byAmount(attribute.name, values);
}

/** Small clusters take the colours again, since their places tell them apart. */
function byCluster(graph: NamedGraph): Colouring {
  const { edges, nodes } = canonicalGraph(graph, graph.nodeId);
  const clusters = mapped(inverseOf(nodes), communitiesOf(edges));
  const degrees = degreesOf(graph);
  return {
    clusters,
    colourOf: (node) => (degrees[node] > 0 ? PALETTE[clusters[node] % PALETTE.length] : GREY),
  };
}

/** Undefined if all nodes would look the same. */
function byOwnColours({ nodeAttributes, nodeCount }: NamedGraph): Colouring | undefined {
  const own = coloursIn(nodeAttributes);
  const colourOf = (node: number): Colour => {
    const [red, green, blue] = own(node) ?? GREY;
    // Black would vanish into the background.
    const lift = Math.max(90 - Math.max(red, green, blue), 0);
    return [red + lift, green + lift, blue + lift];
  };
  for (let node = 1; node < nodeCount; node++)
    if (String(own(node)) !== String(own(0))) return { colourOf };
  return undefined;
}

function colouringOf(graph: NamedGraph, by: string | undefined): Colouring {
  const isAttribute = graph.nodeAttributes.some(({ name }) => name === by);
  if (by === undefined)
    return (
      byOwnColours(graph) ?? (graph.sources.length <= MOST_CLUSTERED_EDGES ? byCluster(graph) : {})
    );
  if (by === 'direction' || by === 'shards') return {};
  if (by === 'degree' && !isAttribute) return byAmount(by, degreesOf(graph));
  if (by === 'cluster' && !isAttribute) return byCluster(graph);
  const attribute = nodeAttribute(graph, '--colour', by, COLOURINGS);
  const asColours = byOwnColours({
    ...graph,
    nodeAttributes: [{ ...attribute, name: 'color', at: attribute.at }],
  });
  return (/colou?r/i.test(by) && asColours) || byAttribute(attribute, graph.nodeCount);
}

/** An attribute gives a node's area, except that the file's own `size` is its radius. */
function radiiOf(graph: NamedGraph, by: string | undefined): Float64Array | undefined {
  const own = sizesIn(graph.nodeAttributes);
  if (by === 'degree') return undefined;
  const attribute = by === undefined ? own : nodeAttribute(graph, '--size-by', by, ['degree']);
  if (!attribute) return undefined;
  if (!isNumeric(attribute))
    throw new InputError(`--size-by: ${quote(attribute.name)} does not hold numbers`);
  const values = numbersOf(attribute, graph.nodeCount);
  const least = values.reduce((low, value) => (value < low ? value : low), 0);
  const radii = values.map(
    (value) => (attribute === own ? value - least : Math.sqrt(value - least)) || 0,
  );
  return by !== undefined || radii.some((radius) => radius !== radii[0]) ? radii : undefined;
}

export function lookOf(graph: NamedGraph, flags: LookFlags): Look & Colouring {
  const names = namesOf(graph, flags.nameBy);
  return {
    ...colouringOf(graph, flags.colour),
    radii: radiiOf(graph, flags.sizeBy),
    namesOf: (node) => [labelAt(names, node) ?? graph.nodeId(node), graph.nodeId(node)],
    mostNames: flags.maxNames,
  };
}

export const USUAL_PICTURE_SIZE = 1600;
