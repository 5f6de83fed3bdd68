/** Bluestein's method: any length as a convolution with a chirp, padded to a length that is fast. */
import type { Engine } from '@isobit/engine';
import { construct, input, kernel, output, select, u32, uniform, variants } from '@isobit/ir';
import { kernelName } from '../names.ts';
import { enter, floatsIn, leave, product, roundingFor, type Arithmetic } from './butterflies.ts';
import { fastLength } from './factors.ts';
import { chirp } from './roots.ts';
import { runStages, sweepStages, type Axis, type Stage } from './stages.ts';
import { partsOf, PLAIN, type ComplexBuffer, type Ends } from './sweep.ts';

/** Multiplies along an axis, which it may also pad with zeros or cut short. */
const weigh = variants((arithmetic: Arithmetic) => {
  const { real, complex } = floatsIn(arithmetic);
  return kernel(
    kernelName('fftWeigh', arithmetic === 'double' && arithmetic),
    {
      sourceLength: uniform(u32),
      targetLength: uniform(u32),
      stride: uniform(u32),
      sign: uniform(real),
      scale: uniform(complex),
      weights: input(complex),
      source: input(complex),
      target: output(complex),
    },
    ({ sourceLength, targetLength, stride, sign, scale, weights, source }, index) => {
      const row = index.div(stride).named('row');
      const element = row.rem(targetLength).named('element');
      const sourceRow = row.div(targetLength).mul(sourceLength).add(element);
      const loaded = source.at(sourceRow.mul(stride).add(index.rem(stride)));
      const round = roundingFor(arithmetic);
      const value = enter(partsOf(select(element.lt(sourceLength), loaded, 0)), sign, round);
      const weighed = product(value, partsOf(weights.at(element)), round);
      return { target: construct(complex, leave(weighed, partsOf(scale))) };
    },
    { normalFloats: arithmetic === 'normalised' },
  );
});

/** The spectrum of the conjugate chirp, wrapped round so that it is even, over `padded`. */
function filterFor(
  engine: Engine,
  chirped: Float32Array,
  padded: number,
  arithmetic: Arithmetic,
): ComplexBuffer {
  const { complex, Holder } = floatsIn(arithmetic);
  const wrapped = new Holder(2 * padded);
  wrapped.set(chirped);
  for (let k = 2; k < chirped.length; k += 2) {
    wrapped[2 * padded - k] = chirped[k];
    wrapped[2 * padded - k + 1] = chirped[k + 1];
  }
  return engine.scope(() => {
    const filter = engine.buffer(wrapped, complex);
    const stages = sweepStages(engine, { outer: 1, length: padded, stride: 1, arithmetic });
    runStages(engine, stages, filter, filter, { sign: -1, scale: [1 / padded, 1 / padded] });
    return filter;
  });
}

export function paddedLength(length: number): number {
  return fastLength(2 * length - 1);
}

export function bluesteinStage(engine: Engine, axis: Axis): Stage {
  const { outer, length, stride, arithmetic } = axis;
  const padded = paddedLength(length);
  const chirped = chirp(length, floatsIn(arithmetic));
  const chirps = engine.buffer(chirped, floatsIn(arithmetic).complex);
  const filter = filterFor(engine, chirped, padded, arithmetic);
  const stages = sweepStages(engine, { ...axis, length: padded });

  function weighed(
    source: ComplexBuffer,
    weights: ComplexBuffer,
    [sourceLength, targetLength]: number[],
    ends: Ends,
    target?: ComplexBuffer,
  ): ComplexBuffer {
    const args = { sourceLength, targetLength, stride, ...ends, weights, source, target };
    return engine.run(weigh(arithmetic), outer * targetLength * stride, args).target;
  }

  return {
    worksInPlace: true,
    tables: [chirps, filter, stages],
    run: (source, target, { sign, scale }) =>
      engine.scope(() => {
        const spread = weighed(source, chirps, [length, padded], { ...PLAIN, sign });
        const spectrum = engine.scratch(spread.type, spread.length);
        runStages(engine, stages, spread, spectrum);
        // Conjugating on both sides makes the second transform an inverse.
        weighed(spectrum, filter, [padded, padded], { sign: 1, scale: [1, -1] }, spread);
        runStages(engine, stages, spread, spectrum);
        weighed(spectrum, chirps, [padded, length], { sign: -1, scale }, target);
      }),
  };
}
