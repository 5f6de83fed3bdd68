/** A task copies a few lines into scratch memory, one to a lane, and does all their stages there. */
import {
  input,
  kernel,
  range,
  select,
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
  floatsIn,
  leave,
  product,
  roundingFor,
  type Arithmetic,
  type Complex,
} from './butterflies.ts';
import { radicesOf } from './factors.ts';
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
export const MOST_SCRATCH_BYTES = 32 * QUADS_ACROSS * (4096 + PADDING);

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

function runStages(
  scratch: Scratch,
  start: Word,
  length: number,
  roots: Readable<'f32x2'>,
  arithmetic: Arithmetic,
): void {
  const [round, { lanes }] = [roundingFor(arithmetic), floatsIn(arithmetic)];
  let span = 1;
  for (const radix of radicesOf(length)) {
    const groups = length / (span * radix);
    range(0, span, (k) => {
      const turns = times(span > 1 ? radix - 1 : 0, (r): Complex<'f32x4'> => {
        const root = roots.at(k.mul((r + 1) * groups));
        const [re, im] = times(2, (part) =>
          shuffle([root], times(lanes, () => part) as [0, 0, 0, 0]),
        );
        return [re, im];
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

/** Of doubles, `normalFloats` only leaves a NaN's bits alone. So they are settled once, and not at each stage. */
function withOneNan(parts: Complex<'f32x4'>): Complex<'f32x4'> {
  const [re, im] = parts.map((part) => select(part.ne(part), NaN, part));
  return [re, im];
}

const quadsFor = (from: Arrangement, to: Arrangement): number =>
  from === 'rows' && to === 'rows' ? 1 : QUADS_ACROSS;

const sweepLines = variants(
  (
    length: number,
    from: Arrangement,
    to: Arrangement,
    inPlace: boolean,
    arithmetic: Arithmetic,
    turns?: Arrangement,
  ) => {
    const { real, complex, vector, lanes } = floatsIn(arithmetic);
    return kernel(
      kernelName(
        `fft${length}`,
        from,
        'to',
        to,
        inPlace && 'inPlace',
        !!turns && kernelName('twiddled', turns),
        arithmetic === 'double' && arithmetic,
      ),
      {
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
        const pitch = length + PADDING;
        const scratch = scratchOf(vector, quads * pitch);
        const blocks = lines.add(lanes * quads - 1).div(lanes * quads);
        const firstBlock = task.mul(blocksPerTask);

        range(firstBlock, firstBlock.add(blocksPerTask).min(blocks), (block) => {
          const firstLines = times(quads, (quad) => block.mul(lanes * quads).add(lanes * quad));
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
                lanes,
              ),
            );
            if (arrangement === 'rows') {
              all.forEach((quad, which) =>
                range(0, length, (element) => body(quad, which, element), { step: quad.step }),
              );
            } else
              range(0, length, (element) =>
                all.forEach((quad, which) => body(quad, which, element)),
              );
          };

          const turnings =
            turns &&
            firstLines.map((line) =>
              quadAt(
                turns,
                (lane) => firstTwiddle(line.add(lane), length, parameters),
                u32(4),
                lanes,
              ),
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
          range(0, quads, (quad) => runStages(scratch, quad.mul(pitch), length, roots, arithmetic));
          visit(to, parameters.targetStride, (quad, which, first) =>
            quad.store(target, first, (offset) =>
              finish(leave(scratch.at(first.add(which * pitch + offset)), scale)),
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
  const task = sweepLines(length, from, to, inPlace, sweep.arithmetic, turns);
  engine.run(task, Math.ceil(blocks / blocksPerTask), {
    ...layout,
    ...ends,
    twiddles: (twiddles ?? roots).as(real),
    source: (inPlace ? roots : source).as(real),
    target: target.as(real),
  });
};
