/**
 * Adds the tiles of each dense bin's parts in two-word fixed point. Every float of a tile has a
 * scale of its own, set by its largest addend. Each word leaves room for the sum, so none carries.
 *
 * Doubles would need more than the words that atomics have, so they are added in order.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  atomic,
  coerce,
  f32,
  f32x4,
  i32,
  i32x4,
  input,
  kernel,
  output,
  range,
  select,
  u32,
  u32x2,
  u32x4,
  uniform,
  variable,
  variants,
  when,
  type Handles,
  type Value,
} from '@isobit/ir';
import { INFINITY_BITS } from '../scaling.ts';
import type { Word } from './bins.ts';
import type { SortedPoints } from './sorted-points.ts';

type Quad = Value<'f32x4'>;
/** The exponent fields of floats, in place. */
type Exponents = Value<'u32x4'>;
type Wide = readonly [high: Value<'i32x4'>, low: Value<'i32x4'>];
type Tiles = DeviceBuffer<'f32x4'>;

/** Gives a tile for each dense bin. Only the layers that a part touches are read from its tile. */
export type MergeParts = (engine: Engine, sorted: SortedPoints, tiles: Tiles) => Tiles;

const ONE = 0x3f800000;
/** An addend this many binary digits below the largest is past the end of both words. */
const DEPTH = 62 << 23;
/** No scale is below that of 2^-40, which keeps every sum well clear of the subnormals. */
const LEAST_PEAK = (127 - 40) << 23;

const exponentsOf = (value: Quad): Exponents => value.bitcast(u32).and(INFINITY_BITS);

/** `unit` is the power of two that the largest addend becomes, and a step of the high word in the low. */
function toFixed(value: Quad, largest: Exponents, unit: Value<'f32'>): Wide {
  const peak = largest.max(LEAST_PEAK);
  const levelled = value.bitcast(u32).sub(peak).add(ONE);
  const scaled = select(exponentsOf(value).add(DEPTH).gt(peak), levelled, 0).bitcast(f32).mul(unit);
  const high = scaled.round();
  return [i32x4(high), i32x4(scaled.sub(high).mul(unit).round())];
}

function fromFixed([high, low]: Wide, largest: Exponents, step: Value<'f32'>): Quad {
  // The high word is cut in two, since a float cannot hold it whole.
  const rest = f32x4(high.and(0xff)).add(f32x4(low).mul(step));
  const sum = f32x4(high.and(~0xff)).add(rest);
  return sum.mul(step).mul(largest.max(LEAST_PEAK).bitcast(f32));
}

/** An addend is below two units, so no sum of a bin's parts reaches 2^30. */
function unitFor({ mostParts }: SortedPoints): number {
  return 1 << (29 - (32 - Math.clz32(mostParts - 1)));
}

const tileParameters = { tiles: input(f32x4), tileQuads: uniform(u32), layerQuads: uniform(u32) };

const sizesOf = ({ shape }: SortedPoints): Record<'tileQuads' | 'layerQuads', number> => ({
  tileQuads: shape.cells / 2,
  layerQuads: shape.layerCells / 2,
});

const sumSegments = variants(() =>
  kernel(
    'mergePartsBySegments',
    {
      ...tileParameters,
      unit: uniform(f32),
      step: uniform(f32),
      layerParts: input(u32x2),
      merged: output(f32x4),
    },
    ({ tiles, tileQuads, layerQuads, unit, step, layerParts, merged }, index) => {
      const { x: first, y: end } = layerParts.at(index.div(layerQuads));
      when(first.lt(end), () => {
        const quad = index.rem(tileQuads).named('quad');
        const addendOf = (part: Word): Quad => tiles.at(part.mul(tileQuads).add(quad));
        const largest = variable(u32x4(0), 'largest');
        range(first, end, (part) => largest.set(largest.max(exponentsOf(addendOf(part)))));
        const sum = [variable(i32x4(0), 'high'), variable(i32x4(0), 'low')] as const;
        range(first, end, (part) =>
          toFixed(addendOf(part), largest, unit).forEach((word, k) => sum[k].set(sum[k].add(word))),
        );
        merged.set(fromFixed(sum, largest, step));
      });
    },
  ),
);

