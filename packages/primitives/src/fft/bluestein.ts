/** Bluestein's method: any length as a convolution with a chirp, padded to a length that is fast. */
import type { Engine } from '@isobit/engine';
import { f32, f32x2, input, kernel, output, select, u32, uniform, variants } from '@isobit/ir';
import { enter, leave, product, roundingFor } from './butterflies.ts';
import { fastLength } from './factors.ts';
import { chirp } from './roots.ts';
import { runStages, sweepStages, type Axis, type Stage } from './stages.ts';
import { partsOf, PLAIN, type ComplexBuffer, type Ends } from './sweep.ts';

/** Multiplies along an axis, which it may also pad with zeros or cut short. */
const weigh = variants((normalFloats: boolean) =>
  kernel(
    'fftWeigh',
    {
      sourceLength: uniform(u32),
      targetLength: uniform(u32),
      stride: uniform(u32),
      sign: uniform(f32),
      scale: uniform(f32x2),
      weights: input(f32x2),
      source: input(f32x2),
      target: output(f32x2),
    },
    ({ sourceLength, targetLength, stride, sign, scale, weights, source }, index) => {
      const row = index.div(stride).named('row');
      const element = row.rem(targetLength).named('element');
      const sourceRow = row.div(targetLength).mul(sourceLength).add(element);
      const loaded = source.at(sourceRow.mul(stride).add(index.rem(stride)));
      const round = roundingFor(normalFloats);
      const value = enter(partsOf(select(element.lt(sourceLength), loaded, 0)), sign, round);
      const weighed = product(value, partsOf(weights.at(element)), round);
      return { target: f32x2(...leave(weighed, partsOf(scale))) };
    },
    { normalFloats },
  ),
);

/** The spectrum of the conjugate chirp, wrapped round so that it is even, over `padded`. */
function filterFor(
  engine: Engine,
  chirped: Float32Array,
  padded: number,
  isNormalised: boolean,
): ComplexBuffer {
  const wrapped = new Float32Array(2 * padded);
  wrapped.set(chirped);
  for (let k = 2; k < chirped.length; k += 2) {
    wrapped[2 * padded - k] = chirped[k];
    wrapped[2 * padded - k + 1] = chirped[k + 1];
  }
  return engine.scope(() => {
    const filter = engine.buffer(wrapped, f32x2);
    const stages = sweepStages(engine, { outer: 1, length: padded, stride: 1, isNormalised });
    runStages(engine, stages, filter, filter, { sign: -1, scale: [1 / padded, 1 / padded] });
    return filter;
  });
}

export function paddedLength(length: number): number {
  return fastLength(2 * length - 1);
}

export function bluesteinStage(engine: Engine, axis: Axis): Stage {
  const { outer, length, stride, isNormalised } = axis;
  const padded = paddedLength(length);
  const chirped = chirp(length);
  const chirps = engine.buffer(chirped, f32x2);
  const filter = filterFor(engine, chirped, padded, isNormalised);
  const stages = sweepStages(engine, { ...axis, length: padded });

  function weighed(
    source: ComplexBuffer,
    weights: ComplexBuffer,
    [sourceLength, targetLength]: number[],
    ends: Ends,
    target?: ComplexBuffer,
  ): ComplexBuffer {
    const args = { sourceLength, targetLength, stride, ...ends, weights, source, target };
    return engine.run(weigh(isNormalised), outer * targetLength * stride, args).target;
  }

  return {
    worksInPlace: true,
    tables: [chirps, filter, stages],
    run: (source, target, { sign, scale }) =>
      engine.scope(() => {
        const spread = weighed(source, chirps, [length, padded], { ...PLAIN, sign });
        const spectrum = engine.scratch(f32x2, spread.length);
        runStages(engine, stages, spread, spectrum);
        // Conjugating on both sides makes the second transform an inverse.
        weighed(spectrum, filter, [padded, padded], { sign: 1, scale: [1, -1] }, spread);
        runStages(engine, stages, spread, spectrum);
        weighed(spectrum, chirps, [padded, length], { sign: -1, scale }, target);
      }),
  };
}
