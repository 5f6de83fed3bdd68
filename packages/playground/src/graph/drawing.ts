import { countingUpTo, degreesOf } from '@isobit/graph';
import { drawNames } from '@isobit/io/graph/captions';
import { middleRange } from '../percentiles.ts';
import type { Bounds, Camera, Drawing, Point } from '../ui/viewport.ts';
import type { ShownGraph } from './session.ts';

/** Past these, an even sample is drawn. */
const [MOST_EDGES, MOST_NODES] = [40_000, 100_000];
const [MOST_MARKED, MOST_NAMES_TRIED, NAME_PIXELS] = [200, 400, 11];

/** One path for each colour, since a canvas is slow to change its own. */
class Paths extends Map<number, Path2D> {
  of(colour: number): Path2D {
    const rounded = colour | 0x070707;
    if (!this.has(rounded)) this.set(rounded, new Path2D());
    return this.get(rounded)!;
  }
}

const hex = (colour: number): string => `#${colour.toString(16).padStart(6, '0')}`;

/** Nodes grow with their degree, and the largest in view have their names. */
export class GraphDrawing implements Drawing {
  bounds: Bounds = [
    [0, 1],
    [0, 1],
  ];
  /** Edges to pick out, by index. */
  tree?: Uint32Array;
  /** Nodes to ring and name. If there is only one, its edges are picked out too. */
  marked: readonly number[] = [];
  hasNames = false;
  readonly graph: ShownGraph;
  /** The nodes by falling degree. */
  readonly ranked: Uint32Array;
  readonly #degrees: Uint32Array;
  #xs = new Float32Array();
  #ys = new Float32Array();

