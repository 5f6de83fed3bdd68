/** A task copies a few lines into scratch memory, one to a lane, and does all their stages there. */
import {
  f32,
  f32x2,
  f32x4,
  input,
  kernel,
  range,
  shuffle,
  storage,
  u32,
  uniform,
  variants,
  workgroupArray,
  type Readable,
  type Value,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import {
  butterfly,
  enter,
  leave,
  product,
  roundingFor,
  type Complex,
  type Rounding,
} from './butterflies.ts';
import { radicesOf } from './factors.ts';
import { arrangementOf, quadAt, type Arrangement, type Quad } from './quads.ts';
import { firstTwiddle, partsOf, type RunSweep } from './sweep.ts';

type Word = Value<'u32'>;

interface Scratch {
  at(place: Word): Complex<'f32x4'>;
  put(place: Word, value: Complex<'f32x4'>): void;
}

/** Sixteen neighbouring lines use the whole of two cache lines. */
const QUADS_ACROSS = 4;
/** Enough that clearing the scratch memory costs little. */
const TASK_ELEMENTS = 0x20000;
/** Keeps the quads' scratch memory out of each other's cache sets. */
const PADDING = 4;
export const MOST_SCRATCH_BYTES = 32 * QUADS_ACROSS * (4096 + PADDING);

function scratchOf(size: number): Scratch {
  const real = workgroupArray(f32x4, size, 'real');
  const imaginary = workgroupArray(f32x4, size, 'imaginary');
  return {
    at: (place) => [real.at(place), imaginary.at(place)],
    put(place, [re, im]) {
      real.put(place, re);
      imaginary.put(place, im);
    },
  };
}

function runStages(
  scratch: Scratch,
  start: Word,
  length: number,
  roots: Readable<'f32x2'>,
  round: Rounding,
): void {
  let span = 1;
  for (const radix of radicesOf(length)) {
    const groups = length / (span * radix);
    range(0, span, (k) => {
      const turns = times(span > 1 ? radix - 1 : 0, (r): Complex<'f32x4'> => {
        const root = roots.at(k.mul((r + 1) * groups));
        return [shuffle([root], [0, 0, 0, 0]), shuffle([root], [1, 1, 1, 1])];
      });
      range(0, groups, (group) => {
        const first = start.add(k).add(group.mul(span * radix));
        const places = times(radix, (r) => first.add(r * span));
        const inputs = places.map((place, r) =>
          turns[r - 1] ? product(scratch.at(place), turns[r - 1], round) : scratch.at(place),
        );
        butterfly(inputs, round).forEach((result, r) => scratch.put(places[r], result));
      });
    });
    span *= radix;
  }
}

const quadsFor = (from: Arrangement, to: Arrangement): number =>
  from === 'rows' && to === 'rows' ? 1 : QUADS_ACROSS;

const sweepLines = variants(
  (
    length: number,
    from: Arrangement,
    to: Arrangement,
    inPlace: boolean,
    normalFloats: boolean,
    turns?: Arrangement,
  ) =>
    kernel(
      kernelName(
        `fft${length}`,
        from,
        'to',
        to,
        inPlace && 'inPlace',
        !!turns && kernelName('twiddled', turns),
      ),
      {
        blocksPerTask: uniform(u32),
        lines: uniform(u32),
        sourceStride: uniform(u32),
        targetStride: uniform(u32),
        axisStride: uniform(u32),
        sign: uniform(f32),
        scale: uniform(f32x2),
        roots: input(f32x2),
        places: input(u32),
        twiddles: input(f32),
        source: input(f32),
        target: storage(f32),
      },
      (parameters, task) => {
        const { blocksPerTask, lines, sign, roots, places, target } = parameters;
        const source = inPlace ? target : parameters.source;
        const scale = partsOf(parameters.scale);
        const round = roundingFor(normalFloats);
        const quads = quadsFor(from, to);
        const pitch = length + PADDING;
        const scratch = scratchOf(quads * pitch);
        const blocks = lines.add(4 * quads - 1).div(4 * quads);
        const firstBlock = task.mul(blocksPerTask);

        range(firstBlock, firstBlock.add(blocksPerTask).min(blocks), (block) => {
          const firstLines = times(quads, (quad) => block.mul(4 * quads).add(4 * quad));
          /** Visits the elements in the order of memory. Lines past the last lie past its end. */
          const visit = (
            arrangement: Arrangement,
            stride: Word,
            body: (quad: Quad, which: number, element: Word) => void,
          ): void => {
            const all = firstLines.map((line) =>
              quadAt(
                arrangement,
                (lane) => {
                  const own = line.add(lane);
                  return own.div(stride).mul(stride).mul(length).add(own.rem(stride));
                },
                stride,
              ),
            );
            if (arrangement === 'rows') {
              all.forEach((quad, which) =>
                range(0, length, (element) => body(quad, which, element), { step: 2 }),
              );
            } else
              range(0, length, (element) =>
                all.forEach((quad, which) => body(quad, which, element)),
              );
          };

          const turnings =
            turns &&
            firstLines.map((line) =>
              quadAt(turns, (lane) => firstTwiddle(line.add(lane), length, parameters), u32(4)),
            );
          visit(from, parameters.sourceStride, (quad, which, first) => {
            quad.load(source, first).forEach((loaded, offset) => {
              const element = first.add(offset);
              const value = enter(loaded, sign, round);
              const turn = turnings?.[which].load(parameters.twiddles, element)[0];
              scratch.put(
                places.at(element).add(which * pitch),
                turn ? product(value, turn, round) : value,
              );
            });
          });
          range(0, quads, (quad) => runStages(scratch, quad.mul(pitch), length, roots, round));
          visit(to, parameters.targetStride, (quad, which, first) =>
            quad.store(target, first, (offset) =>
              leave(scratch.at(first.add(which * pitch + offset)), scale),
            ),
          );
        });
      },
      { workgroupSize: 1, normalFloats, anyOrder: true },
    ),
);

export const sweepByTasks: RunSweep = (engine, sweep, source, target, ends) => {
  const { length, lines, sourceStride, targetStride, axisStride, roots, places, twiddles } = sweep;
  const [from, to] = [sourceStride, targetStride].map((stride) => arrangementOf(stride, length));
  const inPlace = source.sharesMemoryWith(target);
  const turns = twiddles && (axisStride === 1 && to === 'columns' ? 'columns' : 'apart');
  const blockLines = 4 * quadsFor(from, to);
  const blocks = Math.ceil(lines / blockLines);
  const blocksPerTask = Math.ceil(
    Math.min(TASK_ELEMENTS / (blockLines * length), blocks / (4 * engine.info.threads)),
  );
  const layout = { blocksPerTask, lines, sourceStride, targetStride, axisStride, roots, places };
  const task = sweepLines(length, from, to, inPlace, sweep.isNormalised, turns);
  engine.run(task, Math.ceil(blocks / blocksPerTask), {
    ...layout,
    ...ends,
    twiddles: (twiddles ?? roots).as(f32),
    source: (inPlace ? roots : source).as(f32),
    target: target.as(f32),
  });
};
