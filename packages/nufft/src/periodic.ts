/** Types 1 and 2, between points and whole modes. */
import type { Engine } from '@isobit/engine';
import { fastFftLength, planFft, type FftPlan } from '@isobit/primitives';
import type { Workload } from './accuracy.ts';
import { checkFits, MOST_ELEMENTS } from './checks.ts';
import type { ComplexBuffer } from './complex.ts';
import { mapModes, type ModeMap, type ModeOrder } from './modes.ts';
import type { Precision } from './precision.ts';
import { orRelease } from './release.ts';
import { peakOf } from './scaling.ts';
import type { Placed } from './spread/fold.ts';
import { planGridder } from './spread/gridder.ts';
import type { Window } from './window.ts';

export type Sign = 1 | -1;

export interface Periodic {
  readonly grid: readonly number[];
  toModes(strengths: ComplexBuffer, sign: Sign): ComplexBuffer;
  toPoints(modes: ComplexBuffer, sign: Sign): ComplexBuffer;
  dispose(): void;
}

/** A side that is past the limit is left for `checkFits` to name. */
export const roundedUp = (least: readonly number[]): number[] =>
  least.map((side) => (side <= MOST_ELEMENTS ? fastFftLength(side) : side));

/** The least sides from `least` up that transform quickly. */
export function fastSides(
  engine: Engine,
  least: readonly number[],
  precision?: Precision,
): number[] {
  const sides = roundedUp(least);
  checkFits(engine, 'a grid', sides, precision);
  return sides;
}

/** The sides that a grid needs, before they are rounded up. */
export const leastGrid = (modes: readonly number[], { upsampling, width }: Window): number[] =>
  modes.map((count) => Math.max(Math.ceil(upsampling * count), 2 * width));

export const periodicWork = (
  modes: readonly number[],
  points: number,
  precision: Precision = 'single',
): Workload => ({
  dimensions: modes.length,
  precision,
  points,
  gridOf: (window) => roundedUp(leastGrid(modes, window)),
});

/** In place, and with no scaling. */
export function transformGrid(fft: FftPlan, grid: ComplexBuffer, sign: Sign): ComplexBuffer {
  return fft[sign < 0 ? 'forward' : 'inverse'](grid, { out: grid, scale: 1 });
}

/** What does not depend on the points: the FFT, and the window's correction. */
export interface PeriodicTables {
  /** Disposing of the result leaves the tables as they are. */
  withPoints(points: Placed, count: number, signal: AbortSignal | undefined): Promise<Periodic>;
  dispose(): void;
}

export function planPeriodicTables(
  engine: Engine,
  modes: readonly number[],
  order: ModeOrder,
  window: Window,
): PeriodicTables {
  const { precision } = window;
  const grid = fastSides(engine, leastGrid(modes, window), precision);
  // The grid starts at -π, which turns mode k by k half turns.
  const correction = (k: number, side: number): number =>
    (k % 2 === 0 ? 1 : -1) / window.transform((2 * Math.PI * k) / side);
  const made: { fft?: FftPlan; map?: ModeMap } = {};
  return {
    async withPoints(points, count, signal) {
      // The device sorts the first points while the host makes the tables.
      const sorting = planGridder(engine, points, count, grid, window, signal);
      try {
        made.map ??= mapModes(engine, modes, grid, order, correction, precision);
        made.fft ??= planFft(engine, grid, { normalised: true, precision: precision as 'single' });
      } catch (error) {
        await sorting.then(
          ({ dispose }) => dispose(),
          () => {},
        );
        throw error;
      }
      const [fft, { pad, crop }, gridder] = [made.fft, made.map, await sorting];
      return {
        grid,
        toModes: (strengths, sign) =>
          engine.scope(() => {
            const peak = peakOf(engine, strengths);
            return crop(transformGrid(fft, gridder.spreadToLevel(strengths, peak), sign), peak);
          }),
        toPoints: (values, sign) =>
          engine.scope(() => {
            const peak = peakOf(engine, values);
            return gridder.interpolateFromLevel(transformGrid(fft, pad(values, peak), sign), peak);
          }),
        dispose: gridder.dispose,
      };
    },
    dispose: () => [made.fft, made.map?.factors].forEach((part) => part?.dispose()),
  };
}

export async function planPeriodic(
  engine: Engine,
  points: Placed,
  count: number,
  modes: readonly number[],
  order: ModeOrder,
  window: Window,
  signal: AbortSignal | undefined,
): Promise<Periodic> {
  const tables = planPeriodicTables(engine, modes, order, window);
  const periodic = await orRelease(() => tables.withPoints(points, count, signal), tables.dispose);
  return { ...periodic, dispose: () => [periodic, tables].forEach((part) => part.dispose()) };
}
