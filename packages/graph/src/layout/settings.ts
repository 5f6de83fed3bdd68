import { InputError, type Value } from '@isobit/ir';
import { checkSharding, type ShardingOptions } from '../sparse/sparse-matrix.ts';
import { FARTHEST, NEAREST } from './device/space.ts';

/** How hard an edge pulls its ends together, as kernel code. The distance is always above zero. */
export type EdgeForce = (distance: Value<'f32'>, weight: Value<'f32'>) => Value<'f32'>;

/**
 * The choices that decide a layout's bits, which a checkpoint therefore holds. Where graphology has
 * a setting, it has graphology's name and Gephi's formula. The natural radius is the square root of
 * `scalingRatio` times the total mass.
 */
export interface LayoutSettings {
  /** The default is 2. */
  readonly dimensions: 2 | 3;
  /** The default is 1. */
  readonly seed: number;
  /**
   * The strength of repulsion, which falls as 1/d. A node's mass is its degree plus one. The
   * default is 10.
   */
  readonly scalingRatio: number;
  /** The pull towards the origin. The default is weaker for deep graphs, such as meshes. */
  readonly gravity: number;
  /** Gravity grows with the distance from the origin. The default, unless `gravity` is given. */
  readonly strongGravityMode: boolean;
  /**
   * An edge pulls with the size of its weight to this power. By default weights are scaled and
   * evened out.
   */
  readonly edgeWeightInfluence: number;
  /** Dissuades hubs: an edge's pull is divided by its source's mass. Off by default. */
  readonly outboundAttractionDistribution: boolean;
  /** An edge pulls with the logarithm of its length. Off by default. */
  readonly linLogMode: boolean;
  /** Keeps the nodes' discs from overlapping, with Barnes–Hut on too. Off by default. */
  readonly adjustSizes: boolean;
  /** `false` is the same as a theta of 0. */
  readonly barnesHutOptimize: boolean;
  /**
   * A cell stands in for its nodes when its width over its distance is at most this. The default is
   * 0.7, and 0 is exact. At 0.5 the error is under 1.5%.
   */
  readonly barnesHutTheta: number;
  /** ForceAtlas2's adaptive speed, which is the default, or kick-drift-kick. */
  readonly integrator: 'adaptive' | 'kdk';
  /** For `adaptive`: more is faster and less steady. The default is 1. */
  readonly jitterTolerance: number;
  /** For `adaptive`: divides each move. The default is 1. */
  readonly slowDown: number;
  /** For `kdk`: the first step's length in time. The default is 0.8. */
  readonly timeStep: number;
  /** For `kdk`: the share of its velocity that a node loses in each step. The default is 0.1. */
  readonly damping: number;
  /** For `kdk`: the share by which each step is shorter than the last. The default is 0.005. */
  readonly cooling: number;
  /** For `kdk`. The default is the natural radius. */
  readonly maxAcceleration: number;
  /**
   * The farthest that a node goes in one step. The default is the natural radius, or 10 with sizes.
   */
  readonly maxMove: number;
  /** Each step takes a seeded share p of the edges, which pull 1/p as hard. The default is 1. */
  readonly edgeFraction: number;
  /**
   * Steps between renumberings of the nodes along a space-filling curve, or 0 for none. Your own
   * numbers do not change. The default is 100 from 50,000 nodes, and otherwise 0.
   */
  readonly reorderEvery: number;
}

export interface Settings extends LayoutSettings, ShardingOptions {
  readonly edgeForce?: EdgeForce;
}

const [LOW, HIGH] = [NEAREST, 1 / NEAREST];
const WORD = 0xffffffff;

type Rule =
  | { readonly among: readonly unknown[] }
  | { least: number; most: number; orZero?: true; whole?: true };

const FLAG = { among: [true, false] };
const RULES: Record<keyof LayoutSettings, Rule> = {
  dimensions: { among: [2, 3] },
  seed: { least: 0, most: WORD, whole: true },
  scalingRatio: { least: LOW, most: HIGH, orZero: true },
  gravity: { least: LOW, most: HIGH, orZero: true },
  strongGravityMode: FLAG,
  edgeWeightInfluence: { least: 0, most: 64 },
  outboundAttractionDistribution: FLAG,
  linLogMode: FLAG,
  adjustSizes: FLAG,
  barnesHutOptimize: FLAG,
  barnesHutTheta: { least: 0, most: 16 },
  integrator: { among: ['adaptive', 'kdk'] },
  jitterTolerance: { least: 0.001, most: 1000 },
  slowDown: { least: 0.001, most: 10000 },
  timeStep: { least: 0.001, most: 1000 },
  damping: { least: 0, most: 1 },
  cooling: { least: LOW, most: 1, orZero: true },
  maxAcceleration: { least: 0.001, most: FARTHEST },
  maxMove: { least: 0.001, most: FARTHEST },
  edgeFraction: { least: 0.001, most: 1 },
  reorderEvery: { least: 0, most: WORD, whole: true },
};

export const SETTING_NAMES = Object.keys(RULES) as (keyof LayoutSettings)[];

function checkRule(name: string, value: unknown, rule: Rule): void {
  if ('among' in rule) {
    if (rule.among.includes(value)) return;
    throw new InputError(`${name} must be ${rule.among.join(' or ')}, not ${String(value)}`);
  }
  const { least, most, orZero, whole } = rule;
  const isInRange = typeof value === 'number' && value >= least && value <= most;
  if ((isInRange && (!whole || Number.isInteger(value))) || (orZero && value === 0)) return;
  const kind = `${orZero ? '0 or ' : ''}a ${whole ? 'whole ' : ''}number`;
  throw new InputError(
    `${name} must be ${kind} from ${Number(least.toPrecision(3))} to ${most}, not ${String(value)}`,
  );
}

export function checkCount(name: string, value: unknown): void {
  checkRule(name, value, { least: 0, most: WORD, whole: true });
}

export function checkFlag(name: string, value: unknown): void {
  if (value !== undefined) checkRule(name, value, FLAG);
}

/** Checks the settings that are present, and refuses any name that is not one. */
export function checkSettings(given: Partial<Settings>): void {
  const known = [...SETTING_NAMES, 'edgeForce', 'shardSize', 'tileShards', 'storage'];
  for (const [name, value] of Object.entries(given)) {
    if (!known.includes(name)) throw new InputError(`a layout has no option "${name}"`);
    if (value !== undefined && name in RULES)
      checkRule(name, value, RULES[name as keyof LayoutSettings]);
  }
  if (given.edgeForce !== undefined && typeof given.edgeForce !== 'function')
    throw new InputError('edgeForce must be a function of a distance and a weight');
  checkSharding(given);
}

/** About how far from the origin repulsion and springs of weight 1 balance, for a total mass. */
export function naturalRadius(
  { scalingRatio }: Pick<Settings, 'scalingRatio'>,
  mass: number,
): number {
  return Math.min(Math.max(Math.sqrt(scalingRatio * mass), 1), FARTHEST / 64);
}
