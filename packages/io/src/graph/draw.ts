import { countingUpTo, degreesOf, type EdgeList } from '@isobit/graph';
import type { Note } from '../host.ts';
import type { Colour } from '../colours.ts';
import { pngCanvas, svgCanvas, type Canvas } from './canvas.ts';
import { drawLegend, drawNames, legendHeight, legendWidth } from './captions.ts';
import type { Font } from './font.ts';
import type { Look } from './look.ts';

export interface DrawingOptions extends Look {
  readonly format: 'png' | 'svg';
  /** Pixels along the longer side. */
  readonly size: number;
  /** Without one there are no names and no legend. */
  readonly font?: Font;
  readonly note: Note;
}

interface View {
  readonly width: number;
  readonly height: number;
  readonly xs: Float32Array;
  readonly ys: Float32Array;
  /** From 0 for the farthest node to 1 for the nearest, and for all in two dimensions. */
  readonly nearness: Float32Array;
}

const MARGIN = 0.04;
/** The edges' total length in pixels, past which an even sample of them is drawn. */
const MOST_INK = 30_000_000;
/** Viewers are slow to open an SVG file with more. */
const MOST_SVG_EDGES = 200_000;
/** A picture that is too small for text of this size has none. */
const SMALLEST_TEXT = 6;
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

function boundsOf(values: Float32Array): [low: number, span: number] {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return values.length > 0 ? [low, high - low] : [0, 0];
}

/** Looks down the z axis, with y upwards, and fits the picture to the nodes. */
function viewOf(positions: Float32Array, nodeCount: number, size: number, aside: number): View {
  const dimensions = positions.length / nodeCount;
  const [xs, ys, zs] = [0, 1, 2].map((axis) =>
    new Float32Array(nodeCount).map((_, node) =>
      axis < dimensions ? positions[dimensions * node + axis] : 0,
    ),
  );
  const [[left, across], [bottom, up], [back, deep]] = [xs, ys, zs].map(boundsOf);
  const margins = 2 * MARGIN * size;
  const zoom = 1 / (Math.max(across / (size - aside - margins), up / (size - margins)) || 1);
  const [width, height] = [across, up].map((span) =>
    Math.round(Math.max(span * zoom + margins, size / 4)),
  );
  return {
    width,
    height,
    xs: xs.map((x) => width / 2 + (x - left - across / 2) * zoom),
    ys: ys.map((y) => height / 2 - (y - bottom - up / 2) * zoom),
    nearness: zs.map((z) => (deep > 0 ? (z - back) / deep : 1)),
  };
}

function byDirection({ xs, ys }: View): (node: number) => Colour {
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
  canvas: Canvas,
  { sources, targets }: EdgeList,
  { xs, ys, nearness }: View,
  colourOf: (node: number) => Colour,
  area: number,
  { format, note }: DrawingOptions,
): void {
  const mostEdges = format === 'svg' ? MOST_SVG_EDGES : Infinity;
  const lengthOf = (edge: number): number =>
    Math.hypot(xs[sources[edge]] - xs[targets[edge]], ys[sources[edge]] - ys[targets[edge]]);
  const samples = Math.min(sources.length, INK_SAMPLES);
  let meanLength = 0;
  for (let k = 0; k < samples; k++)
    meanLength += lengthOf(Math.floor((k * sources.length) / samples)) / samples;
  const ink = Math.max(meanLength, 1) * sources.length;
  const stride = Math.max(ink / MOST_INK, sources.length / mostEdges, 1);
  if (stride > 1)
    note(`the picture shows an even sample of ${Math.ceil(sources.length / stride)} edges`);
  const opacity = Math.min(0.35 * ((stride * area) / ink) ** 0.7, 0.8);
  for (let place = 0; place < sources.length; place += stride) {
    const edge = Math.floor(place);
    const [a, b] = [sources[edge], targets[edge]];
    if (a === b) continue;
    const shortness = Math.sqrt((2 * meanLength + 1) / (meanLength + lengthOf(edge) + 1));
    const own = Math.min(opacity * shortness * depthFade((nearness[a] + nearness[b]) / 2), 1);
    canvas.line(xs[a], ys[a], xs[b], ys[b], mixed(colourOf(a), colourOf(b), 0.5), own);
  }
}

/** In pixels. The largest is at most a few times the usual radius. */
function radiiOf(
  degrees: Uint32Array,
  given: Float64Array | undefined,
  usual: number,
  size: number,
): Float64Array {
  const meanOf = (values: Float64Array): number =>
    values.reduce((sum, value) => sum + value, 0) / values.length;
  const wanted = given ?? Float64Array.from(degrees, (degree) => (degree + 1) ** 0.45);
  const largest = wanted.reduce((a, b) => Math.max(a, b), 0) || 1;
  const scale = Math.min(usual / meanOf(wanted), Math.min(size / 60, 12 * usual) / largest);
  return wanted.map((radius) => Math.max(radius * scale, 0.45 * usual));
}

/** Nodes are dots, and the largest lie on top. */
export function drawLayout(
  graph: EdgeList,
  positions: Float32Array,
  options: DrawingOptions,
): Uint8Array | Iterable<string> {
  const { nodeCount } = graph;
  const { format, size, font, namesOf, note } = options;
  const lettering =
    font && size / 50 >= SMALLEST_TEXT
      ? { font, size: Math.max(size / 100, SMALLEST_TEXT) }
      : undefined;
  const legend = lettering && options.legend;
  const aside = legend ? Math.min(Math.round(legendWidth(legend, lettering)), size >> 1) : 0;
  const view = viewOf(positions, nodeCount, size, aside);
  const [width, height] = [
    view.width + aside,
    Math.max(view.height, legend ? Math.ceil(legendHeight(legend, lettering)) : 0),
  ];
  const canvas = format === 'svg' ? svgCanvas(width, height) : pngCanvas(width, height, font);
  const colourOf = options.colourOf ?? byDirection(view);
  const area = areaOf(view, Math.max(size / 50, size / Math.sqrt(nodeCount)));
  drawEdges(canvas, graph, view, colourOf, area, options);

  const degrees = degreesOf(graph);
  const radii = radiiOf(
    degrees,
    options.radii,
    Math.min(0.11 * Math.sqrt(area / nodeCount), size / 170),
    size,
  );
  const ranked = countingUpTo(nodeCount).sort(
    (a, b) => radii[b] - radii[a] || degrees[b] - degrees[a],
  );
  for (const node of ranked.toReversed()) {
    const opacity = Math.min(0.15 + 1.5 * radii[node], 0.95) * depthFade(view.nearness[node]);
    const colour = mixed(colourOf(node), WHITE, options.colourOf ? 0 : 0.25);
    canvas.dot(
      view.xs[node],
      view.ys[node],
      Math.max(radii[node], 0.6),
      colour,
      opacity,
      namesOf && (() => namesOf(node)[0]),
    );
  }

  let unshowable = legend ? drawLegend(canvas, legend, view.width, lettering) : 0;
  if (lettering && namesOf)
    unshowable += drawNames(
      canvas,
      { ...view, radii, ranked },
      options,
      [view.width, height],
      lettering,
    );
  if (unshowable > 0)
    note(`the PNG's font cannot show ${unshowable} of the names; pass --font, or use --svg`);
  return canvas.finish();
}
