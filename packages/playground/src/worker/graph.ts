import { communities, lace } from '@isobit/samples';
import { proxy, type ProxyMarked } from 'comlink';
import { createEngine, digest, InputError, type Engine } from 'isobit';
import {
  createLayout,
  readGraph,
  resumeLayout,
  spanningForest,
  type EdgeList,
  type Layout,
  type NamedGraph,
  type ReadGraphOptions,
  type SpanningForest,
} from 'isobit/graph';
import { machineOf, type BackendChoice, type Machine, type Progress } from './job.ts';

const SAMPLES = { communities, lace };

export interface GraphInput {
  readonly source: File | keyof typeof SAMPLES;
  readonly reading: ReadGraphOptions;
  readonly backend: BackendChoice;
  readonly multilevel: boolean;
}

export interface Frame {
  readonly machine: Machine;
  readonly step: number;
  readonly positions: Float32Array;
  readonly digest: string;
  /** After a switch: the same step of the run that stayed where it began. */
  readonly witness?: { readonly machine: Machine; readonly digest: string };
}

type Graph = EdgeList & Partial<Pick<NamedGraph, 'nodeId' | 'notes'>>;

interface Runner {
  readonly engine: Engine;
  readonly layout: Layout;
}

/** A layout that moves between back ends, beside the one that it began as. Await each call. */
export class GraphSession {
  readonly #graph: Graph;
  readonly #first: Runner;
  #current: Runner;

  constructor(graph: Graph, runner: Runner) {
    this.#graph = graph;
    this.#first = this.#current = runner;
  }

  describe(): EdgeList & { notes: readonly string[] } {
    const { nodeCount, sources, targets, notes = [] } = this.#graph;
    return { nodeCount, sources, targets, notes };
  }

  nameOf(node: number): string {
    return this.#graph.nodeId?.(node) ?? String(node);
  }

  async advance(steps: number): Promise<Frame> {
    const runners = [...new Set([this.#current, this.#first])];
    const [frame, other] = await Promise.all(
      runners.map(async ({ engine, layout }) => {
        await layout.step(steps);
        const positions = await layout.readPositions();
        return {
          machine: machineOf(engine),
          step: layout.iteration,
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
  { source, reading, backend, multilevel }: GraphInput,
  progress: Progress,
): Promise<GraphSession & ProxyMarked> {
  progress('Reading the graph…');
  const graph = source instanceof File ? await readGraph(source, reading) : SAMPLES[source]();
  if (graph.nodeCount === 0) throw new InputError(`${(source as File).name} has no nodes`);
  progress('Placing the nodes…');
  const engine = await createEngine({ backend });
  const layout = await createLayout(engine, graph, { multilevel });
  return proxy(new GraphSession(graph, { engine, layout }));
}
