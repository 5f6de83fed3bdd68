import {
  createLayout,
  resumeLayout,
  spanningForest,
  weighsDistances,
  type EdgeList,
  type Layout,
  type NamedGraph,
  type SpanningForest,
} from '@isobit/graph';
import { lookOf } from '@isobit/io/graph/look';
import { proxy, type ProxyMarked } from 'comlink';
import { createEngine, digest, type Engine } from 'isobit';
import {
  machineOf,
  type BackendChoice,
  type Machine,
  type Progress,
  type Request,
} from '../worker/job.ts';
import type { GraphSettings } from './fields.ts';
import { graphOf } from './read.ts';

/** A graph, with the names and colours that its saved pictures have. */
export interface ShownGraph extends EdgeList {
  readonly names: readonly string[];
  readonly ids: readonly string[];
  /** As `0xrrggbb`. */
  readonly colours: Uint32Array;
  readonly notes: readonly string[];
}

export interface Frame {
  readonly machine: Machine;
  readonly step: number;
  readonly converged: boolean;
  readonly positions: Float32Array;
  readonly digest: string;
  /** After a switch: the same step of the run that stayed where it began. */
  readonly witness?: { readonly machine: Machine; readonly digest: string };
}

const PLAIN_COLOUR = [110, 168, 255];

interface Runner {
  readonly engine: Engine;
  readonly layout: Layout;
}

/** A layout that moves between back ends, beside the one that it began as. Await each call. */
export class GraphSession {
  readonly #graph: NamedGraph;
  readonly #settings: GraphSettings;
  readonly #first: Runner;
  #current: Runner;

  constructor(graph: NamedGraph, settings: GraphSettings, runner: Runner) {
    this.#graph = graph;
    this.#settings = settings;
    this.#first = this.#current = runner;
  }

  describe(): ShownGraph {
    const [graph, { nameBy, distances }] = [this.#graph, this.#settings];
    const { nodeCount, sources, targets } = graph;
    const { namesOf, colourOf } = lookOf(graph, { nameBy });
    const names = Array.from({ length: nodeCount }, (_, node) => namesOf!(node)[0]);
    const colours = new Uint32Array(nodeCount).map((_, node) => {
      const [red, green, blue] = colourOf?.(node) ?? PLAIN_COLOUR;
      return (red << 16) | (green << 8) | blue;
    });
    const notes = [...graph.notes];
    if (distances === undefined && weighsDistances(graph, {}))
      notes.push('a larger weight makes a longer edge (“Weights are distances” changes that)');
    const ids = names.map((_, node) => graph.nodeId(node));
    return { nodeCount, sources, targets, names, ids, colours, notes };
  }

  async advance(steps: number): Promise<Frame> {
    const runners = [...new Set([this.#current, this.#first])];
    const [frame, other] = await Promise.all(
      runners.map(async ({ engine, layout }) => {
        const { converged } = await layout.run({ iterations: steps });
        const positions = await layout.readPositions();
        return {
          machine: machineOf(engine),
          step: layout.iteration,
          converged,
          positions,
          digest: await digest(positions),
        };
      }),
    );
    return { ...frame, witness: other && { machine: other.machine, digest: other.digest } };
  }

  /** If the new back end fails, the layout stays where it is. */
  async switchTo(backend: BackendChoice): Promise<void> {
    const left = this.#current;
    const engine = await createEngine({ backend });
    try {
      this.#current = {
        engine,
        layout: await resumeLayout(engine, await left.layout.checkpoint()),
      };
    } catch (error) {
      await engine.dispose();
      throw error;
    }
    if (left !== this.#first) await left.engine.dispose();
  }

  forest(): Promise<SpanningForest> {
    return spanningForest(this.#current.engine, this.#graph);
  }
}

export async function openGraph(
  request: Request<GraphSettings>,
  progress: Progress,
): Promise<GraphSession & ProxyMarked> {
  const { backend, settings } = request;
  progress('Reading the graph…');
  const graph = await graphOf(request);
  progress('Placing the nodes…');
  const engine = await createEngine({ backend });
  const { multilevel, distances } = settings;
  const layout = await createLayout(engine, graph, { multilevel, distances });
  return proxy(new GraphSession(graph, settings, { engine, layout }));
}