  constructor(graph: ShownGraph) {
    this.graph = graph;
    const degrees = (this.#degrees = degreesOf(graph));
    this.ranked = countingUpTo(graph.nodeCount).sort((a, b) => degrees[b] - degrees[a]);
  }

  moveTo(positions: Float32Array): void {
    const { nodeCount } = this.graph;
    this.#xs = new Float32Array(nodeCount).map((_, node) => positions[2 * node]);
    this.#ys = new Float32Array(nodeCount).map((_, node) => -positions[2 * node + 1]);
    this.bounds = [middleRange(this.#xs, 0), middleRange(this.#ys, 0)];
  }

  placeOf(node: number): Point {
    return [this.#xs[node], this.#ys[node]];
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    const { sources, targets } = this.graph;
    const [only] = this.marked.length === 1 ? this.marked : [];
    const picked =
      only === undefined
        ? this.tree
        : countingUpTo(sources.length).filter(
            (edge) => sources[edge] === only || targets[edge] === only,
          );
    const opacity = picked ? 0.07 : Math.min(Math.max(30 / Math.sqrt(sources.length), 0.15), 0.6);
    this.#drawEdges(context, camera, sources.length, (edge) => edge, opacity);
    if (picked) this.#drawEdges(context, camera, picked.length, (k) => picked[k], 0.95);
    const radiusOf = this.#radiiAt(camera.scale);
    this.#drawNodes(context, camera, radiusOf);
    this.#drawNames(context, camera, radiusOf);
  }

  describe([x, y]: Point, reach: number): string | undefined {
    let [nearest, least] = [-1, reach];
    this.#xs.forEach((nodeX, node) => {
      const distance = Math.abs(nodeX - x) + Math.abs(this.#ys[node] - y);
      if (distance < least) [nearest, least] = [node, distance];
    });
    return nearest < 0
      ? undefined
      : `${this.graph.names[nearest]} · degree ${this.#degrees[nearest]}`;
  }

  #radiiAt(scale: number): (node: number) => number {
    const { nodeCount, sources } = this.graph;
    const across = scale * Math.max(...this.bounds.map(([low, high]) => high - low));
    const usual = Math.min((0.1 * across) / Math.sqrt(nodeCount) || Infinity, 4 * devicePixelRatio);
    const meanDegree = (2 * sources.length) / nodeCount;
    return (node) => Math.max(usual * Math.sqrt((this.#degrees[node] + 1) / (meanDegree + 1)), 0.5);
  }

  #drawEdges(
    context: CanvasRenderingContext2D,
    { scale, x, y }: Camera,
    count: number,
    edgeAt: (k: number) => number,
    opacity: number,
  ): void {
    const [{ sources, targets, colours }, xs, ys] = [this.graph, this.#xs, this.#ys];
    const paths = new Paths();
    for (let k = 0; k < count; k += Math.max(count / MOST_EDGES, 1)) {
      const edge = edgeAt(Math.floor(k));
      const [a, b] = [sources[edge], targets[edge]];
      const path = paths.of(colours[a]);
      path.moveTo(xs[a] * scale + x, ys[a] * scale + y);
      path.lineTo(xs[b] * scale + x, ys[b] * scale + y);
    }
    context.globalAlpha = Math.min(opacity * devicePixelRatio, 1);
    for (const [colour, path] of paths)
      Object.assign(context, { strokeStyle: hex(colour) }).stroke(path);
    context.globalAlpha = 1;
  }

  #drawNodes(
    context: CanvasRenderingContext2D,
    { scale, x, y }: Camera,
    radiusOf: (node: number) => number,
  ): void {
    const add = (path: Path2D, node: number, radius: number): void => {
      const [left, top] = [this.#xs[node] * scale + x, this.#ys[node] * scale + y];
      if (radius < 1.2) return path.rect(left - radius, top - radius, 2 * radius, 2 * radius);
      path.moveTo(left + radius, top);
      path.arc(left, top, radius, 0, 2 * Math.PI);
    };
    const [{ nodeCount, colours }, paths, rings] = [this.graph, new Paths(), new Path2D()];
    for (let node = 0; node < nodeCount; node += Math.ceil(nodeCount / MOST_NODES))
      add(paths.of(colours[node]), node, radiusOf(node));
    for (const [colour, path] of paths)
      Object.assign(context, { fillStyle: hex(colour) }).fill(path);
    for (const node of this.marked.slice(0, MOST_MARKED))
      add(rings, node, radiusOf(node) + 3 * devicePixelRatio);
    Object.assign(context, { strokeStyle: '#fff', lineWidth: 2 * devicePixelRatio }).stroke(rings);
  }

  #drawNames(
    context: CanvasRenderingContext2D,
    { scale, x, y }: Camera,
    radiusOf: (node: number) => number,
  ): void {
    const { width, height } = context.canvas;
    const inView = new Map<number, Point>();
    for (const nodes of [this.marked, this.hasNames ? this.ranked : []]) {
      for (const node of nodes) {
        if (inView.size === MOST_NAMES_TRIED) break;
        const [left, top] = [this.#xs[node] * scale + x, this.#ys[node] * scale + y];
        if (left >= 0 && left < width && top >= 0 && top < height) inView.set(node, [left, top]);
      }
    }
    const nodes = [...inView.keys()];
    const [xs, ys] = [0, 1].map((axis) =>
      Float32Array.from(inView.values(), (place) => place[axis]),
    );
    const pen = (size: number): CanvasRenderingContext2D =>
      Object.assign(context, { font: `${Math.round(size)}px system-ui, sans-serif` });
    Object.assign(context, { fillStyle: '#eef0f6', strokeStyle: '#090b10', lineJoin: 'round' });
    context.lineWidth = 3 * devicePixelRatio;
    drawNames(
      {
        canShow: () => true,
        text(text, left, baseline, size) {
          pen(size).strokeText(text, left, baseline);
          context.fillText(text, left, baseline);
        },
      },
      { xs, ys, radii: Float64Array.from(nodes, radiusOf), ranked: countingUpTo(nodes.length) },
      { namesOf: (k) => [this.graph.names[nodes[k]]] },
      [width, height],
      {
        font: { width: (text, size) => pen(size).measureText(text).width },
        size: NAME_PIXELS * devicePixelRatio,
      },
    );
  }
}