const sumInOrder = variants(() =>
  kernel(
    'mergePartsInOrder',
    { ...tileParameters, tiles: input('f64x4'), layerParts: input(u32x2), merged: output('f64x4') },
    ({ tiles, tileQuads, layerQuads, layerParts }, index) => {
      const { x: first, y: end } = layerParts.at(index.div(layerQuads));
      const quad = index.rem(tileQuads).named('quad');
      const [sum, lost] = ['sum', 'lost'].map((name) => variable(coerce('f64x4', 0), name));
      range(first, end, (part) => {
        const term = tiles.at(part.mul(tileQuads).add(quad)).sub(lost);
        const next = sum.add(term);
        lost.set(next.sub(sum).sub(term));
        sum.set(next);
      });
      return { merged: sum };
    },
  ),
);

/** Each cell walks the parts that touch its layer. */
export const mergeBySegments: MergeParts = (engine, sorted, tiles) => {
  const [sizes, unit] = [sizesOf(sorted), unitFor(sorted)];
  const [given, quads] = [
    { ...sizes, layerParts: sorted.layerParts },
    sorted.denseCount * sizes.tileQuads,
  ];
  if (sorted.shape.precision === 'double')
    return engine
      .run(sumInOrder(), quads, { ...given, tiles: tiles.as('f64x4') })
      .merged.as(tiles.type);
  return engine.run(sumSegments(), quads, { ...given, tiles, unit, step: 1 / unit }).merged;
};

const addendParameters = { ...tileParameters, subproblems: input(u32x4), layers: input(u32x2) };

/** Calls `visit` with an invocation's addend and its place in the merged tiles, if its part touches it. */
function withAddend(
  { tiles, tileQuads, layerQuads, subproblems, layers }: Handles<typeof addendParameters>,
  index: Word,
  visit: (addend: Quad, place: Word) => void,
): void {
  const [part, quad] = [index.div(tileQuads).named('part'), index.rem(tileQuads).named('quad')];
  const { x: first, y: end } = layers.at(part).mul(layerQuads);
  when(quad.ge(first).and(quad.lt(end)), () =>
    visit(tiles.at(index), subproblems.at(part).w.mul(tileQuads).add(quad).named('place')),
  );
}

const raisePeaks = variants(() =>
  kernel(
    'raisePeaksOfParts',
    { ...addendParameters, peaks: atomic(u32) },
    (given, index) =>
      withAddend(given, index, (addend, place) =>
        exponentsOf(addend)
          .lanes()
          .forEach((exponent, lane) => given.peaks.update('max', place.mul(4).add(lane), exponent)),
      ),
    { anyOrder: true },
  ),
);

const addAtomically = variants(() =>
  kernel(
    'addPartsAtomically',
    { ...addendParameters, unit: uniform(f32), peaks: input(u32x4), sums: atomic(i32) },
    (given, index) =>
      withAddend(given, index, (addend, place) =>
        toFixed(addend, given.peaks.at(place), given.unit)
          .flatMap((word) => word.lanes())
          .forEach((word, lane) => given.sums.update('add', place.mul(8).add(lane), word)),
      ),
    { anyOrder: true },
  ),
);

const toFloats = variants(() =>
  kernel(
    'mergedPartsToFloats',
    { step: uniform(f32), peaks: input(u32x4), sums: input(i32x4), merged: output(f32x4) },
    ({ step, peaks, sums }, place) => {
      const sum = [sums.at(place.mul(2)), sums.at(place.mul(2).add(1))] as const;
      return { merged: fromFixed(sum, peaks.at(place), step) };
    },
  ),
);

/** Every addend has an invocation, however unequal the bins are. */
export const mergeByAtomics: MergeParts = (engine, sorted, tiles) =>
  engine.scope(() => {
    if (sorted.shape.precision === 'double') return mergeBySegments(engine, sorted, tiles);
    const [sizes, unit] = [sizesOf(sorted), unitFor(sorted)];
    const quads = sorted.denseCount * sizes.tileQuads;
    const given = { ...sizes, tiles, subproblems: sorted.subproblems, layers: sorted.partLayers };
    const [peaks, sums] = [engine.allocate(u32x4, quads), engine.allocate(i32x4, 2 * quads)];
    engine.run(raisePeaks(), tiles.length, { ...given, peaks: peaks.as(u32) });
    engine.run(addAtomically(), tiles.length, { ...given, unit, peaks, sums: sums.as(i32) });
    return engine.run(toFloats(), quads, { step: 1 / unit, peaks, sums }).merged;
  });
