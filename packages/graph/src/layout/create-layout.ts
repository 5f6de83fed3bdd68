import { seededRandom, type Engine } from '@isobit/engine';
import { InputError, LimitError } from '@isobit/ir';
import type { EdgeList } from '../edge-list.ts';
import { graphFromObject, type GraphObject, type NamedGraph } from '../files/index.ts';
import { checkEdges } from '../forest/check-edges.ts';
import type { ShardingOptions } from '../sparse/index.ts';
import { decodeCheckpoint } from './checkpoint.ts';
import type { Dimensions } from './device/space.ts';
import { modelOf, springsOf } from './host/model.ts';
import { attributesOfNodes, checkedSizes, pinnedFlags, type NodeAttributes } from './host/nodes.ts';
import { bodiesAt, placeTheRest, separateCoincident } from './host/placement.ts';
import { stateAtRest } from './host/state.ts';
import { weighingFor } from './host/weights.ts';
import { inStorageOrder, Layout } from './layout.ts';
import { multilevelStart } from './multilevel.ts';
import type { RunControls } from './progress.ts';
import {
  checkSettings,
  SETTING_NAMES,
  withDefaults,
  type EdgeForce,
  type LayoutSettings,
} from './settings.ts';

export interface ResumeLayoutOptions extends ShardingOptions {
  /** Replaces the law of attraction, LinLog's too. A checkpoint cannot hold it, so give it again. */
  readonly edgeForce?: EdgeForce;
}

export interface LayoutOptions
  extends Partial<LayoutSettings>, ResumeLayoutOptions, NodeAttributes, RunControls {
  /** Whether nodes start from the layout of a coarser graph, when none has a position. The default is true. */
  readonly multilevel?: boolean;
}

const MOST_NODES = 0x1000000;

function edgesAndAttributes(
  graph: EdgeList | GraphObject,
  dimensions: Dimensions,
): [EdgeList, NodeAttributes] {
  if (typeof graph !== 'object' || graph === null)
    throw new InputError(
      'expected { nodeCount, sources, targets }, { nodes, links } or a graphology graph',
    );
  if ('sources' in graph) return [graph, {}];
  const data = ('export' in graph ? graph.export() : graph) as GraphObject & { nodes?: unknown[] };
  const edges = graphFromObject(data);
  return [
    edges,
    data.nodes?.length === edges.nodeCount ? attributesOfNodes(data.nodes, dimensions) : {},
  ];
}

/** Puts a graph on the device, and gives its nodes their start positions. */
export async function createLayout(
  engine: Engine,
  graph: EdgeList | GraphObject,
  options: LayoutOptions = {},
): Promise<Layout> {
  const { positions, sizes, pinned, multilevel = true, signal, onProgress, ...given } = options;
  checkSettings(given);
  signal?.throwIfAborted();
  const [edges, own] = edgesAndAttributes(graph, given.dimensions ?? 2);
  checkEdges(edges);
  const { nodeCount } = edges;
  if (nodeCount > MOST_NODES)
    throw new LimitError(`the graph has ${nodeCount} nodes, and a layout's limit is ${MOST_NODES}`);

  const weighing = weighingFor(edges.weights, given.edgeWeightInfluence);
  const springs = springsOf(edges, weighing, (edges as NamedGraph).symmetry === 'both-directions');
  const settings = withDefaults(
    { ...given, edgeWeightInfluence: weighing.influence },
    nodeCount,
    springs.sources.length,
  );
  let bodies = bodiesAt(positions ?? own.positions, nodeCount, settings.dimensions);
  const network = {
    ...springs,
    sizes: checkedSizes(sizes ?? (settings.adjustSizes ? own.sizes : undefined), nodeCount),
    pinned: pinnedFlags(pinned ?? own.pinned, bodies),
  };

  const random = seededRandom(settings.seed);
  const hasPositions = bodies.some((x, k) => k % 4 === 0 && !Number.isNaN(x));
  if (multilevel && !hasPositions) {
    bodies = await multilevelStart(engine, modelOf(network, settings), settings, random, {
      signal,
      onProgress,
    });
  } else {
    placeTheRest(bodies, network, settings, random);
    if (hasPositions) separateCoincident(bodies, network, settings, random);
  }
  const state = await inStorageOrder(engine, stateAtRest(bodies, settings), settings);
  return new Layout(engine, { network, settings, weighing, state });
}

/** Carries on from `Layout.checkpoint()`, on any back end, with the bits that the original would have had. */
export async function resumeLayout(
  engine: Engine,
  checkpoint: Uint8Array,
  options: ResumeLayoutOptions = {},
): Promise<Layout> {
  checkSettings(options);
  const held = SETTING_NAMES.find((name) => name in options);
  if (held) throw new InputError(`${held} is part of the checkpoint, and cannot be changed`);
  const { hasEdgeForce, settings, ...snapshot } = await decodeCheckpoint(checkpoint);
  if (hasEdgeForce !== (options.edgeForce !== undefined))
    throw new InputError(
      `this checkpoint was made ${hasEdgeForce ? 'with' : 'without'} an edgeForce, and must be resumed so`,
    );
  return new Layout(engine, { ...snapshot, settings: { ...settings, ...options } });
}
