/**
 * What is compared of two tiles: a strip of each, as lines that run along their seam. Each line is
 * smoothed a little and has its background taken away. Filtering only along the seam removes uneven
 * lighting, yet leaves the outermost lines, which may be all that overlaps, as good as the others.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { f32, input, kernel, output, range, u32, uniform, variable, variants } from '@isobit/ir';
import type { Size } from '../types.ts';

/** Of the step from the first tile of a pair to the second. */
export type Direction = 'right' | 'down';

/** A tile as seen by the pairs of one direction. */
export interface Frame {
  /** The number of lines, which is the tile's size along the step. */
  readonly lines: number;
  /** The length of a line. */
  readonly seam: number;
  readonly lineStride: number;
  readonly seamStride: number;
}

export function frameOf({ width, height }: Size, direction: Direction): Frame {
  return direction === 'right'
    ? { lines: width, seam: height, lineStride: 1, seamStride: width }
    : { lines: height, seam: width, lineStride: width, seamStride: 1 };
}

/** The background is fitted at evenly spaced knots, and is straight between them. */
export interface Background {
  readonly spacing: number;
  readonly knots: number;
  readonly taps: number;
  readonly starts: DeviceBuffer<'u32'>;
  readonly weights: DeviceBuffer<'f32'>;
}

/** The half-width of a fit, in knots. */
const REACH = 4;
/** Weights are multiples of 2^-30, which keeps their products far from the subnormals. */
const WEIGHT_UNIT = 0x40000000;

/** The weights that give the value at zero of a parabola fitted to samples at `offsets`. */
function parabolaWeights(offsets: readonly number[]): number[] {
  const farthest = Math.max(-offsets[0], offsets.at(-1)!) + 1;
  const places = offsets.map((offset) => offset / farthest);
  const moments = [0, 0, 0, 0, 0];
  for (const place of places) {
    let term = 1 - Math.abs(place);
    for (let order = 0; order < 5; order++, term *= place) moments[order] += term;
  }
  const [m0, m1, m2, m3, m4] = moments;
  const [a, b, c] = [m2 * m4 - m3 * m3, m2 * m3 - m1 * m4, m1 * m3 - m2 * m2];
  const determinant = m0 * a + m1 * b + m2 * c;
  return places.map((x) => ((1 - Math.abs(x)) * (a + b * x + c * x * x)) / determinant);
}

export function backgroundFor(engine: Engine, seam: number): Background {
  const spacing = Math.min(Math.max(Math.round(seam / 13), 3), 20);
  const knots = Math.floor((seam - 1) / spacing) + 2;
  const taps = Math.min(2 * REACH * spacing - 1, seam);
  const starts = Uint32Array.from({ length: knots }, (_, knot) =>
    Math.min(Math.max(knot * spacing - (taps >> 1), 0), seam - taps),
  );
  const weights = [...starts].flatMap((start, knot) =>
    parabolaWeights(Array.from({ length: taps }, (_, tap) => start + tap - knot * spacing)),
  );
  return {
    spacing,
    knots,
    taps,
    starts: engine.buffer(starts),
    weights: engine.buffer(
      Float32Array.from(weights, (weight) => Math.round(weight * WEIGHT_UNIT) / WEIGHT_UNIT),
    ),
  };
}

const strip = {
  pixels: input(f32),
  firstLine: uniform(u32),
  lines: uniform(u32),
  lineStride: uniform(u32),
  seamStride: uniform(u32),
};

const fitBackground = variants(() =>
  kernel(
    'stitchBackground',
    { ...strip, taps: uniform(u32), starts: input(u32), weights: input(f32), levels: output(f32) },
    ({ pixels, firstLine, lines, lineStride, seamStride, taps, starts, weights }, index) => {
      const knot = index.div(lines).named('knot');
      const line = firstLine.add(index.rem(lines));
      const first = line.mul(lineStride).add(starts.at(knot).mul(seamStride)).named('first');
      const level = variable(f32(0), 'level');
      range(0, taps, (tap) => {
        const pixel = pixels.at(first.add(tap.mul(seamStride)));
        level.set(level.add(pixel.mul(weights.at(knot.mul(taps).add(tap)))));
      });
      return { levels: level };
    },
  ),
);

const takeFeatures = variants(() =>
  kernel(
    'stitchFeatures',
    {
      ...strip,
      seam: uniform(u32),
      spacing: uniform(u32),
      perSpacing: uniform(f32),
      levels: input(f32),
      features: output(f32),
    },
    (parameters, index) => {
      const { pixels, firstLine, lines, lineStride, seamStride, seam, spacing } = parameters;
      const line = index.div(seam).named('line');
      const place = index.sub(line.mul(seam)).named('place');
      const start = firstLine.add(line).mul(lineStride);
      // The two ends are not smoothed, since a lopsided mean would turn a slope into a feature.
      const reach = place.min(seam.sub(1).sub(place)).min(1);
      const [before, here, after] = [place.sub(reach), place, place.add(reach)].map((at) =>
        pixels.at(start.add(at.mul(seamStride))),
      );
      const smooth = before.add(after).mul(0.25).add(here.mul(0.5)).named('smooth');
      const knot = place.div(spacing).named('knot');
      const [left, right] = [knot, knot.add(1)].map((at) =>
        parameters.levels.at(at.mul(lines).add(line)),
      );
      const share = f32(place.sub(knot.mul(spacing))).mul(parameters.perSpacing);
      return { features: smooth.sub(left.add(right.sub(left).mul(share))).round() };
    },
  ),
);

/** `lines` lines from `firstLine`, one after another, in whole numbers. */
export function featuresOf(
  engine: Engine,
  pixels: DeviceBuffer<'f32'>,
  { seam, lineStride, seamStride }: Frame,
  { spacing, knots, taps, starts, weights }: Background,
  firstLine: number,
  lines: number,
): DeviceBuffer<'f32'> {
  const part = { pixels, firstLine, lines, lineStride, seamStride };
  return engine.scope(() => {
    const { levels } = engine.run(fitBackground(), knots * lines, {
      ...part,
      taps,
      starts,
      weights,
    });
    const args = { ...part, seam, spacing, perSpacing: 1 / spacing, levels };
    return engine.run(takeFeatures(), lines * seam, args).features;
  });
}
