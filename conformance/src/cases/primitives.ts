import type { DeviceBuffer } from '@isobit/engine';
import {
  compact,
  dot,
  gather,
  histogram,
  matmul,
  reduce,
  scan,
  scatter,
  segmentedReduce,
  sort,
  transpose,
} from '@isobit/primitives';
import golden from '../../golden/primitives.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { defineCase, type Area, type Case, type Outputs } from '../suite/case.ts';
import * as oracle from './primitives-oracles.ts';

/** More than one tile of every strategy, and a whole number of none. */
const LENGTH = 9003;

function floats(seed: number, length: number, lowest = -6, highest = 6): Float32Array {
  const dice = new Dice(seed);
  return new Float32Array(
    Uint32Array.from({ length }, () => dice.floatBits(lowest, highest)).buffer,
  );
}

function below(seed: number, length: number, bound: number): Uint32Array {
  return new Dice(seed).words(length).map((word) => word % bound);
}

async function readAll(buffers: Record<string, DeviceBuffer>): Promise<Outputs> {
  const reads = Object.entries(buffers).map(async ([name, buffer]) => [name, await buffer.read()]);
  return Object.fromEntries(await Promise.all(reads));
}

function sums(): Case {
  const [reals, words] = [floats(1, LENGTH), new Dice(2).words(LENGTH)];
  return defineCase({
    name: 'sums and scans take one order',
    run: (engine) =>
      readAll({
        sum: reduce(engine, engine.buffer(reals)),
        running: scan(engine, engine.buffer(reals)),
        wordsBefore: scan(engine, engine.buffer(words), { exclusive: true }),
      }),
    expected: () => ({
      sum: Float32Array.of(oracle.sumOf(reals)),
      running: oracle.runningSums(reals),
      wordsBefore: oracle.runningSums(words, true),
    }),
  });
}

function scanPastFloatPrecision(): Case {
  return defineCase({
    name: 'a scan of [16777216, 1, 1]',
    run: (engine) =>
      readAll({
        floats: scan(engine, engine.buffer(Float32Array.of(16777216, 1, 1))),
        words: scan(engine, engine.buffer(Uint32Array.of(16777216, 1, 1))),
      }),
    expected: () => ({
      floats: Float32Array.of(16777216, 16777216, 16777216),
      words: Uint32Array.of(16777216, 16777217, 16777218),
    }),
  });
}

function extremes(): Case {
  const values = floats(3, LENGTH).map((x) => -Math.abs(x));
  values.set([-0, 1e-45, 0, 1e-45, -Infinity], 8190);
  return defineCase({
    name: 'extremes see subnormals and infinities',
    run: (engine) =>
      readAll({
        least: reduce(engine, engine.buffer(values), { op: 'min' }),
        greatestAt: reduce(engine, engine.buffer(values), { op: 'argmax' }),
      }),
    expected: () => ({ least: Float32Array.of(-Infinity), greatestAt: Uint32Array.of(8191) }),
  });
}

function segments(): Case {
  const values = floats(4, LENGTH);
  const offsets = Uint32Array.of(2, 2, 9, 17, 273, 273, 800, 8999, 9003);
  return defineCase({
    name: 'segments sum as they would alone',
    run: (engine) =>
      readAll({ sums: segmentedReduce(engine, engine.buffer(values), engine.buffer(offsets)) }),
    expected: () => ({ sums: Float32Array.from(oracle.segmentsOf(values, offsets), oracle.sumOf) }),
  });
}

function sorting(): Case {
  const pool = Float32Array.of(0, -0, 1e-45, Infinity, -Infinity, ...floats(5, 200, -126, 127));
  const keys = oracle.picked(pool, below(6, 2500, pool.length));
  const order = oracle.stableOrder(keys);
  return defineCase({
    name: 'a sort is stable',
    run: (engine) => readAll(sort(engine, engine.buffer(keys), { values: 'indices' })),
    expected: () => ({ keys: oracle.picked(keys, order), values: order }),
  });
}

function moving(): Case {
  const [values, keep, indices] = [floats(7, LENGTH), below(8, LENGTH, 3), below(9, 500, 10000)];
  return defineCase({
    name: 'compact, gather and histogram',
    run: (engine) =>
      readAll({
        ...compact(engine, engine.buffer(values), engine.buffer(keep)),
        gathered: gather(engine, engine.buffer(values), engine.buffer(indices)),
        counts: histogram(engine, engine.buffer(values), { bins: 30, range: [-1, 2] }),
      }),
    expected: () => ({
      values: oracle.kept(values, keep),
      count: Uint32Array.of(keep.filter(Boolean).length),
      gathered: oracle.picked(values, indices),
      counts: oracle.countsOf(values, 30, [-1, 2]),
    }),
  });
}

function scattering(op: 'add' | 'min'): Case {
  const given = {
    target: floats(10, 200),
    indices: below(11, 2000, 210),
    values: floats(12, 2000, -30, 30),
  };
  return defineCase({
    name: `scatter ${op} of floats`,
    run(engine) {
      const [target, values] = [engine.buffer(given.target), engine.buffer(given.values)];
      return readAll({
        target: scatter(engine, target, engine.buffer(given.indices), values, { op }),
      });
    },
    expected: () => ({ target: oracle.scattered(op, given) }),
  });
}

function matrices(): Case {
  const shape = { rows: 35, inner: 270, columns: 37 };
  const [a, b] = [floats(13, shape.rows * shape.inner), floats(14, shape.inner * shape.columns)];
  return defineCase({
    name: 'dot, transpose and matmul',
    run(engine) {
      const [left, right] = [engine.buffer(a), engine.buffer(b)];
      return readAll({
        dot: dot(engine, left, right.first(a.length)),
        transposed: transpose(engine, left.first(35 * 37), { rows: 35, columns: 37 }),
        product: matmul(engine, left, right, shape),
      });
    },
    expected: () => ({
      dot: Float32Array.of(oracle.sumOf(a.map((x, k) => x * b[k]))),
      transposed: oracle.picked(a, oracle.transposedOrder(35, 37)),
      product: oracle.productOf(a, b, shape),
    }),
  });
}

export const primitives: Area = {
  name: 'primitives',
  golden,
  cases: () => [
    sums(),
    scanPastFloatPrecision(),
    extremes(),
    segments(),
    sorting(),
    moving(),
    scattering('add'),
    scattering('min'),
    matrices(),
  ],
};
