/**
 * Proves data races by running a kernel's first workgroups, with all that depends on the contents of
 * memory left out. What is found there happens whatever the data are.
 */
import { contentionOf, type Cluster } from '../analysis/contention.ts';
import { holdsMeeting } from '../analysis/phases.ts';
import { isWrite, type Site } from '../analysis/sites.ts';
import { dependenceOf } from '../analysis/uniformity.ts';
import { EXTENT_UNIFORM } from '../builder/invocation.ts';
import { wordConstant } from '../ids.ts';
import {
  isConstant,
  SUBGROUP_SIZE,
  type Block,
  type Kernel,
  type Operand,
  type Statement,
} from '../nodes.ts';
import { removeDeadCode } from '../passes/dead-code.ts';
import { wordsOf } from '../types.ts';
import { accessOf, blocksOf, isLoop, mapBlocks, referencesOf, someStatement } from '../walk.ts';
import { Invocation, type Surroundings, type Words } from './invocation.ts';
import { RaceDetector, type Touch } from './races.ts';
import { runTogether } from './together.ts';

export interface RaceSetting {
  readonly count: number;
  readonly uniforms: ArrayLike<number>;
  lengthOf(buffer: string): number;
  /** The uniforms but the extent are made up, so no index may rest on them, and their loops are cut short. */
  readonly isAssumed?: boolean;
}

export interface Race {
  readonly memory: string;
  readonly touches: readonly [Touch, Touch];
}

/** A few milliseconds of a first call. */
const MOST_STEPS = 60_000;
const MOST_LONE_INVOCATIONS = 256;
const ASSUMED_ROUNDS = 2;

const isAtomic = (statement: Statement): boolean =>
  statement.kind === 'let' && statement.expression.kind === 'atomic';

/** The control flow and indices that need no data, with each plain access as an emit to its number. */
function skeletonOf(kernel: Kernel, sites: readonly Site[], isAssumed: boolean): Block {
  const { varying: unknown, divergent } = dependenceOf(
    kernel.body,
    (statement) => accessOf(statement) !== undefined || holdsMeeting(statement),
  );
  const { varying: assumed } = dependenceOf(
    kernel.body,
    ({ expression }) =>
      isAssumed && expression.kind === 'uniform' && expression.uniform !== EXTENT_UNIFORM,
  );
  const isKnown = (operand: Operand): boolean =>
    isConstant(operand) || !(unknown.has(operand.id) || assumed.has(operand.id));
  const numbers = new Map<Statement, number>(
    sites.map(({ statement }, number) => [statement, number]),
  );
  const keep = (block: Block): Block =>
    block.flatMap((statement): Statement | [] => {
      const site = sites[numbers.get(statement)!];
      if (site && !divergent.has(statement) && isKnown(site.access.index)) {
        const hasValue = site.args.length > 0 && isKnown(site.args[0]);
        const memory = String(hasValue ? numbers.get(statement) : ~numbers.get(statement)!);
        return {
          kind: 'emit',
          memory,
          index: site.access.index,
          value: hasValue ? site.args[0] : wordConstant(0),
        };
      }
      const defined =
        statement.kind === 'let'
          ? statement.result
          : statement.kind === 'var' && statement.variable;
      const isLeftOut =
        [statement, ...(isLoop(statement) ? statement.body.slice(0, 1) : [])].some((each) =>
          divergent.has(each),
        ) ||
        [...referencesOf(statement), ...(defined ? [defined] : [])].some(({ id }) =>
          unknown.has(id),
        );
      // It may be taking a lock, which then guards what follows.
      if (isLeftOut && isLoop(statement) && someStatement(statement.body, isAtomic))
        return { kind: 'return' };
      if (isLeftOut)
        return statement.kind === 'barrier' || blocksOf(statement).flat().some(holdsMeeting)
          ? { kind: 'barrier' }
          : [];
      if (statement.kind === 'store' || statement.kind === 'emit') return [];
      const kept = mapBlocks(statement, keep);
      if (kept.kind !== 'for' || isKnown(kept.to)) return kept;
      const from = isConstant(kept.from) ? kept.from.bits[0] : 0;
      return { ...kept, to: wordConstant(from + ASSUMED_ROUNDS * kept.step) };
    });
  return removeDeadCode({ ...kernel, memories: [], body: keep(kernel.body) }).body;
}

/** At most one race for each cluster. `kernel` must be prepared. */
export function proveRaces(kernel: Kernel, setting: RaceSetting): Map<Cluster, Race> {
  const races = new Map<Cluster, Race>();
  const clusters = contentionOf(kernel).exposed;
  if (clusters.length === 0) return races;
  const sites = clusters.flatMap((cluster) => cluster.sites);
  const clusterOf = clusters.flatMap((cluster) => cluster.sites.map(() => cluster));
  const body = skeletonOf(kernel, sites, setting.isAssumed ?? false);
  const packed = Array.from(setting.uniforms);
  const uniforms = new Map(
    kernel.uniforms.map(({ name, type }) => [name, packed.splice(0, wordsOf(type))]),
  );
  const size = kernel.workgroupSize ?? 1;
  const detectors = new Map<Cluster, RaceDetector>();
  const outOfTime = new Error();
  let [steps, phase] = [0, 0];

  function touch(label: string, index: number, value: Words, invocation: number): void {
    const number = Number(label) < 0 ? ~Number(label) : Number(label);
    const [site, cluster] = [sites[number], clusterOf[number]];
    const { memory } = cluster;
    const length = memory.space === 'buffer' ? setting.lengthOf(memory.name) : memory.length;
    if (!detectors.has(cluster)) detectors.set(cluster, new RaceDetector());
    const when = {
      invocation,
      group: Math.floor(invocation / size),
      phase,
      statement: site.statement,
      writes: isWrite(site),
    };
    for (let step = 0; step < wordsOf(site.type) && !races.has(cluster); step++) {
      const word = index * memory.stride + site.access.offset + step;
      const now = { ...when, value: Number(label) < 0 ? undefined : value[step] };
      const rival = word < length * memory.stride && detectors.get(cluster)!.touch(word, now);
      if (rival) races.set(cluster, { memory: memory.name, touches: [rival, now] });
    }
  }

  function invocationAt(index: number): Invocation {
    const local = index % size;
    const builtins = {
      index,
      count: setting.count,
      localIndex: local,
      workgroupIndex: (index - local) / size,
      subgroupLane: local % SUBGROUP_SIZE,
      subgroupSize: SUBGROUP_SIZE,
    };
    const surroundings: Partial<Surroundings> = {
      builtin: (name) => builtins[name],
      uniform: (name) => uniforms.get(name)!,
      length: setting.lengthOf,
      emit: (label, at, value) => touch(label, at, value, index),
      observe() {
        if (++steps > MOST_STEPS) throw outOfTime;
      },
    };
    return new Invocation(surroundings as Surroundings);
  }

  const hasBuffer = clusters.some(({ memory }) => memory.space === 'buffer');
  const end = Math.min(
    setting.count,
    size > 1 ? size * (hasBuffer ? 2 : 1) : MOST_LONE_INVOCATIONS,
  );
  try {
    for (let first = 0; first < end && races.size < clusters.length; first += size) {
      for (const cluster of clusters)
        if (cluster.memory.space !== 'buffer') detectors.delete(cluster);
      const invocations = Array.from({ length: size }, (_, local) => invocationAt(first + local));
      for (const { statement, active } of runTogether(body, invocations)) {
        active[0].pass(statement, []);
        phase++;
      }
    }
  } catch (error) {
    if (error !== outOfTime) throw error;
  }
  return races;
}
