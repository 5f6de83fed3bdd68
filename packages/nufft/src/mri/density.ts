import { pause, type DeviceBuffer, type Engine, type WaitOptions } from '@isobit/engine';
import { f32, f32x2, inout, input, kernel, output, uniform, variants } from '@isobit/ir';
import { checkCount, checkNames, checkShape } from '../checks.ts';
import { toComplex } from '../complex.ts';
import { fastSides, leastGrid } from '../periodic.ts';
import { inRadians, type Points, type Units } from '../points.ts';
import { holding } from '../release.ts';
import { planGridder } from '../spread/gridder.ts';
import { Window } from '../window.ts';

/** Where k-space is sampled, and the shape of the image. */
export interface Trajectory {
  readonly points: Points;
  readonly modes: number | readonly number[];
  /** Of the points. The default is radians per voxel. */
  readonly units?: Units;
}

export interface DensityOptions extends WaitOptions {
  /** The default is 20. */
  readonly iterations?: number;
}

/** Wide enough to bridge samples at the Nyquist spacing, which lie two cells apart. */
const WIDTH = 6;

const divideByDensity = variants(() =>
  kernel(
    'divideByDensity',
    { densities: input(f32x2), weights: inout(f32) },
    ({ densities, weights }, i) => ({ weights: weights.get().div(densities.at(i).x) }),
  ),
);

const scaleWeights = variants(() =>
  kernel(
    'scaleWeights',
    { factor: uniform(f32), weights: input(f32), scaled: output(f32) },
    ({ factor, weights }, i) => ({ scaled: weights.at(i).mul(factor) }),
  ),
);

/** Each sample's share of k-space, by Pipe and Menon's iteration. The whole of k-space counts as 1. */
export async function densityCompensation(
  engine: Engine,
  trajectory: Trajectory,
  options: DensityOptions = {},
): Promise<DeviceBuffer<'f32'>> {
  checkNames('the trajectory', trajectory, ['points', 'modes', 'units']);
  checkNames('the options', options, ['iterations', 'signal']);
  const { iterations = 20, signal } = options;
  checkCount('iterations', iterations, 1);
  const modes = checkShape('modes', trajectory.modes);
  const { points, count } = await inRadians(trajectory, modes, signal);
  if (count === 0) return engine.allocate(f32, 0);
  const window = new Window(WIDTH, 2);
  const grid = fastSides(engine, leastGrid(modes, window));
  return holding(async (hold) => {
    const gridder = hold(await planGridder(engine, points, count, grid, window, signal));
    const weights = hold(engine.allocate(f32, count, 1));
    for (let round = 0; round < iterations; round++) {
      engine.scope(() => {
        const densities = gridder.interpolate(gridder.spread(toComplex(engine, weights)));
        engine.run(divideByDensity(), count, { densities, weights });
      });
      if (signal) await engine.finish({ signal });
      await pause(signal);
    }
    const area = window.transform(0);
    const factor = grid.reduce((product, side) => (product * area * area) / side, 1);
    return engine.run(scaleWeights(), count, { factor, weights }).scaled;
  });
}
