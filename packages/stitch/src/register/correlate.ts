/**
 * Phase correlation of two strips, and their plain cross-correlation with it. The strips enter one
 * transform as its real and imaginary parts, and the two surfaces leave another in the same way.
 * Whitening finds fine detail beside bright objects, and the plain surface finds blurred detail in
 * noise. The strips are padded along the step, so a narrow overlap is not drowned by its own alias.
 */
import type { Engine } from '@isobit/engine';
import {
  f32,
  f32x2,
  f32x4,
  input,
  kernel,
  output,
  range,
  select,
  u32,
  uniform,
  variable,
  variants,
  when,
  type Value,
} from '@isobit/ir';
import { fastFftLength, planFft, type FftPlan } from '@isobit/primitives';
import type { Strips } from './overlap.ts';

/** The highest point of a surface among the slides of one overlap. */
export interface Peak {
  readonly height: number;
  /** Known only up to a multiple of `period`. */
  readonly slide: number;
  /** The root mean square of the other slides: what chance gives. */
  readonly spread: number;
}

export interface Surfaces {
  readonly period: number;
  /** Both are indexed by overlap, from 1. The plain heights are Σab. */
  readonly phase: readonly Peak[];
  readonly plain: readonly Peak[];
}

/** The surfaces are magnified by this and rounded, so that no square of theirs is subnormal. */
const GAIN = 4096;

const pack = variants(() =>
  kernel(
    'stitchPack',
    {
      period: uniform(u32),
      seam: uniform(u32),
      first: input(f32),
      second: input(f32),
      packed: output(f32x2),
    },
    ({ period, seam, first, second }, index) => {
      const line = index.div(period).named('line');
      const place = index.sub(line.mul(period)).named('place');
      const at = line.mul(seam).add(place);
      return { packed: select(place.lt(seam), f32x2(first.at(at), second.at(at)), 0) };
    },
  ),
);

const crossPower = variants(() =>
  kernel(
    'stitchCrossPower',
    {
      rows: uniform(u32),
      period: uniform(u32),
      perNorm: uniform(f32),
      spectrum: input(f32x2),
      products: output(f32x2),
    },
    ({ rows, period, perNorm, spectrum }, index) => {
      const row = index.div(period).named('row');
      const column = index.sub(row.mul(period)).named('column');
      const mirrorRow = select(row.eq(0), row, rows.sub(row));
      const mirrorColumn = select(column.eq(0), column, period.sub(column));
      const here = spectrum.at(index).round();
      const mirror = spectrum.at(mirrorRow.mul(period).add(mirrorColumn)).round();
      // Twice the first strip's spectrum is a + ib, and twice the second's is c + id.
      const [a, b] = [here.x.add(mirror.x), here.y.sub(mirror.y)];
      const [c, d] = [here.y.add(mirror.y), mirror.x.sub(here.x)];
      const real = a.mul(c).add(b.mul(d)).named('real');
      const imaginary = b.mul(c).sub(a.mul(d)).named('imaginary');
      const sizes = f32x2(a.mul(a).add(b.mul(b)), c.mul(c).add(d.mul(d))).sqrt();
      const whiten = f32(1).div(sizes.x.mul(sizes.y).add(1)).named('whiten');
      return {
        products: f32x2(
          real.mul(whiten).sub(imaginary.mul(perNorm)),
          imaginary.mul(whiten).add(real.mul(perNorm)),
        ),
      };
    },
  ),
);

const findPeaks = variants(() =>
  kernel(
    'stitchPeaks',
    {
      period: uniform(u32),
      firstSlide: uniform(u32),
      slides: uniform(u32),
      surfaces: input(f32),
      peaks: output(f32x4),
    },
    ({ period, firstSlide, slides, surfaces }, index) => {
      const start = index.shr(1).mul(period).mul(2).add(index.and(1)).named('start');
      const wrapped = (slide: Value<'u32'>): Value<'u32'> => slide.min(slide.sub(period));
      const heightAt = (slide: Value<'u32'>): Value<'f32'> =>
        surfaces.at(start.add(wrapped(slide).mul(2))).round();
      const best = variable(firstSlide, 'best');
      const height = variable(heightAt(firstSlide), 'height');
      range(firstSlide, firstSlide.add(slides), (slide) => {
        const here = heightAt(slide);
        when(here.gt(height), () => {
          height.set(here);
          best.set(wrapped(slide));
        });
      });
      const gap = period.shr(3).named('gap');
      const squares = variable(f32(0), 'squares');
      range(best.add(gap), best.add(period).sub(gap), (slide) => {
        const here = heightAt(slide);
        squares.set(squares.add(here.mul(here)));
      });
      return { peaks: f32x4(height, f32(best), squares, f32(period.sub(gap.mul(2)))) };
    },
  ),
);

/** A power of two, or one and a half times one: few lengths, so few plans and kernels. */
function coarseLength(least: number): number {
  let length = 32;
  while (length < least) length *= 2;
  return 0.75 * length >= least ? 0.75 * length : length;
}

export class Correlator {
  readonly #engine: Engine;
  readonly #plans = new Map<string, FftPlan>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** `norm` is √(Σa²·Σb²) of the whole strips. Peaks are sought between the two `slides`. */
  async surfaces(
    { first, second, lines, seam }: Strips,
    norm: number,
    [leastSlide, mostSlide]: readonly [number, number],
  ): Promise<Surfaces> {
    const engine = this.#engine;
    const [rows, period] = [coarseLength(2 * lines), fastFftLength(seam)];
    const key = `${rows} ${period}`;
    const plan = this.#plans.get(key) ?? planFft(engine, [rows, period], { normalised: true });
    this.#plans.set(key, plan);
    const perNorm = Math.fround(1 / (4 * norm));

    const [peaks] = await Promise.all(
      engine.scope(() => {
        const { packed } = engine.run(pack(), rows * period, { period, seam, first, second });
        const spectrum = plan.forward(packed, { out: packed });
        const { products } = engine.run(crossPower(), rows * period, {
          rows,
          period,
          perNorm,
          spectrum,
        });
        const args = {
          period,
          firstSlide: ((leastSlide % period) + period) % period,
          slides: Math.min(mostSlide - leastSlide + 1, period),
          surfaces: plan.inverse(products, { out: products, scale: GAIN }).as(f32),
        };
        return [engine.run(findPeaks(), 2 * lines, args).peaks.read()];
      }),
    );
    const unit = 1 / (4 * perNorm * GAIN * rows * period);
    const [phase, plain] = [0, 1].map((surface) =>
      Array.from({ length: lines + 1 }, (_, overlap): Peak => {
        const at = 8 * (lines - Math.max(overlap, 1)) + 4 * surface;
        const [height, slide, squares, count] = peaks.subarray(at, at + 4);
        return { height: height * unit, slide, spread: Math.sqrt(squares / count) * unit };
      }),
    );
    return { period, phase, plain };
  }

  dispose(): void {
    for (const plan of this.#plans.values()) plan.dispose();
  }
}
