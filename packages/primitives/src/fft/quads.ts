/** Moves elements of four lines between interleaved memory and vectors with a line in each lane. */
import { shuffle, type Readable, type Value, type Writable } from '@isobit/ir';
import { times } from '../names.ts';
import type { Complex } from './butterflies.ts';

type Word = Value<'u32'>;
type Vector = Value<'f32x4'>;

/** Each line is one run of memory, or the four lie side by side, or neither. */
export type Arrangement = 'rows' | 'columns' | 'apart';

/** Rows move two elements at a time, and the others one. */
export interface Quad {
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
    load: (memory, element) => [split(placesOf(element).map((at) => memory.vectorAt(at, 4)))],
    store(memory, element, value) {
      const pairs = interleaved(value(0));
      placesOf(element).forEach((at, half) => memory.put(at, pairs[half]));
    },
  };
}

function apart(starts: Word[], stride: Word): Quad {
  return {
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

/** `startOf` and `stride` count complex elements, and the memory holds their parts. */
export function quadAt(
  arrangement: Arrangement,
  startOf: (lane: number) => Word,
  stride: Word,
): Quad {
  const starts = times(arrangement === 'columns' ? 1 : 4, (lane) => startOf(lane).mul(2));
  if (arrangement === 'rows') return rows(starts);
  return arrangement === 'columns'
    ? columns(starts[0], stride.mul(2))
    : apart(starts, stride.mul(2));
}
