import { disposeBuffers, type DeviceBuffer, type Engine } from '@isobit/engine';
import { InputError, LimitError } from '@isobit/ir';
import { checkBuffer, checkOptions, checkWhole } from '../checks.ts';
import type { ComplexOf, Precision } from '../precision.ts';
import { bluesteinStage, paddedLength } from './bluestein.ts';
import { floatsIn, type Arithmetic } from './butterflies.ts';
import { fastLength, hasLargePrime } from './factors.ts';
import { runStages, sweepStages, type Axis, type Stage } from './stages.ts';

export interface FftOptions<P extends Precision = Precision> {
  /** `single`, the default, transforms `f32x2`, and `double` transforms `f64x2`. */
  readonly precision?: P;
  /** How many arrays lie end to end in each buffer. The default is 1. */
  readonly batch?: number;
  /**
   * Declares that the data is scaled to about 1 or more, and that its transform is finite. It is
   * then rounded to multiples of 2^-96, which spares a GPU the code for subnormals. Doubles ignore it.
   */
  readonly normalised?: boolean;
}

export interface FftRunOptions<P extends Precision = 'single'> {
  /** Receives the result, and may be the input. The default is a new buffer. */
  readonly out?: DeviceBuffer<ComplexOf<P>>;
  /** Multiplies the result. The default is 1 forward, and 1 / size for the inverse. */
  readonly scale?: number;
}

/** Complex transforms of one shape. Both directions only queue work, so they can be recorded. */
export interface FftPlan<P extends Precision = 'single'> {
  readonly shape: readonly number[];
  readonly batch: number;
  /** X[k] = Σ x[j]·exp(-2πi·jk/n), along each axis. */
  forward(
    values: DeviceBuffer<ComplexOf<P>>,
    options?: FftRunOptions<P>,
  ): DeviceBuffer<ComplexOf<P>>;
  /** x[j] = Σ X[k]·exp(2πi·jk/n) / n, along each axis. */
  inverse(
    values: DeviceBuffer<ComplexOf<P>>,
    options?: FftRunOptions<P>,
  ): DeviceBuffer<ComplexOf<P>>;
  dispose(): void;
}

const MOST_ELEMENTS = 0x10000000;
/** 2^-30. A smaller factor could make a result of normalised data subnormal. */
const LEAST_SCALE = 1 / 0x40000000;

const productOf = (sides: readonly number[]): number => sides.reduce((a, b) => a * b, 1);

/** The least length from `least` up that transforms quickly: worth padding to, where that is allowed. */
export function fastFftLength(least: number): number {
  checkWhole('fastFftLength: the length', least, 1, MOST_ELEMENTS);
  return fastLength(least);
}

/** The last axis first, leaving out those of one element. */
function axesOf(shape: readonly number[], batch: number, arithmetic: Arithmetic): Axis[] {
  const axes = shape.map((length, axis) => ({
    outer: batch * productOf(shape.slice(0, axis)),
    length,
    stride: productOf(shape.slice(axis + 1)),
    arithmetic,
  }));
  return axes.filter(({ length }) => length > 1).toReversed();
}

function checkFits(engine: Engine, axes: readonly Axis[], what: string): void {
  const bytes = 2 * floatsIn(axes[0].arithmetic).Holder.BYTES_PER_ELEMENT;
  const most = Math.min(MOST_ELEMENTS, Math.floor(engine.info.limits.bufferBytes / bytes));
  for (const { outer, length, stride } of axes) {
    const elements = outer * stride * (hasLargePrime(length) ? paddedLength(length) : length);
    if (elements > most)
      throw new LimitError(`${what} needs buffers of ${elements} elements; the limit is ${most}`);
  }
}

/**
 * Plans transforms of row-major arrays of one to three axes, each of any length. A buffer holds at
 * most 2^28 elements, padding included.
 */
export function planFft<P extends Precision = 'single'>(
  engine: Engine,
  shape: number | readonly number[],
  options?: FftOptions<P>,
): FftPlan<P>;
export function planFft(
  engine: Engine,
  shape: number | readonly number[],
  options: FftOptions = {},
): FftPlan {
  checkOptions('planFft', options, ['batch', 'precision', 'normalised']);
  const { batch = 1, precision = 'single', normalised = false } = options;
  if (precision !== 'single' && precision !== 'double')
    throw new InputError(`planFft: precision must be "single" or "double", not "${precision}"`);
  const arithmetic: Arithmetic = normalised && precision === 'single' ? 'normalised' : precision;
  const { real, complex, Holder } = floatsIn(arithmetic);
  const sides = [shape].flat();
  checkWhole('planFft: the number of axes', sides.length, 1, 3);
  for (const side of sides) checkWhole('planFft: a length', side, 1, MOST_ELEMENTS);
  checkWhole('planFft: batch', batch, 0, MOST_ELEMENTS);
  const size = productOf(sides);
  const what = `an FFT of ${sides.join(' × ')}${batch === 1 ? '' : ` in a batch of ${batch}`}`;
  // A single point is its own transform, but is still scaled: Bluestein's method does just that.
  const axes: Axis[] =
    size > 1
      ? axesOf(sides, batch, arithmetic)
      : [{ outer: batch, length: 1, stride: 1, arithmetic }];
  checkFits(engine, axes, what);
  let stages: Stage[] | undefined = engine.scope(() =>
    axes.flatMap((axis) =>
      size === 1 || hasLargePrime(axis.length)
        ? bluesteinStage(engine, axis)
        : sweepStages(engine, axis),
    ),
  );

  function transform(
    sign: number,
    values: DeviceBuffer<'f32x2'>,
    given: FftRunOptions = {},
  ): DeviceBuffer<'f32x2'> {
    if (!stages) throw new InputError('this FFT plan has been disposed of');
    checkOptions('fft', given, ['out', 'scale']);
    const { out, scale = sign > 0 ? 1 : 1 / size } = given;
    for (const [name, buffer] of Object.entries(out ? { values, out } : { values })) {
      if (precision === 'single' && buffer?.type === ('f64x2' as string))
        throw new InputError(`fft: ${name} holds f64x2, so plan with { precision: 'double' }`);
      checkBuffer(`fft: ${name}`, buffer, [complex]);
      if (buffer.length !== size * batch)
        throw new InputError(
          `${what} takes ${size * batch} elements, but ${name} has ${buffer.length}`,
        );
    }
    if (!Number.isFinite(Holder.of(scale)[0]))
      throw new InputError(`fft: scale must be a finite ${real}, not ${scale}`);
    if (arithmetic === 'normalised' && Math.abs(scale) < LEAST_SCALE)
      throw new InputError(`fft: a normalised plan takes a scale from 2^-30 up, not ${scale}`);
    return engine.scope(() => {
      const target = out ?? engine.scratch(complex, values.length);
      if (batch > 0)
        runStages(engine, stages!, values, target, { sign, scale: [scale, sign * scale] });
      return target;
    });
  }

  return {
    shape: sides,
    batch,
    forward: (values, given) => transform(1, values, given),
    inverse: (values, given) => transform(-1, values, given),
    dispose() {
      disposeBuffers(stages);
      stages = undefined;
    },
  };
}
