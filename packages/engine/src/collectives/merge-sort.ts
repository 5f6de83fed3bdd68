/**
 * A merge sort made of gathers alone, which moves keys in blocks of four or more.
 *
 * Take the blocks of two sorted runs in the order of their first keys. Once `p + 1` are taken, the
 * merged run's first `p` blocks are among them, and what is left over is the upper half of the last
 * block from each side. The lower half of that and the next block to be taken is then block `p`.
 */
import {
  i32x4,
  input,
  InputError,
  kernel,
  output,
  select,
  u32,
  u32x4,
  variants,
  type Readable,
  type Value,
} from '@isobit/ir';
import { disposeBuffers, type DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';
import {
  findRoutes,
  MOST_ROUTE_LEVELS,
  routeParameters,
  RunPair,
  runParameters,
  turnOnRoute,
} from './merge-routes.ts';
import { lowerHalf, sorted, upperHalf, type Item } from './sorting-networks.ts';

export interface KeyedWords {
  readonly keys: DeviceBuffer<'u32'>;
  readonly values: DeviceBuffer<'u32'>;
}

type Word = Value<'u32'>;

const LAST = 0xffffffff;
/** A shorter sort is bound by its passes and its compiling, so it has blocks of four and no routes. */
const LEAST_LONG = 32768;
/** As many as a phone can write in one pass. */
const LONG_PLANES = 4;

/**
 * Each four of a block lie in a buffer of their own, a plane, which lets one invocation write them
 * all. These are the planes' names, by quad and then by the word of an item.
 */
function planesOf(numbered: boolean, isLong: boolean): string[][] {
  const words = numbered ? ['keys', 'positions'] : ['keys'];
  const quads = isLong ? LONG_PLANES / words.length : 1;
  return Array.from({ length: quads }, (_, quad) => words.map((word) => word + (quad || '')));
}

const byPlane = <T>(
  planes: string[][],
  ending: string,
  make: (name: string, quad: number, word: number) => T,
): Record<string, T> =>
  Object.fromEntries(
    planes.flatMap((names, quad) =>
      names.map((name, word) => [name + ending, make(name, quad, word)]),
    ),
  );

/** Items are signed, which is the only way that SSE compares. */
const SIGN = 0x80000000;

function itemsOf(quads: readonly Value<'u32x4'>[]): Item[] {
  const signed = quads.map((quad) => quad.xor(SIGN).bitcast('i32'));
  return [0, 1, 2, 3].map((lane) => signed.map((quad) => quad.lane(lane)));
}

const resultsOf = (planes: string[][], items: readonly Item[]): never =>
  byPlane(planes, 'Out', (_, quad, word) =>
    i32x4(...items.slice(4 * quad, 4 * quad + 4).map((item) => item[word]))
      .bitcast('u32')
      .xor(SIGN),
  ) as never;

const nameOf = (stem: string, numbered: boolean, isLong: boolean): string =>
  `${stem}${numbered ? 'Numbered' : ''}${isLong ? 'Blocks' : 'Quads'}`;

const sortBlocks = variants((numbered: boolean, isLong: boolean) => {
  const planes = planesOf(numbered, isLong);
  return kernel(
    nameOf('sort', numbered, isLong),
    { keys: input(u32), ...byPlane(planes, 'Out', () => output(u32x4)) },
    ({ keys }, block) => {
      const items = planes.flatMap((_, quad) => {
        const first = block
          .mul(4 * planes.length)
          .add(4 * quad)
          .named('first');
        const positions = u32x4(0, 1, 2, 3).add(first);
        // Padding sorts last, behind any real key that equals it.
        const padded = select(positions.lt(keys.length), keys.vectorAt(first, 4), LAST);
        return itemsOf(numbered ? [padded, positions] : [padded]);
      });
      return resultsOf(planes, sorted(items));
    },
  );
});

const mergeRuns = variants((numbered: boolean, isLong: boolean) => {
  const planes = planesOf(numbered, isLong);
  return kernel(
    nameOf('merge', numbered, isLong),
    {
      run: runParameters.run,
      ...routeParameters,
      keys: input(u32x4),
      ...byPlane(planes, '', () => input(u32x4)),
      ...byPlane(planes, 'Out', () => output(u32x4)),
    },
    (given, block) => {
      const plane = (name: string): Readable<'u32x4'> => given[name as 'keys'];
      const load = (place: Word, exists: Value<'bool'>, otherwise: number): Item[] => {
        // A load that is out of range gives zeros.
        const [at, fill] = [
          select(exists, place, LAST),
          otherwise && select(exists, u32(0), otherwise),
        ];
        return planes.flatMap((names) => itemsOf(names.map((name) => plane(name).at(at).or(fill))));
      };
      const pair = new RunPair({ run: given.run, heads: given.keys }, block);
      const [left, right, isLeft] = isLong ? turnOnRoute(given, block) : pair.turnAfter(block);
      const leftOver = upperHalf(
        load(left.sub(1), left.gt(pair.start), 0),
        load(right.sub(1), right.gt(pair.middle), 0),
      );
      const next = load(select(isLeft, left, right), block.add(1).lt(pair.end), LAST);
      return resultsOf(planes, lowerHalf(leftOver, next));
    },
  );
});

const interleave = variants((count: number) => {
  const names = Array.from({ length: count }, (_, k) => `plane${k}` as 'plane0');
  const planes = Object.fromEntries(names.map((name) => [name, input(u32x4)]));
  return kernel(
    `interleave${count}Planes`,
    { plane0: input(u32x4), ...planes, quads: output(u32x4) },
    (given, quad) => ({
      quads: names
        .map((name) => given[name].at(quad.div(count)))
        .reduce((found, each, k) => select(quad.rem(count).eq(k), each, found)),
    }),
  );
});

/** Gives the keys, and then their first positions if they are `numbered`. */
function sortColumns(
  engine: Runner,
  keys: DeviceBuffer<'u32'>,
  numbered: boolean,
  tile: number,
): DeviceBuffer<'u32'>[] {
  const { length } = keys;
  const isLong = length >= LEAST_LONG;
  const planes = planesOf(numbered, isLong);
  const blockKeys = 4 * planes.length;
  const blocks = Math.ceil(length / blockKeys);
  const fresh = (): Record<string, DeviceBuffer<'u32x4'>> =>
    byPlane(planes, '', () => engine.scratch(u32x4, blocks));
  let [held, spare] = [fresh(), fresh()];
  const into = (target: typeof held): object => byPlane(planes, 'Out', (name) => target[name]);
  const routes = engine.scratch(u32x4, isLong ? Math.ceil(blocks / 2) : 0);

  engine.run(sortBlocks(numbered, isLong), blocks, { keys, ...into(held) });
  for (let run = 1; run < Math.min(blocks, tile / blockKeys); run *= 2) {
    const shared = { run, routes, levels: Math.min(32 - Math.clz32(run), MOST_ROUTE_LEVELS) };
    if (isLong)
      engine.run(findRoutes(), Math.ceil(blocks / (1 << shared.levels)), {
        ...shared,
        heads: held.keys,
      });
    engine.run(mergeRuns(numbered, isLong), blocks, {
      ...shared,
      ...held,
      ...into(spare),
    } as never);
    [held, spare] = [spare, held];
  }
  disposeBuffers(spare, routes);
  return planes[0].map((name, word) => {
    if (!isLong) return held[name].as(u32).first(length);
    const column = Object.fromEntries(planes.map((names, k) => [`plane${k}`, held[names[word]]]));
    const { quads } = engine.run(interleave(planes.length), Math.ceil(length / 4), column as never);
    disposeBuffers(column);
    return quads.as(u32).first(length);
  });
}

const followKeys = variants(() =>
  kernel(
    'followKeys',
    { positions: input(u32), values: input(u32), moved: output(u32) },
    ({ positions, values }, place) => ({ moved: values.at(positions.at(place)) }),
  ),
);

/** A stable sort that runs on every device. With no `values`, each key's value is its first position. */
export function mergeSort(
  engine: Runner,
  keys: DeviceBuffer<'u32'>,
  values?: DeviceBuffer<'u32'>,
): KeyedWords {
  const [sortedKeys, positions] = sortColumns(engine, keys, true, Infinity);
  if (!values) return { keys: sortedKeys, values: positions };
  const { moved } = engine.run(followKeys(), keys.length, { positions, values });
  positions.dispose();
  return { keys: sortedKeys, values: moved };
}

/** The same for keys alone, at half the cost. Each `tile`, a power of two from 16 up, is sorted apart. */
export function mergeSortKeys(
  engine: Runner,
  keys: DeviceBuffer<'u32'>,
  tile = Infinity,
): DeviceBuffer<'u32'> {
  if (tile !== Infinity && (tile < 16 || tile !== 1 << (31 - Math.clz32(tile))))
    throw new InputError(`mergeSortKeys: the tile must be a power of two from 16 up, not ${tile}`);
  return sortColumns(engine, keys, false, tile)[0];
}
