import { disposeBuffers } from '@isobit/engine';
import { f32, InputError, input, kernel, output, u32 } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import {
  compact,
  gather,
  histogram,
  reduce,
  scan,
  scatter,
  segmentedReduce,
  sort,
} from '../src/index.ts';
import {
  backends,
  expectHolds,
  floats,
  onEachBackendIfDeep,
  openEngine,
  oracle,
  words,
} from './helpers.ts';

const LENGTH = 70001;
const [reals, keys, small] = [floats(LENGTH), words(LENGTH), words(LENGTH, 2, 100)];
const offsets = Uint32Array.of(0, 3, LENGTH);

/** Each primitive's call, and what it must give. */
const CALLS = {
  reduce: [(engine, on) => reduce(engine, on.reals), () => [oracle.sumOf(reals)]],
  scan: [(engine, on) => scan(engine, on.keys), () => oracle.runningSums(keys)],
  segmentedReduce: [
    (engine, on) => segmentedReduce(engine, on.reals, on.offsets),
    () => oracle.segmentsOf(reals, offsets).map(oracle.sumOf),
  ],
  sort: [(engine, on) => sort(engine, on.keys).keys, () => keys.toSorted()],
  compact: [
    (engine, on) => engine.scope(() => compact(engine, on.reals, on.small).values),
    () => oracle.kept(reals, small),
  ],
  gather: [(engine, on) => gather(engine, on.reals, on.small), () => oracle.picked(reals, small)],
  histogram: [
    (engine, on) => histogram(engine, on.small, { bins: 99 }),
    () => oracle.countsOf(small, 99),
  ],
  scatter: [
    (engine, on) => scatter(engine, engine.allocate(f32, 99), on.small, on.reals, { op: 'add' }),
    () => oracle.scattered('add', { target: new Float32Array(99), indices: small, values: reals }),
  ],
};

const MOST_PASSES = {
  tasks: { reduce: 2, scan: 3, sort: 15, compact: 6, histogram: 3, scatter: 9 },
  workgroups: { reduce: 3, scan: 6, sort: 36, compact: 8, histogram: 2, scatter: 7 },
  portable: { reduce: 5, scan: 9, sort: 28, compact: 11, histogram: 18, scatter: 23 },
};

const named = (fold, sorter, compactor, tally) => ({
  reduce: fold,
  scan: fold,
  sort: sorter,
  compact: compactor,
  'histogram, scatter': tally,
});
const WORKGROUPS = named('workgroups', 'workgroups', 'stores', 'workgroups');

/** The back end, the features masked, the bound on passes, and the strategies expected. */
const SETUPS = [
  ['cpu', [], 'tasks', named('tasks', 'tasks', 'tasks', 'tasks')],
  ['cpu', ['tasks'], 'workgroups', WORKGROUPS],
  ['cpu', ['workgroups'], 'portable', named('passes', 'merge', 'stores', 'atomics')],
  ['webgpu', [], 'workgroups', WORKGROUPS],
  ['webgl2', [], 'portable', named('passes', 'merge', 'search', 'collective')],
].filter(([backend]) => backends.includes(backend));

function uploaded(engine) {
  const entries = Object.entries({ reals, keys, small, offsets });
  return Object.fromEntries(entries.map(([name, host]) => [name, engine.buffer(host)]));
}

test.each(SETUPS)(
  'strategies, passes and memory on %s without %j',
  async (backend, without, family, strategies) => {
    const engine = await openEngine(backend, { without });
    try {
      const on = uploaded(engine);
      const { liveBytes } = await engine.profile();
      const most = { segmentedReduce: 3, gather: 1, ...MOST_PASSES[family] };
      const ran = {};
      for (const [name, [call, expected]] of Object.entries(CALLS)) {
        await engine.profile({ reset: true });
        const result = call(engine, on);
        const profile = await engine.profile();
        Object.assign(ran, profile.strategies);
        expect.soft(profile.passes, name).toBeLessThanOrEqual(most[name]);
        expect(profile.readBacks, name).toBe(0);
        await expectHolds(result, expected(), name);
        expect((await engine.profile()).liveBytes, name).toBe(liveBytes);
      }
      const hasSubgroups = engine.info.features.includes('subgroups');
      const folds = hasSubgroups ? { reduce: 'subgroups', scan: 'subgroups' } : {};
      expect(ran).toMatchObject({ ...strategies, ...folds });
    } finally {
      await engine.dispose();
    }
  },
);

