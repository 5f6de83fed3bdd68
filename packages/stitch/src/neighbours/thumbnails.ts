/**
 * Small copies of the tiles, cheap enough to compare each with all the others. A comparison looks
 * at only a few lines of the overlap. It decides nothing: it says which pairs are worth matching.
 */
import { pause } from '@isobit/engine';
import {
  f32,
  f32x2,
  f32x4,
  input,
  kernel,
  output,
  range,
  u32,
  uniform,
  variable,
  variants,
  when,
} from '@isobit/ir';
import { blockFor, shrunk, type Grey } from '../image.ts';
import type { Bench } from '../register/bench.ts';
import { frameOf, type Direction } from '../register/features.ts';
import type { Neighbours } from '../register/links.ts';
import type { Window } from '../register/match.ts';
import type { Offset } from '../register/overlap.ts';
import type { Size } from '../types.ts';

export interface Lead extends Neighbours, Offset {
  /** About a correlation. */
  readonly score: number;
}

type Setting = Pick<Bench, 'engine' | 'size' | 'signal'>;

const SIDE = 96;
const PROBED_LINES = 4;
const LEAST_LINES = 2;
const BACKGROUND_REACH = 4;
/** The length of each line as a vector. Its parts are whole, so every sum of products is exact. */
const NORM = 256;
const SCORES_PER_RUN = 0x20000;

const compare = variants(() =>
  kernel(
    'stitchCompare',
    {
      overlaps: uniform(u32),
      leastOverlap: uniform(u32),
      slides: uniform(u32),
      secondCount: uniform(u32),
      lines: uniform(u32),
      seam: uniform(u32),
      stride: uniform(u32),
      firsts: input(f32),
      seconds: input(f32),
      best: output(f32x2),
    },
    (
      { overlaps, leastOverlap, slides, secondCount, lines, seam, stride, firsts, seconds },
      index,
    ) => {
      const pair = index.div(overlaps).named('pair');
      const overlap = leastOverlap.add(index.rem(overlaps)).named('overlap');
      const firstLine = pair.div(secondCount).add(1).mul(lines).sub(overlap).named('firstLine');
      const secondLine = pair.rem(secondCount).mul(lines).named('secondLine');
      const probes = Array.from({ length: PROBED_LINES }, (_, probe) =>
        overlap.mul(2 * probe + 1).div(2 * PROBED_LINES),
      );
      const starts = probes.map((line) => [
        firstLine.add(line).mul(stride),
        secondLine.add(line).mul(seam),
      ]);
      const [highest, bestSlide] = [variable(f32(0), 'highest'), variable(u32(0), 'bestSlide')];
      range(0, slides, (slide) => {
        const total = variable(f32x4(0), 'total');
        const addFour = (place: typeof slide): void => {
          const products = starts.map(([first, second]) =>
            firsts
              .vectorAt(first.add(slide).add(place), 4)
              .mul(seconds.vectorAt(second.add(place), 4)),
          );
          total.set(products.reduce((a, b) => a.add(b)).add(total));
        };
        range(0, seam, addFour, { step: 4 });
        const score = total.x.add(total.y).add(total.z.add(total.w)).named('score');
        when(score.gt(highest), () => {
          highest.set(score);
          bestSlide.set(slide);
        });
      });
      return { best: f32x2(highest, f32(bestSlide)) };
    },
  ),
);

/** Lines along the seam, without their background, and with bright specks tamed by a square root. */
function linesOf(grey: Grey, direction: Direction, isBlurred: boolean): Int8Array[] {
  const { lines, seam, lineStride, seamStride } = frameOf(grey, direction);
  const [values, sums] = [new Float64Array(seam), new Float64Array(seam + 1)];
  return Array.from({ length: lines }, (_, line) => {
    // Tiles are shrunk on different grids, which matters less once they are blurred.
    const across = isBlurred ? Math.min(line, lines - 1 - line, 1) * lineStride : 0;
    for (let place = 0, at = line * lineStride; place < seam; place++, at += seamStride)
      sums[place + 1] =
        sums[place] + 2 * grey.data[at] + grey.data[at - across] + grey.data[at + across];
    const meanAt = (place: number, most: number): number => {
      const reach = Math.min(place, seam - 1 - place, most);
      return (sums[place + reach + 1] - sums[place - reach]) / (2 * reach + 1);
    };
    let energy = 1;
    for (let place = 0; place < seam; place++) {
      const value = (meanAt(place, 0) + 3 * meanAt(place, 1)) / 4 - meanAt(place, BACKGROUND_REACH);
      values[place] = Math.sign(value) * Math.sqrt(Math.abs(value));
      energy += Math.abs(value);
    }
    const gain = NORM / Math.sqrt(energy);
    return new Int8Array(seam).map((__, place) =>
      Math.max(Math.min(Math.round(gain * values[place]), 127), -127),
    );
  });
}

