/**
 * Conjugate gradients whose scalars stay on the device, and which halt by themselves. The operator
 * is known only to within some error, so a smaller residual or curvature than that leaves is noise,
 * and a step that follows it would grow without bound.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  f32,
  f32x2,
  inout,
  input,
  kernel,
  output,
  select,
  u32,
  uniform,
  variants,
} from '@isobit/ir';
import { reduce } from '@isobit/primitives';
import type { ComplexBuffer, LinearMap } from '../complex.ts';

type Scalar = DeviceBuffer<'f32'>;

/** Places in the state. Norms are squared, and `GAIN` is the largest curvature so far. */
const [FIRST_NORM, NORM, GAIN, DISTANCE, TURN, STEPS, HAS_CONVERGED] = [0, 1, 2, 3, 4, 5, 6];
const STATE = 7;

const realProducts = variants(() =>
  kernel(
    'realProducts',
    { a: input(f32x2), b: input(f32x2), products: output(f32) },
    ({ a, b }, i) => {
      const product = a.at(i).mul(b.at(i));
      return { products: product.x.add(product.y) };
    },
  ),
);

const stateParameters = { error: uniform(f32), state: inout(f32, { slot: STATE }) };

const chooseDistance = variants(() =>
  kernel(
    'chooseDistance',
    { ...stateParameters, energy: input(f32), directionNorm: input(f32) },
    ({ error, state, energy, directionNorm }) => {
      const curvature = energy.at(0).div(select(directionNorm.at(0).gt(0), directionNorm.at(0), 1));
      const gain = state.get(GAIN).max(curvature);
      const goes = state
        .get(HAS_CONVERGED)
        .eq(0)
        .and(curvature.gt(gain.mul(error)));
      state.set(gain, GAIN);
      state.set(select(goes, state.get(NORM).div(select(goes, energy.at(0), 1)), 0), DISTANCE);
      state.set(state.get(STEPS).add(select(goes, f32(1), 0)), STEPS);
      state.set(select(goes, f32(0), 1), HAS_CONVERGED);
    },
  ),
);

const chooseTurn = variants(() =>
  kernel(
    'chooseTurn',
    { ...stateParameters, norm: input(f32), solutionNorm: input(f32) },
    ({ error, state, norm, solutionNorm }) => {
      const noise = error.mul(state.get(GAIN)).mul(solutionNorm.at(0).sqrt());
      const goes = state.get(HAS_CONVERGED).eq(0).and(norm.at(0).sqrt().gt(noise));
      state.set(select(goes, norm.at(0).div(select(goes, state.get(NORM), 1)), 0), TURN);
      state.set(norm.at(0), NORM);
      state.set(select(goes, f32(0), 1), HAS_CONVERGED);
    },
  ),
);

/** `own + factor·other`, or with `scalesOwn`, `factor·own + other`. */
const combine = variants(() =>
  kernel(
    'combineVectors',
    {
      sign: uniform(f32),
      scalesOwn: uniform(u32),
      place: uniform(u32),
      factors: input(f32),
      other: input(f32x2),
      own: inout(f32x2),
    },
    ({ sign, scalesOwn, place, factors, other, own }, i) => {
      const [isOwn, mine, theirs] = [scalesOwn.eq(1), own.get(), other.at(i)];
      const scaled = select(isOwn, mine, theirs).mul(factors.at(place).mul(sign));
      return { own: select(isOwn, theirs, mine).add(scaled) };
    },
  ),
);

export interface Convergence {
  /** How many were taken. */
  readonly iterations: number;
  /** The norm of what is left of the right-hand side, over the norm of the whole. */
  readonly residual: number;
  /** Further iterations would change nothing. */
  readonly converged: boolean;
}

export interface Solver {
  readonly solution: ComplexBuffer;
  /** The others that it holds. */
  readonly buffers: readonly DeviceBuffer[];
  /** Queues one iteration, which does nothing once the solver has converged. */
  step(): void;
  read(signal: AbortSignal | undefined): Promise<Convergence>;
}

/**
 * For (operator + shift·I)·x = `residual`, which it takes over. Both sides must be near the unit
 * level. `error` is the operator's, relative to its norm.
 */
export function conjugateGradients(
  engine: Engine,
  operator: LinearMap,
  shift: number,
  error: number,
  residual: ComplexBuffer,
): Solver {
  const { length } = residual;
  const dot = (a: ComplexBuffer, b = a): Scalar =>
    engine.scope(() => reduce(engine, engine.run(realProducts(), length, { a, b }).products));
  const [solution, direction] = [engine.allocate(f32x2, length), engine.scratch(f32x2, length)];
  const [state, damping] = [engine.allocate(f32, STATE), engine.buffer(Float32Array.of(shift))];
  engine.copy(residual, direction);
  const first = dot(residual);
  for (const to of [FIRST_NORM, NORM]) engine.copy(first, state, { to });
  const usual = { sign: 1, scalesOwn: 0, place: DISTANCE, factors: state };
  const add = (own: ComplexBuffer, other: ComplexBuffer, how: Partial<typeof usual> = {}): void =>
    void engine.run(combine(), length, { ...usual, ...how, other, own });

  return {
    solution,
    buffers: [residual, direction, state, damping],
    step: () =>
      engine.scope(() => {
        const image = operator(direction);
        if (shift > 0) add(image, direction, { factors: damping, place: 0 });
        const [energy, directionNorm] = [dot(direction, image), dot(direction)];
        engine.run(chooseDistance(), 1, { error, state, energy, directionNorm });
        add(solution, direction);
        add(residual, image, { sign: -1 });
        const [norm, solutionNorm] = [dot(residual), dot(solution)];
        engine.run(chooseTurn(), 1, { error, state, norm, solutionNorm });
        add(direction, residual, { scalesOwn: 1, place: TURN });
      }),
    async read(signal) {
      const now = await state.read({ signal });
      return {
        iterations: now[STEPS],
        residual: now[FIRST_NORM] > 0 ? Math.sqrt(now[NORM] / now[FIRST_NORM]) : 0,
        converged: now[HAS_CONVERGED] === 1,
      };
    },
  };
}
