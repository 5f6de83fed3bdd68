import { degreesOf, type EdgeList } from '@isobit/graph';
import { Picture, rampColour, type Colour } from '../picture.ts';

export interface DrawingOptions {
  /** Pixels along the longer side. */
  readonly size: number;
  /** A count for each node, to colour it by. Otherwise its hue is its direction from the centre. */
  readonly heat?: Uint32Array;
}

interface View {
  readonly width: number;
  readonly height: number;
  readonly xs: Float32Array;
  readonly ys: Float32Array;
  /** From 0 for the farthest node to 1 for the nearest, and for all in two dimensions. */
  readonly nearness: Float32Array;
}

const MARGIN = 0.03;
/** The edges' total length in pixels, past which an even sample of them is drawn. */
const MOST_INK = 30_000_000;
const INK_SAMPLES = 10_000;
const WHEEL: readonly Colour[] = [
  [255, 110, 110],
  [255, 190, 80],
  [150, 230, 110],
  [60, 215, 220],
  [100, 140, 255],
  [220, 115, 240],
];
const WHITE: Colour = [255, 255, 255];

function mixed(from: Colour, to: Colour, share: number): Colour {
  const mix = (channel: number): number => from[channel] + (to[channel] - from[channel]) * share;
  return [mix(0), mix(1), mix(2)];
}

function wheelColour(turns: number): Colour {
  const position = (turns - Math.floor(turns)) * WHEEL.length;
  const low = Math.floor(position);
  return mixed(WHEEL[low % WHEEL.length], WHEEL[(low + 1) % WHEEL.length], position - low);
}

function boundsOf(values: Float32Array | Uint32Array): [low: number, span: number] {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return values.length > 0 ? [low, high - low] : [0, 0];
}

/** Looks down the z axis, with y upwards, and fits the picture to the nodes. */
function viewOf(positions: Float32Array, nodeCount: number, size: number): View {
  const dimensions = positions.length / nodeCount;
  const [xs, ys, zs] = [0, 1, 2].map((axis) =>
    new Float32Array(nodeCount).map((_, node) =>
      axis < dimensions ? positions[dimensions * node + axis] : 0,
    ),
  );
  const [[left, across], [bottom, up], [back, deep]] = [xs, ys, zs].map(boundsOf);
  const longer = Math.max(across, up) || 1;
  const zoom = (size * (1 - 2 * MARGIN)) / longer;
  const [width, height] = [across, up].map((span) =>
    Math.round(Math.max(span * zoom + 2 * MARGIN * size, size / 4)),
  );
  return {
    width,
    height,
    xs: xs.map((x) => width / 2 + (x - left - across / 2) * zoom),
    ys: ys.map((y) => height / 2 - (y - bottom - up / 2) * zoom),
    nearness: zs.map((z) => (deep > 0 ? (z - back) / deep : 1)),
  };
}

function colouring({ xs, ys }: View, heat?: Uint32Array): (node: number) => Colour {
  if (heat) {
    const [least, span] = boundsOf(heat);
    return (node) => rampColour(Math.log1p(heat[node] - least) / Math.log1p(span || 1));
  }
  const [x, y] = [xs, ys].map((axis) => axis.toSorted()[axis.length >> 1]);
  return (node) => wheelColour(Math.atan2(ys[node] - y, xs[node] - x) / (2 * Math.PI));
}

/** About how many pixels the drawing covers: those of the blocks that hold a node. */
function areaOf({ width, xs, ys }: View, block: number): number {
  const blocks = new Set<number>();
  xs.forEach((x, node) => blocks.add(Math.floor(ys[node] / block) * width + Math.floor(x / block)));
  return blocks.size * block * block;
}

const depthFade = (nearness: number): number => 0.25 + 0.75 * nearness;

/** Edges grow fainter with the ink that there is to share out, and long ones most. */
function drawEdges(
  picture: Picture,
  { sources, targets }: EdgeList,
  { xs, ys, nearness }: View,
  colourOf: (node: number) => Colour,
  area: number,
): void {
  const lengthOf = (edge: number): number =>
    Math.hypot(xs[sources[edge]] - xs[targets[edge]], ys[sources[edge]] - ys[targets[edge]]);
  const samples = Math.min(sources.length, INK_SAMPLES);
  let meanLength = 0;
  for (let k = 0; k < samples; k++)
    meanLength += lengthOf(Math.floor((k * sources.length) / samples)) / samples;
  const ink = Math.max(meanLength, 1) * sources.length;
  const stride = Math.max(ink / MOST_INK, 1);
  const opacity = Math.min(0.35 * ((stride * area) / ink) ** 0.7, 0.8);
  for (let place = 0; place < sources.length; place += stride) {
    const edge = Math.floor(place);
    const [a, b] = [sources[edge], targets[edge]];
    if (a === b) continue;
    const shortness = Math.sqrt((2 * meanLength + 1) / (meanLength + lengthOf(edge) + 1));
    const own = Math.min(opacity * shortness * depthFade((nearness[a] + nearness[b]) / 2), 1);
    picture.line(xs[a], ys[a], xs[b], ys[b], mixed(colourOf(a), colourOf(b), 0.5), own);
  }
}

/** Nodes are dots that grow with their degree, and the largest lie on top. */
export function drawLayout(
  graph: EdgeList,
  positions: Float32Array,
  { size, heat }: DrawingOptions,
): Picture {
  const { nodeCount } = graph;
  const view = viewOf(positions, nodeCount, size);
  const picture = new Picture(view.width, view.height);
  const colourOf = colouring(view, heat);
  const area = areaOf(view, Math.max(size / 50, size / Math.sqrt(nodeCount)));
  drawEdges(picture, graph, view, colourOf, area);

  const degrees = degreesOf(graph);
  const meanDegree = (2 * graph.sources.length) / nodeCount;
  const usualRadius = Math.min(0.09 * Math.sqrt(area / nodeCount), size / 200);
  const ranks = heat ?? degrees;
  for (const node of degrees.map((_, k) => k).sort((a, b) => ranks[a] - ranks[b])) {
    const growth = ((degrees[node] + 1) / (meanDegree + 1)) ** 0.4;
    const radius = Math.min(usualRadius * Math.max(growth, 0.7), size / 100);
    const opacity = Math.min(0.15 + 1.5 * radius, 0.95) * depthFade(view.nearness[node]);
    const colour = mixed(colourOf(node), WHITE, heat ? 0 : 0.25);
    picture.dot(view.xs[node], view.ys[node], Math.max(radius, 0.6), colour, opacity);
  }
  return picture;
}
