import {
  input,
  kernel,
  output,
  partitionPoint,
  select,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  type Value,
} from '@isobit/ir';
import { disposeBuffers, type DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';

export interface KeyedWords {
  readonly keys: DeviceBuffer<'u32'>;
  readonly values: DeviceBuffer<'u32'>;
}

/** Each invocation fills one texel of each output. */
const QUAD = 4;

const pairs = {
  keys: input(u32),
  values: input(u32),
  sortedKeys: output(u32, { slot: QUAD }),
  sortedValues: output(u32, { slot: QUAD }),
};

/** Neighbours only, so equal keys never change places. */
const EXCHANGES = [0, 2, 1, 0, 2, 1];

const sortQuads = variants((numbered: boolean) =>
  kernel(
    numbered ? 'sortNumberedQuads' : 'sortQuads',
    pairs,
    ({ keys, values, sortedKeys, sortedValues }, quad) => {
      const first = quad.mul(QUAD).named('first');
      const positions = u32x4(0, 1, 2, 3).add(first);
      // Padding sorts last, behind any real key that equals it.
      const key = select(positions.lt(keys.length), keys.vectorAt(first, 4), 0xffffffff).lanes();
      const value = (numbered ? positions : values.vectorAt(first, 4)).lanes();
      for (const left of EXCHANGES) {
        const swap = key[left + 1].lt(key[left]);
        for (const lanes of [key, value]) {
          const [a, b] = [lanes[left], lanes[left + 1]];
          [lanes[left], lanes[left + 1]] = [select(swap, b, a), select(swap, a, b)];
        }
      }
      sortedKeys.set(u32x4(...key));
      sortedValues.set(u32x4(...value));
    },
  ),
);

/** Finds where its quad of the merged run starts in both halves, then merges from there. */
const mergeRuns = variants(() =>
  kernel(
    'mergeRuns',
    { run: uniform(u32), ...pairs },
    ({ run, keys, values, sortedKeys, sortedValues }, quad) => {
      const first = quad.mul(QUAD).named('first');
      const start = first.and(run.shl(1).neg()).named('start');
      const middle = start.add(run).min(keys.length).named('split');
      const end = middle.add(run).min(keys.length).named('end');
      const partner = (inLeft: Value<'u32'>): Value<'u32'> => middle.add(first).sub(inLeft);
      const lowest = first.sub(first.sub(start).min(end.sub(middle)));
      const found = partitionPoint(lowest, first.min(middle), (k) =>
        keys.at(k).le(keys.at(partner(k).sub(1))),
      );

      const [a, b] = [variable(found, 'a'), variable(partner(found), 'b')];
      const [keyA, keyB] = [variable(keys.at(a), 'keyA'), variable(keys.at(b), 'keyB')];
      for (let position = 0; position < QUAD; position++) {
        const takeA = b
          .ge(end)
          .or(a.lt(middle).and(keyA.le(keyB)))
          .named('takeA');
        const taken = select(takeA, a, b).named('taken');
        sortedKeys.set(select(takeA, keyA, keyB), position);
        sortedValues.set(values.at(taken), position);
        if (position === QUAD - 1) break;
        const next = keys.at(taken.add(1)).named('next');
        a.set(a.add(u32(takeA)));
        b.set(b.add(u32(takeA.not())));
        keyA.set(select(takeA, next, keyA));
        keyB.set(select(takeA, keyB, next));
      }
    },
  ),
);

/**
 * A stable sort made of gathers alone, so it runs on every device. With no `values`, each key's
 * value is its first position.
 */
export function mergeSort(
  engine: Runner,
  keys: DeviceBuffer<'u32'>,
  values?: DeviceBuffer<'u32'>,
): KeyedWords {
  const { length } = keys;
  const quads = Math.ceil(length / QUAD);
  const fresh = (): KeyedWords => ({
    keys: engine.scratch(u32, length),
    values: engine.scratch(u32, length),
  });
  const into = (
    target: KeyedWords,
  ): { sortedKeys: DeviceBuffer<'u32'>; sortedValues: DeviceBuffer<'u32'> } => ({
    sortedKeys: target.keys,
    sortedValues: target.values,
  });

  let [sorted, spare] = [fresh(), fresh()];
  engine.run(sortQuads(!values), quads, { keys, values: values ?? keys, ...into(sorted) });
  for (let run = QUAD; run < length; run *= 2) {
    engine.run(mergeRuns(), quads, { run, ...sorted, ...into(spare) });
    [sorted, spare] = [spare, sorted];
  }
  disposeBuffers(spare);
  return sorted;
}
