/** Moves elements of a few lines between interleaved memory and vectors with a line in each lane. */
import { shuffle, u32, type Readable, type Value, type Writable } from '@isobit/ir';
import { times } from '../names.ts';
import type { Complex } from './butterflies.ts';

type Word = Value<'u32'>;
type Vector = Value<'f32x4'>;

/** Each line is one run of memory, or the lines lie side by side, or neither. */
export type Arrangement = 'rows' | 'columns' | 'apart';

/** Four lines of singles, or two of doubles. */
export interface Quad {
  /** The elements of each line that one load or store moves. */
  readonly step: number;
  load(memory: Readable<'f32'>, element: Word): Complex<'f32x4'>[];
  store(memory: Writable<'f32'>, element: Word, value: (offset: number) => Complex<'f32x4'>): void;
}

export function arrangementOf(stride: number, length: number): Arrangement {
  if (stride === 1 && length % 2 === 0) return 'rows';
  return stride % 4 === 0 ? 'columns' : 'apart';
}

function split(pairs: Vector[]): Complex<'f32x4'> {
  return [shuffle(pairs, [0, 2, 4, 6]), shuffle(pairs, [1, 3, 5, 7])];
}

function interleaved(parts: Complex<'f32x4'>): Vector[] {
  return [shuffle(parts, [0, 4, 1, 5]), shuffle(parts, [2, 6, 3, 7])];
}

const lowHalves = (a: Vector, b: Vector): Vector => shuffle([a, b], [0, 1, 4, 5]);
const highHalves = (a: Vector, b: Vector): Vector => shuffle([a, b], [2, 3, 6, 7]);

function rows(starts: Word[]): Quad {
  return {
    step: 2,
    load(memory, element) {
      const [a, b, c, d] = starts.map((start) => memory.vectorAt(start.add(element.mul(2)), 4));
      return [lowHalves, highHalves].map((halves) => split([halves(a, b), halves(c, d)]));
    },
    store(memory, element, value) {
      const [even, odd] = times(2, (offset) => interleaved(value(offset)));
      starts.forEach((start, lane) => {
        const halves = lane % 2 === 0 ? lowHalves : highHalves;
        memory.put(start.add(element.mul(2)), halves(even[lane >> 1], odd[lane >> 1]));
      });
    },
  };
}

function columns(start: Word, stride: Word): Quad {
  const placesOf = (element: Word): Word[] => {
    const first = start.add(element.mul(stride));
    return [first, first.add(4)];
  };
  return {
    step: 1,
    load: (memory, element) => [split(placesOf(element).map((at) => memory.vectorAt(at, 4)))],
    store(memory, element, value) {
      const pairs = interleaved(value(0));
      placesOf(element).forEach((at, half) => memory.put(at, pairs[half]));
    },
  };
}

function apart(starts: Word[], stride: Word): Quad {
  return {
    step: 1,
    load(memory, element) {
      const [a, b, c, d] = starts.map((start) =>
        memory.vectorAt(start.add(element.mul(stride)), 2),
      );
      return [split([shuffle([a, b], [0, 1, 2, 3]), shuffle([c, d], [0, 1, 2, 3])])];
    },
    store(memory, element, value) {
      const parts = value(0);
      starts.forEach((start, lane) =>
        memory.put(start.add(element.mul(stride)), shuffle(parts, [lane, lane + 4])),
      );
    },
  };
}

/** An element of doubles fills a vector, so every arrangement moves alike. */
function twoLines(starts: Word[], stride: Word): Quad {
  const zipped = (pair: readonly Value<'f32x2' | 'f32x4'>[]): Complex<'f32x4'> =>
    [shuffle(pair, [0, 2]), shuffle(pair, [1, 3])] as never;
  return {
    step: 1,
    load: (memory, element) => [
      zipped(starts.map((start) => memory.vectorAt(start.add(element.mul(stride)), 2))),
    ],
    store: (memory, element, value) =>
      zipped(value(0)).forEach((both, lane) =>
        memory.put(starts[lane].add(element.mul(stride)), both),
      ),
  };
}

/** `startOf` and `stride` count complex elements, and the memory holds their parts. */
export function quadAt(
  arrangement: Arrangement,
  startOf: (lane: number) => Word,
  stride: Word,
  lanes: number,
): Quad {
  if (lanes === 2) {
    const first = startOf(0).mul(2);
    const second = arrangement === 'columns' ? first.add(2) : startOf(1).mul(2);
    return twoLines([first, second], arrangement === 'rows' ? u32(2) : stride.mul(2));
  }
  const starts = times(arrangement === 'columns' ? 1 : 4, (lane) => startOf(lane).mul(2));
  if (arrangement === 'rows') return rows(starts);
  return arrangement === 'columns'
    ? columns(starts[0], stride.mul(2))
    : apart(starts, stride.mul(2));
}
