/** Turns edge weights of any size and sign into the strengths of springs. */
import { InputError } from '@isobit/ir';

export interface Weighing {
  /** The weight whose spring has strength 1. */
  readonly unit: number;
  /** No spring is more than this many times stronger or weaker, unless its weight is 0. */
  readonly range: number;
  /** Negative where the weights are distances. */
  readonly influence: number;
}

const WIDEST_RANGE = 0x100000;
const DEFAULT_RANGE = 4;
/** By default, the middle nine tenths of the springs differ by at most this factor. */
const DEFAULT_SPREAD = 1.5;
/** Against a repulsion that falls as 1/d, a spring comes to rest at the inverse root of its strength. */
const DISTANCE_INFLUENCE = 2;
const DISTANCE_RANGE = 64;
const SAMPLED_WEIGHTS = 10_000;
const FRACTION_BITS = 24;

/** A given influence is applied as it is. Otherwise the weights are scaled and evened out. */
export function weighingFor(
  weights: ArrayLike<number> | undefined,
  influence?: number,
  areDistances = false,
): Weighing {
  if (influence !== undefined && !areDistances) return { unit: 1, range: WIDEST_RANGE, influence };
  const sizes: number[] = [];
  const stride = Math.ceil((weights?.length ?? 0) / SAMPLED_WEIGHTS);
  for (let edge = 0; weights && edge < weights.length; edge += stride) {
    if (weights[edge] !== 0 && Number.isFinite(weights[edge])) sizes.push(Math.abs(weights[edge]));
  }
  const sorted = Float64Array.from(sizes).sort();
  const quantile = (share: number): number => sorted[Math.floor(share * sorted.length)] ?? 1;
  if (areDistances)
    return {
      unit: quantile(0.5),
      range: DISTANCE_RANGE,
      influence: -(influence ?? DISTANCE_INFLUENCE),
    };
  let [power, spread] = [1, Math.min(quantile(0.95) / quantile(0.05), Number.MAX_VALUE)];
  for (; spread > DEFAULT_SPREAD; power /= 2) spread = Math.sqrt(spread);
  return { unit: quantile(0.5), range: DEFAULT_RANGE, influence: power };
}

/** By products and square roots, which give the same bits in every JavaScript engine. */
function raise(base: number, exponent: number): number {
  let [result, root, fraction] = [1, base, exponent % 1];
  for (let whole = 1; whole <= exponent; whole++) result *= base;
  for (let bit = 0; bit < FRACTION_BITS && fraction > 0; bit++) {
    root = Math.sqrt(root);
    fraction *= 2;
    if (fraction >= 1) result *= root;
    fraction %= 1;
  }
  return result;
}

export function strengthOf(weight: number, { unit, range, influence }: Weighing): number {
  if (weight === 0 && influence > 0) return 0;
  if (weight < 0 && influence < 0)
    throw new InputError(`a distance cannot be negative, but one is ${weight}`);
  const ratio = influence < 0 ? unit / Math.abs(weight) : Math.abs(weight) / unit;
  return Math.min(Math.max(raise(ratio, Math.abs(influence)), 1 / range), range);
}
