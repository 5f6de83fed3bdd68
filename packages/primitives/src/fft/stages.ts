/** Turns an axis into stages, and runs stages with as few buffers as they allow. */
import type { Engine, Operation } from '@isobit/engine';
import { floatsIn, type Arithmetic } from './butterflies.ts';
import { radicesOf, sweepLengthsOf } from './factors.ts';
import { sweepByPasses } from './passes.ts';
import { rootsOfUnity, sweepTwiddles } from './roots.ts';
import { PLAIN, type ComplexBuffer, type Ends, type RunSweep, type Sweep } from './sweep.ts';
import { MOST_SCRATCH_BYTES, sweepByTasks } from './tasks.ts';
import { sweepInWorkgroups, WORKGROUP_LIMITS } from './workgroups.ts';

export const fftOperation: Operation<RunSweep> = {
  name: 'fft',
  strategies: [
    {
      name: 'tasks',
      needs: ['tasks', 'workgroups', 'stores'],
      limits: { workgroupBytes: MOST_SCRATCH_BYTES },
      run: sweepByTasks,
    },
    {
      name: 'workgroups',
      needs: ['workgroups', 'stores'],
      limits: WORKGROUP_LIMITS,
      prefersHardware: true,
      run: sweepInWorkgroups,
    },
    { name: 'passes', needs: [], run: sweepByPasses },
  ],
};

/** The middle axis of an array of [outer][length][stride]. */
export interface Axis {
  readonly outer: number;
  readonly length: number;
  readonly stride: number;
  readonly arithmetic: Arithmetic;
}

export interface Stage {
  readonly worksInPlace: boolean;
  /** What `run` needs for as long as the plan lives. */
  readonly tables: unknown;
  run(source: ComplexBuffer, target: ComplexBuffer, ends: Ends): void;
}

function reversedPlaces(length: number): Uint32Array {
  let places = Uint32Array.of(0);
  for (const radix of radicesOf(length)) {
    const shorter = places;
    places = new Uint32Array(radix * shorter.length).map(
      (_, element) => (element % radix) * shorter.length + shorter[Math.floor(element / radix)],
    );
  }
  return places;
}

/** For an axis whose length has only small prime factors. */
export function sweepStages(engine: Engine, axis: Axis): Stage[] {
  const floats = floatsIn(axis.arithmetic);
  let span = 1;
  return sweepLengthsOf(axis.length).map((length) => {
    const sourceStride = (axis.length / length) * axis.stride;
    const sweep: Sweep = {
      length,
      lines: axis.outer * sourceStride,
      sourceStride,
      targetStride: span * axis.stride,
      axisStride: axis.stride,
      arithmetic: axis.arithmetic,
      roots: engine.buffer(rootsOfUnity(length, floats), floats.complex),
      places: engine.buffer(reversedPlaces(length)),
      twiddles: span > 1 ? sweepTwiddles(engine, span, length, floats) : undefined,
    };
    span *= length;
    return {
      worksInPlace: sweep.sourceStride === sweep.targetStride,
      tables: sweep,
      run: (source, target, ends) =>
        engine.choose(fftOperation)(engine, sweep, source, target, ends),
    };
  });
}

/** `source` is left as it was, unless it is `target`. */
export function runStages(
  engine: Engine,
  stages: readonly Stage[],
  source: ComplexBuffer,
  target: ComplexBuffer,
  { sign, scale }: Ends = PLAIN,
): void {
  const lastMove = stages.findLastIndex(({ worksInPlace }) => !worksInPlace);
  engine.scope(() => {
    let current = source;
    stages.forEach((stage, position) => {
      const isLast = position === stages.length - 1;
      const isStuck = current.sharesMemoryWith(target) && !stage.worksInPlace;
      const reachesTarget = isLast || (position >= lastMove && !isStuck);
      const staysPut =
        stage.worksInPlace && (current !== source || source.sharesMemoryWith(target));
      const next = reachesTarget
        ? target
        : staysPut
          ? current
          : engine.scratch(target.type, target.length);
      stage.run(current, next, {
        sign: position === 0 ? sign : PLAIN.sign,
        scale: isLast ? scale : PLAIN.scale,
      });
      if (current !== next && current !== source && current !== target) current.dispose();
      current = next;
    });
  });
}
