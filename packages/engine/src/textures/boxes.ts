/** Copies a box of texels between two buffers, each with rows and images of its own length. */
import {
  inout,
  input,
  kernel,
  select,
  u32,
  u32x3,
  uniform,
  variants,
  type Value,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import { withRanges } from '../ranges.ts';
import type { Runner } from '../runner.ts';

export type Words = DeviceBuffer<'u32'>;
export type Triple = readonly [number, number, number];

/** Counted in units: a texel that is narrower than a word is one, and so is each word of any other. */
export interface Box {
  readonly words: Words;
  readonly unitsInWord: number;
  readonly start: number;
  readonly row: number;
  readonly image: number;
}

const copier = /* @__PURE__ */ variants((bits: number, inSource: number, inTarget: number) =>
  kernel(
    'copyTexels',
    {
      size: uniform(u32x3),
      from: uniform(u32x3),
      to: uniform(u32x3),
      source: input(u32),
      target: inout(u32),
    },
    ({ size, from, to, source, target }, word) => {
      const mask = 0xffffffff >>> (32 - bits);
      const withUnit = (held: Value<'u32'>, part: number): Value<'u32'> => {
        const unit = word.mul(inTarget).add(part);
        const ahead = unit.sub(to.x);
        const [z, inImage] = [ahead.div(to.z), ahead.rem(to.z)];
        const [y, x] = [inImage.div(to.y), inImage.rem(to.y)];
        const isInside = unit.ge(to.x).and(x.lt(size.x)).and(y.lt(size.y)).and(z.lt(size.z));
        const at = from.x.add(x).add(y.mul(from.y)).add(z.mul(from.z));
        const value = source.at(at.div(inSource)).shr(at.rem(inSource).mul(bits)).and(mask);
        const others = held.and(inTarget === 1 ? 0 : ~(mask << (part * bits)) >>> 0);
        return select(isInside, others.or(value.shl(part * bits)), held);
      };
      return { target: [...Array(inTarget).keys()].reduce(withUnit, target.get()) };
    },
  ),
);

/** The units from a box's first to just past its last. */
export const reachOf = ({ row, image }: Pick<Box, 'row' | 'image'>, [x, y, z]: Triple): number =>
  x * y * z && x + (y - 1) * row + (z - 1) * image;

/** `size` is in units along x, and `bits` are those of a unit. */
export function copyBox(
  runner: Runner,
  source: Box,
  target: Box,
  size: Triple,
  bits: number,
): void {
  const units = size[0] * size[1] * size[2];
  if (units === 0) return;
  const isShared = source.words.sharesMemoryWith(target.words);
  const isRun = (box: Box): boolean => box.unitsInWord === 1 && reachOf(box, size) === units;
  if (isRun(source) && isRun(target) && !isShared)
    return runner.copy(source.words, target.words, {
      from: source.start,
      to: target.start,
      length: units,
    });

  const { unitsInWord, start } = target;
  const first = Math.floor(start / unitsInWord);
  const length = Math.ceil((start + reachOf(target, size)) / unitsInWord) - first;
  const range = { buffer: target.words, start: first, length, isWritten: true, isShared };
  withRanges(runner, [range], ([words]) => {
    runner.run(copier(bits, source.unitsInWord, unitsInWord), length, {
      size,
      from: [source.start, source.row, source.image],
      to: [start % unitsInWord, target.row, target.image],
      source: source.words,
      target: words,
    });
  });
}
