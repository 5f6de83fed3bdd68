/**
 * One pass per stage. A butterfly's results go side by side in its own slot, and the next pass
 * works out where they are, so nothing is scattered or computed twice.
 */
import { construct, input, kernel, output, u32, uniform, variants, type Value } from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import {
  butterfly,
  enter,
  floatsIn,
  leave,
  product,
  roundingFor,
  type Arithmetic,
} from './butterflies.ts';
import { radicesOf } from './factors.ts';
import { firstTwiddle, partsOf, type RunSweep } from './sweep.ts';

type Word = Value<'u32'>;

const layout = {
  length: uniform(u32),
  sourceStride: uniform(u32),
  /** The span and radix of the stage that wrote the source. */
  lastSpan: uniform(u32),
  lastRadix: uniform(u32),
};
const strides = { targetStride: uniform(u32), axisStride: uniform(u32) };

/** Where the last stage left the element at [row][column] of the array. */
function placeOf(
  { sourceStride, lastSpan, lastRadix }: Record<keyof typeof layout, Word>,
  row: Word,
  column: Word,
): Word {
  const group = row.div(lastSpan);
  const writer = group.div(lastRadix).mul(lastSpan).add(row.rem(lastSpan));
  return writer.mul(sourceStride).add(column).mul(lastRadix).add(group.rem(lastRadix));
}

const stage = variants(
  (radix: number, kind: 'first' | 'twiddledFirst' | 'later', arithmetic: Arithmetic) => {
    const { real, complex } = floatsIn(arithmetic);
    return kernel(
      kernelName('fft', kind, `radix${radix}`, arithmetic === 'double' && arithmetic),
      {
        ...layout,
        ...strides,
        sign: uniform(real),
        source: input(complex),
        factors: input(complex),
        results: output(complex, { slot: radix }),
      },
      (parameters, index) => {
        const { length, sourceStride, lastSpan, lastRadix, sign, source, factors } = parameters;
        const round = roundingFor(arithmetic);
        const butterflies = length.div(radix).named('butterflies');
        const column = index.rem(sourceStride).named('column');
        const block = index.div(sourceStride).div(butterflies).named('block');
        const position = index.div(sourceStride).rem(butterflies).named('position');
        const first = placeOf(parameters, block.mul(length).add(position), column).named('first');
        const gap = butterflies.mul(sourceStride).named('gap');
        let inputs = times(radix, (r) => partsOf(source.at(first.add(gap.mul(r)))));

        if (kind === 'later') {
          const span = lastSpan.mul(lastRadix).named('span');
          const turn = position.rem(span).mul(butterflies.div(span)).named('turn');
          inputs = inputs.map((x, r) =>
            r === 0 ? x : product(x, partsOf(factors.at(turn.mul(r))), round),
          );
        } else {
          inputs = inputs.map((x) => enter(x, sign, round));
        }
        if (kind === 'twiddledFirst') {
          const start = firstTwiddle(block.mul(sourceStride).add(column), length, parameters);
          inputs = inputs.map((x, r) =>
            product(
              x,
              partsOf(factors.at(start.add(position.add(butterflies.mul(r)).mul(4)))),
              round,
            ),
          );
        }
        butterfly(inputs, round).forEach((result, r) =>
          parameters.results.set(construct(complex, result), r),
        );
      },
      { normalFloats: arithmetic === 'normalised' },
    );
  },
);

const arrange = variants((arithmetic: Arithmetic) => {
  const { complex } = floatsIn(arithmetic);
  return kernel(
    kernelName('fftArrange', arithmetic === 'double' && arithmetic),
    {
      ...layout,
      targetStride: uniform(u32),
      scale: uniform(complex),
      source: input(complex),
      target: output(complex),
    },
    (parameters, index) => {
      const { length, sourceStride, targetStride, scale, source } = parameters;
      const row = index.div(targetStride).named('row');
      const line = row.div(length).mul(targetStride).add(index.rem(targetStride)).named('line');
      const sourceRow = line.div(sourceStride).mul(length).add(row.rem(length));
      const result = source.at(placeOf(parameters, sourceRow, line.rem(sourceStride)));
      return { target: construct(complex, leave(partsOf(result), partsOf(scale))) };
    },
    { normalFloats: arithmetic === 'normalised' },
  );
});

export const sweepByPasses: RunSweep = (engine, sweep, source, target, { sign, scale }) => {
  const { length, lines, sourceStride, targetStride, axisStride, roots, twiddles } = sweep;
  const size = length * lines;
  engine.scope(() => {
    let last = { source, length, sourceStride, targetStride, lastSpan: 1, lastRadix: 1 };
    radicesOf(length).forEach((radix, position) => {
      const kind = position > 0 ? 'later' : twiddles ? 'twiddledFirst' : 'first';
      const factors = kind === 'twiddledFirst' ? twiddles! : roots;
      const args = { ...last, axisStride, sign, factors };
      const { results } = engine.run(stage(radix, kind, sweep.arithmetic), size / radix, args);
      if (position > 0) last.source.dispose();
      last = {
        ...last,
        source: results,
        lastSpan: last.lastSpan * last.lastRadix,
        lastRadix: radix,
      };
    });
    engine.run(arrange(sweep.arithmetic), size, { ...last, scale, target });
  });
};