export class Thumbnails {
  readonly #bench: Setting;
  readonly #block: Size;
  readonly #lines = new Map<number, Record<Direction, Int8Array[]>>();

  constructor(bench: Setting) {
    this.#bench = bench;
    this.#block = blockFor(bench.size, SIDE);
  }

  add(tile: number, view: Grey): void {
    const small = shrunk(view, this.#block);
    this.#lines.set(tile, {
      right: linesOf(small, 'right', this.#block.width > 1),
      down: linesOf(small, 'down', this.#block.height > 1),
    });
  }

  /** How far, in pixels, a lead may be from the match that it stands for. */
  get reach(): number {
    return 2 * Math.max(this.#block.width, this.#block.height) + 2;
  }

  /** Visits the best offset in the window for each of `firsts` with each of `seconds`. */
  async compare(
    firsts: readonly number[],
    seconds: readonly number[],
    direction: Direction,
    window: Window,
    visit: (lead: Lead) => void,
  ): Promise<void> {
    const { engine, size, signal } = this.#bench;
    const [scale, frame] = [frameOf(this.#block, direction), frameOf(size, direction)];
    const span = ([low, high]: readonly number[], by: number): number[] => [
      Math.floor(low / by),
      Math.ceil(high / by),
    ];
    // The pixels that shrinking drops from the end of the first tile are part of the overlap.
    const dropped = frame.lines % scale.lines;
    const [low, lines] = span(
      window.overlap.map((overlap) => overlap - dropped),
      scale.lines,
    );
    const [leastSlide, mostSlide] = span(window.slide, scale.seam);
    const leastOverlap = Math.max(low, LEAST_LINES);
    const [overlaps, slides] = [lines + 1 - leastOverlap, mostSlide + 1 - leastSlide];
    if (overlaps <= 0 || firsts.length === 0 || seconds.length === 0) return;
    const seam = 4 * Math.ceil(frame.seam / scale.seam / 4);
    const stride = seam + slides;

    const packed = (tiles: readonly number[], isFirst: boolean): Float32Array => {
      const [length, skipped] = isFirst ? [stride, leastSlide] : [seam, 0];
      const values = new Float32Array(tiles.length * lines * length);
      tiles.forEach((tile, slot) => {
        const own = this.#lines.get(tile)![direction];
        for (let line = 0; line < lines; line++) {
          const part = own[isFirst ? own.length - lines + line : line]?.subarray(
            Math.max(skipped, 0),
            Math.max(skipped + length, 0),
          );
          if (part?.length)
            values.set(part, (slot * lines + line) * length + Math.max(-skipped, 0));
        }
      });
      return values;
    };
    const sizes = {
      overlaps,
      leastOverlap,
      slides,
      secondCount: seconds.length,
      lines,
      seam,
      stride,
    };
    const others = engine.buffer(packed(seconds, false));
    try {
      const batch = Math.ceil(SCORES_PER_RUN / (seconds.length * overlaps));
      for (let start = 0; start < firsts.length; start += batch) {
        await pause(signal);
        const some = firsts.slice(start, start + batch);
        const [best] = await Promise.all(
          engine.scope(() => {
            const args = { ...sizes, firsts: engine.buffer(packed(some, true)), seconds: others };
            return [
              engine
                .run(compare(), some.length * seconds.length * overlaps, args)
                .best.read({ signal }),
            ];
          }),
        );
        for (let pair = 0; pair < some.length * seconds.length; pair++) {
          let top = pair * overlaps;
          for (let at = top; at < (pair + 1) * overlaps; at++)
            if (best[2 * at] > best[2 * top]) top = at;
          visit({
            from: some[Math.floor(pair / seconds.length)],
            to: seconds[pair % seconds.length],
            direction,
            overlap: (leastOverlap + (top % overlaps)) * scale.lines + dropped,
            slide: (leastSlide + best[2 * top + 1]) * scale.seam,
            score: best[2 * top] / (PROBED_LINES * NORM * NORM),
          });
        }
      }
    } finally {
      others.dispose();
    }
  }
}
