/** Types 1 and 2, between points and whole modes. */
import type { Engine } from '@isobit/engine';
import { fastFftLength, planFft, type FftPlan } from '@isobit/primitives';
import type { Accuracy } from './accuracy.ts';
import { checkFits } from './checks.ts';
import type { ComplexBuffer } from './complex.ts';
import { mapModes, type ModeOrder } from './modes.ts';
import { orRelease } from './release.ts';
import { peakOf } from './scaling.ts';
import type { Coordinates } from './spread/fold.ts';
import { planGridder } from './spread/gridder.ts';

export type Sign = 1 | -1;

export interface Periodic {
  readonly grid: readonly number[];
  toModes(strengths: ComplexBuffer, sign: Sign): ComplexBuffer;
  toPoints(modes: ComplexBuffer, sign: Sign): ComplexBuffer;
  dispose(): void;
}

/** The least sides from `least` up that transform quickly. */
export function fastSides(engine: Engine, least: readonly number[]): number[] {
  checkFits(engine, 'a grid', least);
  const sides = least.map(fastFftLength);
  checkFits(engine, 'a grid', sides);
  return sides;
}

export function fineGrid(
  engine: Engine,
  modes: readonly number[],
  accuracy: Omit<Accuracy, 'tolerance'>,
): number[] {
  const { upsampling, window } = accuracy;
  return fastSides(
    engine,
    modes.map((count) => Math.max(Math.ceil(upsampling * count), 2 * window.width)),
  );
}

/** In place, and with no scaling. */
export function transformGrid(fft: FftPlan, grid: ComplexBuffer, sign: Sign): ComplexBuffer {
  return fft[sign < 0 ? 'forward' : 'inverse'](grid, { out: grid, scale: 1 });
}

/** What does not depend on the points: the FFT, and the window's correction. */
export interface PeriodicTables {
  /** Disposing of the result leaves the tables as they are. */
  withPoints(points: Coordinates, count: number): Promise<Periodic>;
  dispose(): void;
}

export async function planPeriodicTables(
  engine: Engine,
  modes: readonly number[],
  order: ModeOrder,
  accuracy: Accuracy,
): Promise<PeriodicTables> {
  const { window } = accuracy;
  const grid = fineGrid(engine, modes, accuracy);
  // The grid starts at -π, which turns mode k by k half turns.
  const correction = (k: number, side: number): number =>
    (k % 2 === 0 ? 1 : -1) / window.transform((2 * Math.PI * k) / side);
  const fft = planFft(engine, grid);
  const { pad, crop, factors } = await orRelease(
    () => mapModes(engine, modes, grid, order, correction),
    fft.dispose,
  );
  return {
    async withPoints(points, count) {
      const gridder = await planGridder(engine, points, count, grid, window);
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
    dispose: () => [fft, factors].forEach((part) => part.dispose()),
  };
}

export async function planPeriodic(
  engine: Engine,
  points: Coordinates,
  count: number,
  modes: readonly number[],
  order: ModeOrder,
  accuracy: Accuracy,
): Promise<Periodic> {
  const tables = await planPeriodicTables(engine, modes, order, accuracy);
  const periodic = await orRelease(() => tables.withPoints(points, count), tables.dispose);
  return { ...periodic, dispose: () => [periodic, tables].forEach((part) => part.dispose()) };
}
