import { abortable, seededRandom, type Engine, type WaitOptions } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { canonicalGraph } from '../canonical.ts';
import type { EdgeList } from '../edge-list.ts';
import { graphFromObject, type GraphObject, type NamedGraph } from '../files/index.ts';
import { namesDistance } from '../files/weight-names.ts';
import { checkEdges } from '../forest/check-edges.ts';
import type { ShardingOptions } from '../sparse/index.ts';
import { decodeCheckpoint } from './checkpoint.ts';
import { withDefaults } from './defaults.ts';
import type { Dimensions } from './device/space.ts';
import { modelOf, springsOf, type Network } from './host/model.ts';
import {
  attributesOfNodes,
  checkedSizes,
  checkNodeCount,
  pinnedFlags,
  type NodeAttributes,
} from './host/nodes.ts';
import { pickNodes, renumbered } from './host/numbering.ts';
import { anchorsIn, bodiesAt, placeTheRest, separateCoincident } from './host/placement.ts';
import { stateAtRest } from './host/state.ts';
import { tightened } from './host/tighten.ts';
import { weighingFor } from './host/weights.ts';
import { inStorageOrder, Layout } from './layout.ts';
import { multilevelStart, relax } from './multilevel.ts';
import type { RunControls } from './progress.ts';
import {
  checkFlag,
  checkSettings,
  SETTING_NAMES,
  type EdgeForce,
  type LayoutSettings,
} from './settings.ts';

export interface ResumeLayoutOptions extends ShardingOptions, WaitOptions {
  /** Replaces the law of attraction, LinLog's too. A checkpoint cannot hold it, so give it again. */
  readonly edgeForce?: EdgeForce;
}

export interface LayoutOptions
  extends Partial<LayoutSettings>, ResumeLayoutOptions, NodeAttributes, RunControls {
  /** Whether nodes start from the layout of a coarser graph, unless most have a position. The default is true. */
  readonly multilevel?: boolean;
  /**
   * Whether the multilevel start ends by making springs that are short among their neighbours up to
   * twice as strong, and long ones weaker. It does by default, up to a million edges, unless the
   * weights are distances or a setting of the forces is given.
   */
  readonly tighten?: boolean;
  /**
   * Whether a larger weight makes a longer edge. By default it does if the file calls it
   * `distance`, `length`, `km` or the like, unless a weight is negative or `edgeWeightInfluence` or
   * `edgeForce` is set.
   */
  readonly distances?: boolean;
}

const FORCE_SETTINGS = [
  'scalingRatio',
  'gravity',
  'strongGravityMode',
  'edgeWeightInfluence',
  'outboundAttractionDistribution',
  'linLogMode',
  'edgeForce',
] as const;
/** With more, the weights' memory and time count for more than the detail that they add. */
const MOST_TIGHTENED_EDGES = 1_000_000;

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
  const edges = graphFromObject(data, { attributes: false });
  return [
    edges,
    data.nodes?.length === edges.nodeCount ? attributesOfNodes(data.nodes, dimensions) : {},
  ];
}

/** The option `distances`, with its default filled in. */
export function weighsDistances(
  { weights, weightName }: Partial<NamedGraph>,
  { distances, edgeWeightInfluence, edgeForce }: LayoutOptions,
): boolean {
  if (distances !== undefined || !weights) return !!weights && !!distances;
  const isUntuned = edgeWeightInfluence === undefined && edgeForce === undefined;
  return isUntuned && namesDistance(weightName ?? '') && weights.every((weight) => weight >= 0);
}

/**
 * Puts a graph on the device, and gives its nodes their start positions. An edge pulls both its
 * ends, whichever way it is stored.
 */
export async function createLayout(
  engine: Engine,
  graph: EdgeList | GraphObject,
  options: LayoutOptions = {},
): Promise<Layout> {
  const {
    positions,
    sizes,
    pinned,
    multilevel = true,
    tighten,
    distances,
    signal,
    onProgress,
    ...given
  } = options;
  checkSettings(given);
  checkFlag('multilevel', multilevel);
  checkFlag('tighten', tighten);
  checkFlag('distances', distances);
  await abortable(signal, async () => {});
  const [listed, own] = edgesAndAttributes(graph, given.dimensions ?? 2);
  checkEdges(listed);
  const { nodeCount, nodeId, symmetry } = listed as EdgeList & Partial<NamedGraph>;
  checkNodeCount(nodeCount);
  const { edges = listed, nodes } = nodeId ? canonicalGraph(listed, nodeId) : {};

  const areDistances = weighsDistances(listed as NamedGraph, options);
  const weighing = weighingFor(edges.weights, given.edgeWeightInfluence, areDistances);
  const springs = springsOf(edges, weighing, symmetry === 'both-directions');
  const settings = withDefaults(
    { ...given, edgeWeightInfluence: Math.abs(weighing.influence) },
    springs,
  );
  const placed = bodiesAt(positions ?? own.positions, nodeCount, settings.dimensions);
  const asGiven = {
    bodies: placed,
    sizes: checkedSizes(sizes ?? (settings.adjustSizes ? own.sizes : undefined), nodeCount),
    pinned: pinnedFlags(pinned ?? own.pinned, placed),
  };
  const first = nodes ? pickNodes(asGiven, nodes) : asGiven;
  let { bodies } = first;
  let network: Network = { ...springs, sizes: first.sizes, pinned: first.pinned };

  const random = seededRandom(settings.seed);
  const anchors = anchorsIn(bodies);
  if (multilevel && 2 * anchors.nodes.length < nodeCount) {
    const model = modelOf(network, settings);
    const start = { settings, anchors, random, signal, onProgress };
    bodies = await multilevelStart(engine, model, start);
    const isUntuned = !areDistances && FORCE_SETTINGS.every((name) => given[name] === undefined);
    if (tighten ?? (isUntuned && springs.sources.length <= MOST_TIGHTENED_EDGES)) {
      bodies = await relax(engine, model, bodies, start);
      network = { ...network, weights: tightened(network, bodies) };
    }
  } else {
    placeTheRest(bodies, network, settings, random);
  }
  if (anchors.nodes.length > 0) separateCoincident(bodies, network, settings, random);
  const state = await inStorageOrder(engine, stateAtRest(bodies, settings), settings, signal);
  const numbered = nodes ? renumbered(network, state, nodes) : { network, state };
  return new Layout(engine, { ...numbered, settings, weighing });
}

/** Carries on from `Layout.checkpoint()`, on any back end, with the bits that the original would have had. */
export async function resumeLayout(
  engine: Engine,
  checkpoint: Uint8Array,
  { signal, ...options }: ResumeLayoutOptions = {},
): Promise<Layout> {
  checkSettings(options);
  const held = SETTING_NAMES.find((name) => name in options);
  if (held) throw new InputError(`${held} is part of the checkpoint, and cannot be changed`);
  const { hasEdgeForce, settings, ...snapshot } = await abortable(signal, () =>
    decodeCheckpoint(checkpoint),
  );
  if (hasEdgeForce !== (options.edgeForce !== undefined))
    throw new InputError(
      `this checkpoint was made ${hasEdgeForce ? 'with' : 'without'} an edgeForce, and must be resumed so`,
    );
  return new Layout(engine, { ...snapshot, settings: { ...settings, ...options } });
}
