import type { EdgeList } from 'isobit/graph';
import { middleRange } from '../percentiles.ts';
import type { Bounds, Camera, Drawing, Point } from '../ui/viewport.ts';

const HUES = 24;
/** Past these, an even sample is drawn. */
const [MOST_EDGES, MOST_NODES] = [40_000, 100_000];

/** Nodes grow with their degree, and take their hue from their direction from the centre. */
export class GraphDrawing implements Drawing {
  bounds: Bounds = [
    [0, 1],
    [0, 1],
  ];
  /** Edges to pick out, by index. */
  tree?: Uint32Array;
  readonly #graph: EdgeList;
  readonly #nameOf: (node: number) => Promise<string>;
  readonly #degrees: Uint32Array;
  #xs = new Float32Array();
  #ys = new Float32Array();
  #hues = new Uint8Array();

  constructor(graph: EdgeList, nameOf: (node: number) => Promise<string>) {
    this.#graph = graph;
    this.#nameOf = nameOf;
    this.#degrees = new Uint32Array(graph.nodeCount);
    for (const ends of [graph.sources, graph.targets])
      for (const node of ends) this.#degrees[node]++;
  }

  moveTo(positions: Float32Array): void {
    const { nodeCount } = this.#graph;
    const xs = (this.#xs = new Float32Array(nodeCount).map((_, node) => positions[2 * node]));
    const ys = (this.#ys = new Float32Array(nodeCount).map((_, node) => -positions[2 * node + 1]));
    this.bounds = [middleRange(xs, 0), middleRange(ys, 0)];
    const [x, y] = this.bounds.map(([low, high]) => (low + high) / 2);
    this.#hues = new Uint8Array(nodeCount).map(
      (_, node) => (HUES * (1 + Math.atan2(ys[node] - y, xs[node] - x) / (2 * Math.PI))) % HUES,
    );
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    const { tree } = this;
    const edgeCount = this.#graph.sources.length;
    const opacity = tree ? 0.07 : Math.min(Math.max(30 / Math.sqrt(edgeCount), 0.15), 0.7);
    this.#drawEdges(context, camera, edgeCount, (edge) => edge, opacity);
    if (tree) this.#drawEdges(context, camera, tree.length, (k) => tree[k], 0.95);
    this.#drawNodes(context, camera);
  }

  async describe([x, y]: Point, reach: number): Promise<string | undefined> {
    let [nearest, least] = [-1, reach];
    this.#xs.forEach((nodeX, node) => {
      const distance = Math.abs(nodeX - x) + Math.abs(this.#ys[node] - y);
      if (distance < least) [nearest, least] = [node, distance];
    });
    return nearest < 0
      ? undefined
      : `${await this.#nameOf(nearest)} · degree ${this.#degrees[nearest]}`;
  }

  #drawEdges(
    context: CanvasRenderingContext2D,
    { scale, x, y }: Camera,
    count: number,
    edgeAt: (k: number) => number,
    opacity: number,
  ): void {
    const [{ sources, targets }, xs, ys] = [this.#graph, this.#xs, this.#ys];
    const paths = Array.from({ length: HUES }, () => new Path2D());
    for (let k = 0; k < count; k += Math.max(count / MOST_EDGES, 1)) {
      const edge = edgeAt(Math.floor(k));
      const [a, b] = [sources[edge], targets[edge]];
      paths[this.#hues[a]].moveTo(xs[a] * scale + x, ys[a] * scale + y);
      paths[this.#hues[a]].lineTo(xs[b] * scale + x, ys[b] * scale + y);
    }
    paths.forEach((path, hue) => {
      context.strokeStyle = colourOf(hue, 65, Math.min(opacity * devicePixelRatio, 1));
      context.stroke(path);
    });
  }

  #drawNodes(context: CanvasRenderingContext2D, { scale, x, y }: Camera): void {
    const { nodeCount, sources } = this.#graph;
    const across = scale * Math.max(...this.bounds.map(([low, high]) => high - low));
    const usual = Math.min((0.1 * across) / Math.sqrt(nodeCount) || Infinity, 4 * devicePixelRatio);
    const meanDegree = (2 * sources.length) / nodeCount;
    const paths = Array.from({ length: HUES }, () => new Path2D());
    for (let node = 0; node < nodeCount; node += Math.ceil(nodeCount / MOST_NODES)) {
      const radius = Math.max(usual * Math.sqrt((this.#degrees[node] + 1) / (meanDegree + 1)), 0.5);
      const [path, left, top] = [
        paths[this.#hues[node]],
        this.#xs[node] * scale + x,
        this.#ys[node] * scale + y,
      ];
      if (radius < 1.2) {
        path.rect(left - radius, top - radius, 2 * radius, 2 * radius);
      } else {
        path.moveTo(left + radius, top);
        path.arc(left, top, radius, 0, 2 * Math.PI);
      }
    }
    paths.forEach((path, hue) => {
      context.fillStyle = colourOf(hue, 75, 1);
      context.fill(path);
    });
  }
}

const colourOf = (hue: number, lightness: number, opacity: number): string =>
  `hsl(${(360 * hue) / HUES} 85% ${lightness}% / ${opacity})`;
