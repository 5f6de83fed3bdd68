import { depthOf } from './host/depth.ts';
import { totalMass, type Springs } from './host/model.ts';
import { naturalRadius, type Settings } from './settings.ts';

/** With fewer nodes than this, their positions fit in a cache in any order. */
const NODES_WORTH_REORDERING = 50_000;
/** ForceAtlas2's limit on a move while it prevents overlaps. */
const SIZED_MAX_MOVE = 10;

/** A deep graph, such as a mesh, is soft: the gravity that suits a social network would fold it. */
function strongGravityFor(springs: Springs): number {
  const depth = depthOf(springs);
  return Math.max(Math.min(0.7 / (depth * Math.sqrt(depth)), 0.08), 1e-5);
}

export function withDefaults(given: Partial<Settings>, springs: Springs): Settings {
  const { nodeCount } = springs;
  const chosen = Object.fromEntries(
    Object.entries(given).filter(([, value]) => value !== undefined),
  );
  const { scalingRatio = 10, strongGravityMode = given.gravity === undefined } = given;
  const radius = naturalRadius({ scalingRatio }, totalMass(springs));
  return {
    dimensions: 2,
    seed: 1,
    scalingRatio,
    gravity: given.gravity ?? (strongGravityMode ? strongGravityFor(springs) : 1),
    strongGravityMode,
    edgeWeightInfluence: 1,
    outboundAttractionDistribution: false,
    linLogMode: false,
    adjustSizes: false,
    barnesHutOptimize: true,
    barnesHutTheta: 0.7,
    integrator: 'adaptive',
    jitterTolerance: 1,
    slowDown: 1,
    timeStep: 0.8,
    damping: 0.1,
    cooling: 0.005,
    maxAcceleration: radius,
    maxMove: given.adjustSizes ? SIZED_MAX_MOVE : radius,
    edgeFraction: 1,
    reorderEvery: nodeCount >= NODES_WORTH_REORDERING ? 100 : 0,
    ...chosen,
  };
}
