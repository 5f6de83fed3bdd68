import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  f32,
  f32x4,
  input,
  kernel,
  log,
  output,
  select,
  u32,
  variantsFor,
  type Value,
} from '@isobit/ir';
import type { SparseMatrix } from '../../sparse/index.ts';
import type { EdgeForce, Settings } from '../settings.ts';
import { bounded, NEAREST, norm, spatial, type Dimensions } from './space.ts';
import type { Swarm } from './tree.ts';

const STRONGEST_PULL = 0x10000000000;

const linear: EdgeForce = (distance, weight) => weight.mul(distance);
const logarithmic: EdgeForce = (distance, weight) => weight.mul(log(distance.add(1)));

/** The law that needs a pass over the edges. Plain springs need none. */
export function edgeForceOf({
  edgeForce,
  linLogMode,
  adjustSizes,
}: Settings): EdgeForce | undefined {
  return edgeForce ?? (linLogMode ? logarithmic : adjustSizes ? linear : undefined);
}

const edgeParameters = {
  rows: input(u32),
  columns: input(u32),
  weights: input(f32),
  bodies: input(f32x4),
  sizes: input(f32),
  pulls: output(f32),
};

/** Gives each entry the weight with which a plain spring would pull as `force` says. */
const edgePass = variantsFor(
  (force: EdgeForce, dimensions: Dimensions, sized: boolean, weighted: boolean) => {
    const law = force === linear ? 'Linear' : force === logarithmic ? 'LinLog' : 'Custom';
    return kernel(
      `edgePulls${law}${dimensions}d${sized ? 'Sized' : ''}${weighted ? 'Weighted' : ''}`,
      edgeParameters,
      ({ rows, columns, weights, bodies, sizes }, entry) => {
        const [row, column] = [rows.at(entry).named('row'), columns.at(entry).named('column')];
        const distance = norm(spatial(bodies.at(column).sub(bodies.at(row)), dimensions));
        const gap = (sized ? distance.sub(sizes.at(row).add(sizes.at(column))) : distance).named(
          'gap',
        );
        const apart = gap.max(NEAREST).named('apart');
        const given: Value<'f32'> = f32(force(apart, weighted ? weights.at(entry) : f32(1)));
        const isNumber = given.bitcast('u32').and(0x7fffffff).le(0x7f800000);
        const pull = bounded(select(isNumber.and(gap.gt(0)), given, 0), -60, STRONGEST_PULL);
        return { pulls: pull.div(apart) };
      },
    );
  },
);

function edgePulls(
  engine: Engine,
  { stored }: SparseMatrix,
  swarm: Swarm,
  force: EdgeForce,
): DeviceBuffer<'f32'> {
  const { dimensions, bodies, sizes } = swarm;
  const { columns, entryRows, weights = sizes } = stored;
  const pass = edgePass(force, dimensions, sizes.length > 0, stored.weights !== undefined);
  return engine.run(pass, columns.length, { rows: entryRows!, columns, weights, bodies, sizes })
    .pulls;
}

/** The springs' pull on each body. A mini-batch leaves its scaling by 1/p to the caller. */
export function attraction(
  engine: Engine,
  springs: SparseMatrix,
  swarm: Swarm,
  settings: Settings,
  iteration: () => number,
): DeviceBuffer<'f32x4'> {
  return engine.scope(() => {
    const { edgeFraction, seed } = settings;
    const force = edgeForceOf(settings);
    const sums = engine.scratch(f32x4, swarm.bodies.length);
    const job = {
      x: swarm.bodies,
      sums,
      weights: force && edgePulls(engine, springs, swarm, force),
    };
    const sample = (): number[] => [
      seed,
      iteration() >>> 0,
      Math.floor(edgeFraction * 0x100000000),
    ];
    springs.sum(
      edgeFraction < 1 ? { ...job, form: 'sampled', sample } : { ...job, form: 'laplacian' },
    );
    return sums;
  });
}
