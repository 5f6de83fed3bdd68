/** The mass, moment and bounds of any range of sorted bodies, from a pyramid over aligned blocks. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  f32,
  f32x4,
  input,
  kernel,
  loopWhile,
  output,
  range,
  variable,
  variants,
  type Handles,
  type Readable,
  type Value,
} from '@isobit/ir';
import { FARTHEST } from './space.ts';

type Index = Value<'u32'>;
type Quads = DeviceBuffer<'f32x4'>;

/** The sum of mass times position with the mass as its last lane, and the box's two corners. */
export type Summary = readonly [moment: Value<'f32x4'>, low: Value<'f32x4'>, high: Value<'f32x4'>];

const BLOCK_BITS = 4;
const BLOCK = 1 << BLOCK_BITS;
const LEVELS = ['blocks16', 'blocks256', 'blocks4096'] as const;

export const bodyParameters = { bodies: input(f32x4), sizes: input(f32) };
export const pyramidParameters = {
  ...bodyParameters,
  blocks16: input(f32x4),
  blocks256: input(f32x4),
  blocks4096: input(f32x4),
};
export type BodyHandles = Handles<typeof bodyParameters>;
type PyramidHandles = Handles<typeof pyramidParameters>;

/** With `sized`, the box holds the body's whole disc. */
export function summaryOfBody(
  { bodies, sizes }: BodyHandles,
  index: Index,
  sized: boolean,
): Summary {
  const body = bodies.at(index).named('body');
  const moment = f32x4(body.x, body.y, body.z, 1).mul(body.w);
  return sized
    ? [moment, body.sub(sizes.at(index)), body.add(sizes.at(index))]
    : [moment, body, body];
}

function summaryOfBlock(blocks: Readable<'f32x4'>, block: Index): Summary {
  const [moment, low, high] = [0, 1, 2].map((part) => blocks.at(block.mul(3).add(part)));
  return [moment, low, high];
}

/** Joins, in order, the summaries that `visit` adds. */
export function summarise(visit: (add: (summary: Summary) => void) => void): Summary {
  const moment = variable(f32x4(0), 'moment');
  const [low, high] = [variable(f32x4(FARTHEST), 'low'), variable(f32x4(-FARTHEST), 'high')];
  visit((part) => {
    moment.set(moment.add(part[0]));
    low.set(low.min(part[1]));
    high.set(high.max(part[2]));
  });
  return [moment.get(), low.get(), high.get()];
}

const summariseBlocks = variants((of: 'Bodies' | 'Discs' | 'Blocks') =>
  kernel(
    `summarise${of}`,
    { ...bodyParameters, blocks: output(f32x4, { slot: 3 }) },
    (handles, block) => {
      const part = (k: Index): Summary =>
        of === 'Blocks'
          ? summaryOfBlock(handles.bodies, k)
          : summaryOfBody(handles, k, of === 'Discs');
      const first = block.mul(BLOCK).named('first');
      const summary = summarise((add) => range(0, BLOCK, (k) => add(part(first.add(k)))));
      summary.forEach((value, position) => handles.blocks.set(value, position));
    },
  ),
);

/** Only whole blocks are summarised. */
export function buildPyramid(
  engine: Engine,
  bodies: Quads,
  sizes: DeviceBuffer<'f32'>,
): Record<(typeof LEVELS)[number], Quads> {
  const blocksOf = (below: Quads, level: number): Quads => {
    const of = level > 1 ? 'Blocks' : sizes.length > 0 ? 'Discs' : 'Bodies';
    const count = bodies.length >> (BLOCK_BITS * level);
    return engine.run(summariseBlocks(of), count, { bodies: below, sizes }).blocks;
  };
  const blocks16 = blocksOf(bodies, 1);
  const blocks256 = blocksOf(blocks16, 2);
  return { blocks16, blocks256, blocks4096: blocksOf(blocks256, 3) };
}

/** Climbs to larger blocks as the position becomes aligned to them, and comes down near the end. */
export function summaryOfRange(
  pyramid: PyramidHandles,
  from: Index,
  end: Index,
  sized: boolean,
): Summary {
  return summarise((add) => {
    const position = variable(from, 'position');
    const take = (level: number, isClimbing: boolean): void => {
      const [bits, size] = [BLOCK_BITS * level, 1 << (BLOCK_BITS * level)];
      const goesOn = (): Value<'bool'> => {
        const fits = position.add(size).le(end);
        return isClimbing ? fits.and(position.and(size * BLOCK - 1).ne(0)) : fits;
      };
      loopWhile(goesOn, () => {
        add(
          level === 0
            ? summaryOfBody(pyramid, position.get(), sized)
            : summaryOfBlock(pyramid[LEVELS[level - 1]], position.shr(bits)),
        );
        position.set(position.add(size));
      });
    };
    for (let level = 0; level < LEVELS.length; level++) take(level, true);
    for (let level = LEVELS.length; level >= 0; level--) take(level, false);
  });
}
