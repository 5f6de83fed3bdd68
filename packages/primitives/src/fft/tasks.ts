/**
 * A task copies a few lines into scratch memory, one to a lane, and does all their stages there.
 * The length is a uniform, so that a few kernels serve them all.
 */
import {
  input,
  kernel,
  range,
  select,
  shuffle,
  storage,
  u32,
  uniform,
  variable,
  variants,
  when,
  workgroupArray,
  type Readable,
  type Value,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import {
  butterfly,
  enter,
  floatsIn,
  leave,
  product,
  roundingFor,
  type Arithmetic,
  type Complex,
} from './butterflies.ts';
import { radicesOf, radicesWith, unusualPrimesOf } from './factors.ts';
import { arrangementOf, quadAt, type Arrangement, type Quad } from './quads.ts';
import { firstTwiddle, partsOf, type RunSweep } from './sweep.ts';

type Word = Value<'u32'>;

interface Scratch {
  at(place: Word): Complex<'f32x4'>;
  put(place: Word, value: Complex<'f32x4'>): void;
}

/** This many vectors of neighbouring lines use the whole of two cache lines. */
const QUADS_ACROSS = 4;
/** Enough that clearing the scratch memory costs little. */
const TASK_ELEMENTS = 0x20000;
/** Keeps the quads' scratch memory out of each other's cache sets. */
const PADDING = 4;
/** The longest lines that kernels have room for. Short ones would spend long on clearing the most. */
const ROOMS = [512, 4096];
/** The number of stages of each radix takes this many bits of a uniform. */
const COUNT_BITS = 3;

/** A spare line lets the compiler see that every access is in range, whatever the length. */
const scratchSize = (room: number, quads: number): number => (quads + 1) * (room + PADDING);
export const MOST_SCRATCH_BYTES: number = 32 * scratchSize(ROOMS[1], QUADS_ACROSS);

function scratchOf(vector: 'f32x4', size: number): Scratch {
  const real = workgroupArray(vector, size, 'real');
  const imaginary = workgroupArray(vector, size, 'imaginary');
  return {
    at: (place) => [real.at(place), imaginary.at(place)],
    put(place, [re, im]) {
      real.put(place, re);
      imaginary.put(place, im);
    },
  };
}

interface Line {
  readonly scratch: Scratch;
  readonly start: Word;
  readonly length: Word;
  readonly room: number;
}

/** `span` is the product of the earlier radices. */
function runStage(
  { scratch, start, length, room }: Line,
  radix: number,
  given: Word,
  roots: Readable<'f32x2'>,
  arithmetic: Arithmetic,
): void {
  const [round, { lanes }] = [roundingFor(arithmetic), floatsIn(arithmetic)];
  const span = given.min(Math.floor(room / radix)).named('span');
  const groups = length.div(span.mul(radix)).named('groups');
  range(0, span, (k) => {
    const turns = times(radix - 1, (r): Complex<'f32x4'> => {
      const root = roots.at(k.mul(groups.mul(r + 1)));
      const [re, im] = times(2, (part) =>
        shuffle([root], times(lanes, () => part) as [0, 0, 0, 0]),
      );
      return [re, im];
    });
    range(0, groups, (group) => {
      const first = start.add(k.add(group.mul(span.mul(radix))).and(room - 1));
      const places = times(radix, (r) => first.add(span.mul(r)));
      const inputs = places.map((place) => scratch.at(place).map((part) => variable(part)));
      when(span.gt(1), () =>
        turns.forEach((turn, r) => {
          const [re, im] = inputs[r + 1];
          product([re.get(), im.get()], turn, round).forEach((part, which) =>
            inputs[r + 1][which].set(part),
          );
        }),
      );
      butterfly(
        inputs.map(([re, im]) => [re.get(), im.get()]),
        round,
      ).forEach((result, r) => scratch.put(places[r], result));
    });
  });
}

/** Of doubles, `normalFloats` only leaves a NaN's bits alone. So they are settled once, and not at each stage. */
function withOneNan(parts: Complex<'f32x4'>): Complex<'f32x4'> {
  const [re, im] = parts.map((part) => select(part.ne(part), NaN, part));
  return [re, im];
}

const quadsFor = (from: Arrangement, to: Arrangement): number =>
  from === 'rows' && to === 'rows' ? 1 : QUADS_ACROSS;

const sweepLines = variants(
  (
    room: number,
    primes: string,
    from: Arrangement,
    to: Arrangement,
    inPlace: boolean,
    arithmetic: Arithmetic,
    turns?: Arrangement,
  ) => {
    const { real, complex, vector, lanes } = floatsIn(arithmetic);
    const radices = radicesWith(primes.split(' ').filter(Boolean).map(Number));
    return kernel(
      kernelName(
        `fftUpTo${room}`,
        primes !== '' && `with${primes.replaceAll(' ', 'And')}`,
        from,
        'to',
        to,
        inPlace && 'inPlace',
        !!turns && kernelName('twiddled', turns),
        arithmetic === 'double' && arithmetic,
      ),
      {
        length: uniform(u32),
        stages: uniform(u32),
        blocksPerTask: uniform(u32),
        lines: uniform(u32),
        sourceStride: uniform(u32),
        targetStride: uniform(u32),
        axisStride: uniform(u32),
        sign: uniform(real),
        scale: uniform(complex),
        roots: input(complex),
        places: input(u32),
        twiddles: input(real),
        source: input(real),
        target: storage(real),
      },
      (parameters, task) => {
        const { blocksPerTask, lines, sign, roots, places, target } = parameters;
        const source = inPlace ? target : parameters.source;
        const scale = partsOf(parameters.scale);
        const round = roundingFor(arithmetic);
        const finish = arithmetic === 'double' ? withOneNan : (result: Complex<'f32x4'>) => result;
        const quads = quadsFor(from, to);
        const length = parameters.length.min(room).named('length');
        const pitch = length.add(PADDING).named('pitch');
        const scratch = scratchOf(vector, scratchSize(room, quads));
        const blocks = lines.add(lanes * quads - 1).div(lanes * quads);
        const firstBlock = task.mul(blocksPerTask);

        range(firstBlock, firstBlock.add(blocksPerTask).min(blocks), (block) => {
          const firstLineOf = (which: Word | number): Word =>
            block.mul(quads).add(which).mul(lanes);
          /** Visits the elements in the order of memory. Lines past the last lie past its end. */
          const visit = (
            arrangement: Arrangement,
            stride: Word,
            visitor: (quad: Quad, which: Word | number) => (element: Word) => void,
          ): void => {
            const quadOf = (which: Word | number): Quad =>
              quadAt(
                arrangement,
                (lane) => {
                  const own = firstLineOf(which).add(lane);
                  return own.div(stride).mul(stride).mul(length).add(own.rem(stride));
                },
                stride,
                lanes,
              );
            if (arrangement === 'rows') {
              return range(0, quads, (which) => {
                const quad = quadOf(which);
                range(0, length, visitor(quad, which), { step: quad.step });
              });
            }
            const visitors = times(quads, (which) => visitor(quadOf(which), which));
            range(0, length, (element) => visitors.forEach((each) => each(element)));
          };

          visit(from, parameters.sourceStride, (quad, which) => {
            const twiddleOf = (lane: number): Word =>
              firstTwiddle(firstLineOf(which).add(lane), length, parameters);
            const turning = turns && quadAt(turns, twiddleOf, u32(4), lanes);
            return (first) =>
              quad.load(source, first).forEach((loaded, offset) => {
                const element = first.add(offset);
                const value = enter(loaded, sign, round);
                const turn = turning?.load(parameters.twiddles, element)[0];
                scratch.put(
                  places
                    .at(element)
                    .and(room - 1)
                    .add(pitch.mul(which)),
                  turn ? product(value, turn, round) : value,
                );
              });
          });
          range(0, quads, (quad) => {
            const line = { scratch, start: quad.mul(pitch), length, room };
            const span = variable(u32(1), 'span');
            radices.forEach((radix, kind) => {
              const count = parameters.stages.shr(COUNT_BITS * kind).and((1 << COUNT_BITS) - 1);
              range(0, count, () => {
                runStage(line, radix, span.get(), roots, arithmetic);
                span.set(span.mul(radix));
              });
            });
          });
          visit(
            to,
            parameters.targetStride,
            (quad, which) => (first) =>
              quad.store(target, first, (offset) =>
                finish(leave(scratch.at(first.add(pitch.mul(which)).add(offset)), scale)),
              ),
          );
        });
      },
      { workgroupSize: 1, normalFloats: arithmetic !== 'single', anyOrder: true },
    );
  },
);

export const sweepByTasks: RunSweep = (engine, sweep, source, target, ends) => {
  const { length, lines, sourceStride, targetStride, axisStride, roots, places, twiddles } = sweep;
  const [from, to] = [sourceStride, targetStride].map((stride) => arrangementOf(stride, length));
  const inPlace = source.sharesMemoryWith(target);
  const turns = twiddles && (axisStride === 1 && to === 'columns' ? 'columns' : 'apart');
  const { real, lanes } = floatsIn(sweep.arithmetic);
  const blockLines = lanes * quadsFor(from, to);
  const blocks = Math.ceil(lines / blockLines);
  const blocksPerTask = Math.ceil(
    Math.min(TASK_ELEMENTS / (blockLines * length), blocks / (4 * engine.info.threads)),
  );
  const layout = { blocksPerTask, lines, sourceStride, targetStride, axisStride, roots, places };
  const primes = unusualPrimesOf(length);
  const stages = radicesOf(length).reduce(
    (counts, radix) => counts + (1 << (COUNT_BITS * radicesWith(primes).indexOf(radix))),
    0,
  );
  const room = ROOMS.find((each) => length <= each)!;
  const task = sweepLines(room, primes.join(' '), from, to, inPlace, sweep.arithmetic, turns);
  engine.run(task, Math.ceil(blocks / blocksPerTask), {
    ...layout,
    length,
    stages,
    ...ends,
    twiddles: (twiddles ?? roots).as(real),
    source: (inPlace ? roots : source).as(real),
    target: target.as(real),
  });
};
