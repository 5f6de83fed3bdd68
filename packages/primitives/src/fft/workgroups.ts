/**
 * A workgroup copies a few lines into its memory with their digits reversed, does every stage there
 * in place, and copies them out. So a sweep reads and writes the array once.
 */
import {
  barrier,
  construct,
  f32,
  f32x2,
  input,
  kernel,
  localIndex,
  range,
  select,
  storage,
  u32,
  uniform,
  variable,
  variants,
  when,
  workgroupArray,
  workgroupIndex,
  type Readable,
  type Value,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import type { Word } from '../ordering.ts';
import {
  butterfly,
  enter,
  leave,
  product,
  roundingFor,
  type Arithmetic,
  type Complex,
  type Rounding,
} from './butterflies.ts';
import { radicesOf } from './factors.ts';
import { sweepByPasses } from './passes.ts';
import { firstTwiddle, partsOf, type RunSweep } from './sweep.ts';

export const WORKGROUP_LIMITS = { workgroupSize: 128, workgroupBytes: 16384 };

const MOST_MEMBERS = 256;
const MOST_ELEMENTS = 4096;
const ELEMENT_BYTES = 8;
/** The elements that workgroup memory can serve at once. */
const BANKS = 16;

/** Some lines, end to end in workgroup memory. */
interface Tile {
  readonly size: number;
  at(place: Word): Complex<'f32'>;
  put(place: Word, value: Complex<'f32'>): void;
  /** Shares `count` items out among the members. */
  each(count: number, body: (item: Word) => void): void;
}

function tileOf(size: number, members: number): Tile {
  const memory = workgroupArray(f32x2, BANKS * Math.ceil(size / BANKS), 'tile');
  // Otherwise the early stages' strides would send every member to the same few banks.
  const spread = (place: Word): Word => place.xor(place.div(BANKS).rem(BANKS));
  return {
    size,
    at: (place) => partsOf(memory.at(spread(place))),
    put: (place, value) => memory.put(spread(place), construct('f32x2', value)),
    each: (count, body) => range(localIndex(), count, body, { step: members }),
  };
}

const chosen = (isFirst: Value<'bool'>, a: Complex<'f32'>, b: Complex<'f32'>): Complex<'f32'> => [
  select(isFirst, a[0], b[0]),
  select(isFirst, a[1], b[1]),
];

/** Stages of one radix are a loop, so that the shader holds each butterfly once. */
function addStages(tile: Tile, length: number, roots: Readable<'f32x2'>, round: Rounding): void {
  const radices = radicesOf(length);
  const nextSpan = variable(u32(1), 'nextSpan');
  for (const radix of new Set(radices)) {
    range(0, radices.filter((each) => each === radix).length, () => {
      const span = nextSpan.get().named('span');
      const turns = u32(length / radix)
        .div(span)
        .named('turns');
      tile.each(tile.size / radix, (item) => {
        const k = item.rem(span).named('k');
        const first = item.sub(k).mul(radix).add(k).named('first');
        const places = times(radix, (r) => first.add(span.mul(r)));
        const inputs = places.map((place, r) => {
          const x = tile.at(place);
          if (r === 0) return x;
          const turned = product(x, partsOf(roots.at(k.mul(turns).mul(r))), round);
          // The first stage has no product, and one by 1 would show in a zero's sign.
          return radix === radices[0] ? chosen(span.eq(1), x, turned) : turned;
        });
        butterfly(inputs, round).forEach((result, r) => tile.put(places[r], result));
      });
      nextSpan.set(span.mul(radix));
      barrier();
    });
  }
}

const sweepTiles = variants(
  (length: number, tileLines: number, members: number, arithmetic: Arithmetic) =>
    kernel(
      kernelName('fftInWorkgroups', `${length}`),
      {
        sourceStride: uniform(u32),
        targetStride: uniform(u32),
        axisStride: uniform(u32),
        isInPlace: uniform(u32),
        sign: uniform(f32),
        scale: uniform(f32x2),
        places: input(u32),
        roots: input(f32x2),
        twiddles: input(f32x2),
        source: input(f32x2),
        target: storage(f32x2),
      },
      (parameters) => {
        const { sourceStride, targetStride, isInPlace, sign, scale } = parameters;
        const { places, roots, twiddles, source, target } = parameters;
        const round = roundingFor(arithmetic);
        const tile = tileOf(tileLines * length, members);

        /** Neighbouring members take neighbours in the array. Lines past the last lie past its end. */
        function locate(
          item: Word,
          stride: Word,
        ): Record<'start' | 'line' | 'element' | 'index', Word> {
          const own = select(stride.eq(1), item.div(length), item.rem(tileLines));
          const element = select(stride.eq(1), item.rem(length), item.div(tileLines));
          const line = workgroupIndex().mul(tileLines).add(own).named('line');
          const row = line.div(stride).mul(length).add(element);
          const index = row.mul(stride).add(line.rem(stride)).named('index');
          return { start: own.mul(length), line, element, index };
        }

        tile.each(tile.size, (item) => {
          const { start, line, element, index } = locate(item, sourceStride);
          const loaded = variable(f32x2(0), 'loaded');
          when(
            isInPlace.ne(0),
            () => loaded.set(target.at(index)),
            () => loaded.set(source.at(index)),
          );
          const x = enter(partsOf(loaded.get()), sign, round);
          const twiddle = twiddles.at(firstTwiddle(line, length, parameters).add(element.mul(4)));
          const entered = chosen(twiddles.length.eq(0), x, product(x, partsOf(twiddle), round));
          tile.put(start.add(places.at(element)), entered);
        });
        barrier();
        addStages(tile, length, roots, round);
        tile.each(tile.size, (item) => {
          const { start, element, index } = locate(item, targetStride);
          target.put(index, construct('f32x2', leave(tile.at(start.add(element)), partsOf(scale))));
        });
      },
      { workgroupSize: members, anyOrder: true, normalFloats: arithmetic === 'normalised' },
    ),
);

export const sweepInWorkgroups: RunSweep = (engine, sweep, source, target, ends) => {
  const { length, lines, sourceStride, targetStride, axisStride, arithmetic } = sweep;
  const { workgroupBytes, workgroupSize } = engine.info.limits;
  const room = Math.min(MOST_ELEMENTS, BANKS * Math.floor(workgroupBytes / ELEMENT_BYTES / BANKS));
  // Doubles wait for their arithmetic, and not for memory.
  if (arithmetic === 'double' || length > room)
    return sweepByPasses(engine, sweep, source, target, ends);

  // Rounding up lets batches of about one size share a shader.
  const tileLines = Math.min(Math.floor(room / length), 1 << (32 - Math.clz32(lines - 1)));
  const members = Math.min(workgroupSize, MOST_MEMBERS);
  const { roots, places, twiddles = roots.first(0) } = sweep;
  const isInPlace = source.sharesMemoryWith(target);
  engine.run(
    sweepTiles(length, tileLines, members, arithmetic),
    Math.ceil(lines / tileLines) * members,
    {
      ...{ sourceStride, targetStride, axisStride, ...ends, places, roots, twiddles, target },
      isInPlace: Number(isInPlace),
      source: isInPlace ? roots : source,
    },
  );
};