onEachBackendIfDeep('long inputs', (setup) => {
  const length = 2 ** 24 + 5;

  test('the integer sum of 4M bytes is exact', async () => {
    const bytes = new Uint32Array(new Uint8Array(words(1 << 20).buffer));
    const values = setup.engine.buffer(bytes);
    await expectHolds(reduce(setup.engine, values), [bytes.reduce((a, b) => a + b)]);
    values.dispose();
  });

  test('counts and indices are exact past 2^24', async () => {
    const { engine } = setup;
    const ones = engine.allocate(u32, length, 1);
    ones.write(Uint32Array.of(3), length - 2);
    await expectHolds(reduce(engine, ones), [length + 2]);
    const bounds = engine.buffer(Uint32Array.of(0, 2, length));
    await expectHolds(segmentedReduce(engine, ones, bounds), [2, length]);
    const running = scan(engine, ones);
    const places = engine.buffer(Uint32Array.of(0, length - 4, length - 2, length - 1));
    await expectHolds(gather(engine, running, places), [1, length - 3, length + 1, length + 2]);
    disposeBuffers(ones, running);
  });
});

describe.runIf(backends.includes('cpu'))('on the CPU', () => {
  const withEngine = (work) => async () => {
    const engine = await openEngine('cpu');
    await Promise.resolve(engine)
      .then(work)
      .finally(() => engine.dispose());
  };

  test(
    'a sort and a compaction past 2^24',
    withEngine(async (engine) => {
      const length = 2 ** 24 + 5;
      const parity = kernel('parity', { odd: output(u32) }, (_, i) => ({ odd: i.and(1) }));
      const { odd } = engine.run(parity, length, {});
      const { values } = sort(engine, odd, { values: 'indices', bits: 1 });
      expect([...(await values.read(length - 2))]).toEqual([length - 4, length - 2]);
      const kept = compact(engine, 'indices', odd);
      await expectHolds(kept.count, [length >> 1]);
      expect([...(await kept.values.read((length >> 1) - 1, 2))]).toEqual([length - 2, 0]);
    }),
  );

  test(
    'a recorded program follows its input, with a count that stays on the device',
    withEngine(async (engine) => {
      const given = engine.allocate(f32, 5);
      const flag = kernel('isPositive', { x: input(f32), keep: output(u32) }, ({ x }, i) => ({
        keep: u32(x.at(i).gt(0)),
      }));
      const program = engine.record(() => {
        const x = sort(engine, given).keys;
        const { values, count } = compact(engine, x, engine.run(flag, 5, { x }).keep);
        return {
          count,
          sums: scan(engine, values),
          bins: histogram(engine, x, { bins: 2, range: [-8, 8] }),
        };
      });
      for (const [host, count, sums, bins] of [
        [[3, -1, 2, 0, 7], [3], [2, 5, 12, 12, 12], [1, 4]],
        [[-3, -1, 4, -9, 0], [1], [4, 4, 4, 4, 4], [2, 2]],
      ]) {
        given.write(Float32Array.from(host));
        const result = program.run();
        expect([...(await result.count.read())]).toEqual(count);
        expect([...(await result.sums.read())]).toEqual(sums);
        expect([...(await result.bins.read())]).toEqual(bins);
      }
    }),
  );

  test(
    'mistakes are named, and leak nothing',
    withEngine(async (engine) => {
      const [x, three, four] = [
        engine.allocate(f32, 4),
        engine.allocate(u32, 3),
        engine.allocate(u32, 4),
      ];
      const { liveBytes } = await engine.profile();
      const mistakes = [
        [() => reduce(engine, new Float32Array(3)), /reduce: values must be a device buffer/],
        [() => reduce(engine, x, 'max'), /options must be an object/],
        [() => reduce(engine, x, { op: 'mean' }), /unknown operator "mean"/],
        [
          () => reduce(engine, four, { op: { identity: -1, combine: (a) => a } }),
          /identity must be a u32/,
        ],
        [() => scan(engine, x, { op: 'argmin' }), /unknown operator "argmin"/],
        [() => scan(engine, x, { inclusive: false }), /unknown option "inclusive"/],
        [() => segmentedReduce(engine, x, x), /offsets must hold u32, not f32/],
        [() => segmentedReduce(engine, x, four.first(0)), /one more offset/],
        [() => sort(engine, x, four), /options must be an object/],
        [() => sort(engine, x, { bits: 8 }), /bits applies to keys of u32/],
        [() => sort(engine, four, { bits: 33 }), /from 0 to 32, not 33/],
        [() => sort(engine, x, { values: three }), /equally long, not 4 and 3/],
        [() => compact(engine, x, three), /equally long/],
        [() => gather(engine, four, x), /indices must hold u32/],
        [() => scatter(engine, x, four, four), /values must hold f32/],
        [() => scatter(engine, x, four, x, { op: 'mean' }), /expected store, add, min or max/],
        [() => histogram(engine, four, { bins: 1.5 }), /bins must be a whole number/],
      ];
      for (const [call, message] of mistakes) {
        expect(call).toThrow(InputError);
        expect(call).toThrow(message);
      }
      expect((await engine.profile()).liveBytes).toBe(liveBytes);
    }),
  );
});
