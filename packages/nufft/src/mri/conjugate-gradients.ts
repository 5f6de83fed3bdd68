/** Conjugate gradients whose scalars stay on the device. */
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
  when,
} from '@isobit/ir';
import { reduce } from '@isobit/primitives';
import { flushedProduct, type ComplexBuffer, type LinearMap } from '../complex.ts';

type Scalar = DeviceBuffer<'f32'>;

/** The right-hand side is about 1, so a squared residual this small is rounding error. */
const SETTLED = 1e-13;

const realProducts = variants(() =>
  kernel(
    'realProducts',
    { a: input(f32x2), b: input(f32x2), products: output(f32) },
    ({ a, b }, i) => {
      const product = flushedProduct(a.at(i), b.at(i));
      return { products: product.x.add(product.y) };
    },
  ),
);

/** Gives 0, which halts the iteration, once it has settled or the curvature is not positive. */
const stepRatio = variants(() =>
  kernel(
    'stepRatio',
    { above: input(f32), below: input(f32), ratio: output(f32) },
    ({ above, below, ratio }) =>
      when(above.at(0).gt(SETTLED).and(below.at(0).gt(0)), () =>
        ratio.set(above.at(0).div(below.at(0))),
      ),
  ),
);

/** `own + factor·other`, or with `scalesOwn`, `factor·own + other`. */
const combine = variants(() =>
  kernel(
    'combineVectors',
    {
      sign: uniform(f32),
      scalesOwn: uniform(u32),
      factor: input(f32),
      other: input(f32x2),
      own: inout(f32x2),
    },
    ({ sign, scalesOwn, factor, other, own }, i) => {
      const [isOwn, mine, theirs] = [scalesOwn.eq(1), own.get(), other.at(i)];
      const scaled = flushedProduct(select(isOwn, mine, theirs), f32x2(factor.at(0)));
      return { own: select(isOwn, theirs, mine).add(scaled.mul(sign)) };
    },
  ),
);

export interface Solver {
  readonly solution: ComplexBuffer;
  /** The others that it holds. */
  readonly buffers: readonly DeviceBuffer[];
  /** Queues one iteration. */
  step(): void;
}

/** For (operator + shift·I)·x = `residual`, which it takes over. That must be at the unit level. */
export function conjugateGradients(
  engine: Engine,
  operator: LinearMap,
  shift: number,
  residual: ComplexBuffer,
): Solver {
  const { length } = residual;
  const dot = (a: ComplexBuffer, b: ComplexBuffer): Scalar =>
    engine.scope(() => reduce(engine, engine.run(realProducts(), length, { a, b }).products));
  const ratio = (above: Scalar, below: Scalar): Scalar =>
    engine.run(stepRatio(), 1, { above, below }).ratio;
  const add = (own: ComplexBuffer, factor: Scalar, other: ComplexBuffer, sign = 1): void =>
    void engine.run(combine(), length, { sign, scalesOwn: 0, factor, other, own });

  const [solution, direction] = [engine.allocate(f32x2, length), engine.scratch(f32x2, length)];
  engine.copy(residual, direction);
  const [norm, damping] = [dot(residual, residual), engine.allocate(f32, 1, shift)];
  return {
    solution,
    buffers: [residual, direction, norm, damping],
    step: () =>
      engine.scope(() => {
        const image = operator(direction);
        if (shift > 0) add(image, damping, direction);
        const distance = ratio(norm, dot(direction, image));
        add(solution, distance, direction);
        add(residual, distance, image, -1);
        const next = dot(residual, residual);
        const turn = { sign: 1, scalesOwn: 1, factor: ratio(next, norm) };
        engine.run(combine(), length, { ...turn, other: residual, own: direction });
        engine.copy(next, norm);
      }),
  };
}
