/** The multilevel start: coarsen the graph, lay out the coarsest, and refine level by level. */
import { pause, type Engine } from '@isobit/engine';
import { mapped } from '../canonical.ts';
import { Simulation } from './device/simulation.ts';
import { cluster, contract, type Clusters } from './host/coarsen.ts';
import type { Model } from './host/model.ts';
import { dropAnchors, scatter, type Anchors } from './host/placement.ts';
import { refine } from './host/refine.ts';
import { stateAtRest } from './host/state.ts';
import type { RunControls } from './progress.ts';
import { naturalRadius, type Settings } from './settings.ts';

const COARSEST_NODES = 12;
/** A level with more edges is not kept, but contracted again when its turn comes. */
const MOST_KEPT_EDGES = 1_000_000;
const [FEWEST_STEPS, MOST_STEPS] = [20, 100];
/** A level gets the steps that this pays for, at one for each node and each 16 edges. */
const LEVEL_BUDGET = 4_000_000;

interface Level {
  /** Of the nodes one level finer. */
  readonly parents: Uint32Array;
  /** Of the graph's own nodes. */
  readonly clusters: Clusters;
  readonly model?: Model;
}

async function coarsen(graph: Model, random: () => number, signal?: AbortSignal): Promise<Level[]> {
  const levels: Level[] = [];
  for (let model = graph; model.nodeCount > COARSEST_NODES;) {
    const joined = cluster(model, random);
    const finer = levels.at(-1)?.clusters.of;
    model = contract(model, joined);
    const { sources, targets, weights } = model;
    levels.push({
      parents: joined.of,
      clusters: { of: finer ? mapped(finer, joined.of) : joined.of, count: joined.count },
      model:
        sources.length > MOST_KEPT_EDGES
          ? undefined
          : {
              ...model,
              sources: sources.slice(),
              targets: targets.slice(),
              weights: weights?.slice(),
            },
    });
    await pause(signal);
  }
  return levels;
}

export interface Start extends RunControls {
  readonly settings: Settings;
  /** Held still at every level, each with its cluster. */
  readonly anchors: Anchors;
  readonly random: () => number;
}

function stepsFor({ nodeCount, sources }: Model): number {
  const affordable = Math.floor(LEVEL_BUDGET / (nodeCount + sources.length / 16));
  return Math.min(Math.max(affordable, FEWEST_STEPS), MOST_STEPS);
}

const radiusOf = ({ masses }: Model, settings: Settings): number =>
  naturalRadius(
    settings,
    masses.reduce((total, mass) => total + mass, 0),
  );

/** Momentum unfolds a graph sooner than adaptive speed does, and cooling then stills it. */
export async function relax(
  engine: Engine,
  model: Model,
  bodies: Float32Array,
  start: Start,
): Promise<Float32Array> {
  const [steps, radius] = [stepsFor(model), radiusOf(model, start.settings)];
  const settings: Settings = {
    ...start.settings,
    edgeForce: undefined,
    linLogMode: false,
    adjustSizes: false,
    edgeFraction: 1,
    integrator: 'kdk',
    timeStep: 1,
    damping: 0.1,
    cooling: 1 / steps,
    maxAcceleration: radius,
    maxMove: radius,
  };
  const held = { ...model, pinned: dropAnchors(bodies, start.anchors) };
  const simulation = new Simulation(engine, held, settings, stateAtRest(bodies, settings));
  try {
    simulation.advance(steps);
    return (await simulation.read(start.signal)).bodies;
  } finally {
    simulation.dispose();
  }
}

export async function multilevelStart(
  engine: Engine,
  graph: Model,
  start: Start,
): Promise<Float32Array> {
  const { settings, anchors, random, signal, onProgress } = start;
  const levels = await coarsen(graph, random, signal);
  const radius = radiusOf(graph, settings);
  const coarsest = levels.at(-1)?.clusters.count ?? graph.nodeCount;
  let bodies: Float32Array = new Float32Array(4 * coarsest);
  for (let node = 0; node < coarsest; node++)
    scatter(bodies, node, radius, settings.dimensions, random);

  let parents: Uint32Array | undefined;
  for (const [done, level] of levels.toReversed().entries()) {
    const model = level.model ?? contract(graph, level.clusters);
    if (parents) bodies = refine(bodies, parents, model, settings, random);
    const ofClusters = { ...anchors, nodes: mapped(anchors.nodes, level.clusters.of) };
    bodies = await relax(engine, model, bodies, { ...start, anchors: ofClusters });
    parents = level.parents;
    onProgress?.({ phase: 'start', done: done + 1, total: levels.length });
    await pause(signal);
  }
  if (parents) bodies = refine(bodies, parents, graph, settings, random);
  dropAnchors(bodies, anchors);
  return bodies;
}
