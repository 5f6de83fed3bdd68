/** Races cosmos.gl and isobit in this page. */
import { createEngine, seededRandom } from '@isobit/engine';
import { createLayout, type EdgeList } from '@isobit/graph';
import { qualityOf, type Quality } from '../../../packages/graph/test/layout/quality.ts';
import { race, type Contender, type Timing } from '../../harness.ts';
import { socialNetwork } from '../network.ts';
import { cosmosLayout } from './cosmos.ts';

export async function timeSteps(nodeCount: number): Promise<Timing[]> {
  const graph = socialNetwork(nodeCount);
  const contenders: Contender[] = [];
  let positions: Float32Array | undefined;
  for (const backend of ['cpu', 'webgpu', 'webgl2'] as const) {
    const engine = await createEngine({ backend, threads: 2 });
    const layout = await createLayout(engine, graph, { positions });
    positions ??= await layout.readPositions();
    const name = `isobit on ${backend}${engine.info.software && backend !== 'cpu' ? ' (software)' : ''}`;
    contenders.push({ name, run: () => layout.step() });
  }
  const cosmos = await cosmosLayout(graph, positions!);
  return race([{ name: 'cosmos.gl', run: cosmos.step }, ...contenders]);
}

/** A layout's quality after some steps, and the time to there, with its set-up. */
export interface Milestone extends Quality {
  readonly steps: number;
  readonly milliseconds: number;
}

const MOST_STEPS = 300;
/** Quality changes fastest at first. */
const isLookedAt = (steps: number): boolean => steps <= 30 || steps % 10 === 0;
/** cosmos.gl counts as finished once its preservation is this near to the best that it gets. */
const NEAR_BEST = 0.95;

async function cosmosAtItsBest(graph: EdgeList): Promise<Milestone> {
  const start = new Float32Array(2 * graph.nodeCount).map(seededRandom(1));
  const began = performance.now();
  const cosmos = await cosmosLayout(graph, start);
  let milliseconds = performance.now() - began;
  const milestones: Milestone[] = [];
  for (let steps = 1; steps <= MOST_STEPS; steps++) {
    milliseconds += cosmos.step();
    if (isLookedAt(steps))
      milestones.push({ steps, milliseconds, ...qualityOf(graph, cosmos.positions()) });
  }
  const best = Math.max(...milestones.map(({ preservation }) => preservation));
  return milestones.find(({ preservation }) => preservation >= NEAR_BEST * best)!;
}

async function isobitAsGoodAs(
  goal: Quality,
  graph: EdgeList,
  multilevel: boolean,
): Promise<Milestone> {
  let [began, milliseconds] = [performance.now(), 0];
  const engine = await createEngine({ backend: 'webgl2' });
  const layout = await createLayout(engine, graph, { multilevel });
  for (let steps = 0; ; steps++) {
    await engine.finish();
    milliseconds += performance.now() - began;
    const quality = qualityOf(graph, await layout.readPositions());
    const isAsGood = quality.preservation >= goal.preservation && quality.stress <= goal.stress;
    if (isAsGood || steps >= MOST_STEPS) return { steps, milliseconds, ...quality };
    began = performance.now();
    await layout.step();
  }
}

/** For cosmos.gl, isobit from a random start as that has, and isobit from its default start. */
export async function timeToQuality(nodeCount: number): Promise<Milestone[]> {
  const graph = socialNetwork(nodeCount);
  const theirs = await cosmosAtItsBest(graph);
  return [
    theirs,
    await isobitAsGoodAs(theirs, graph, false),
    await isobitAsGoodAs(theirs, graph, true),
  ];
}

Object.assign(window, { timeSteps, timeToQuality });
