import {
  collective,
  f32,
  f32x2,
  input,
  kernel,
  range,
  u32,
  variants,
  type NumericType,
} from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { Dice } from '../../../conformance/src/dice.ts';
import { backends, openEngine } from '../../../test/engines.ts';

const emitting = variants((op: string, type: NumericType) =>
  kernel(
    'emitting',
    { indices: input(u32), values: input(type), target: collective(type, op as never) },
    ({ indices, values, target }, i) =>
      range(0, 2, (k) => target.emit(indices.at(i.mul(2).add(k)), values.at(i.mul(2).add(k)))),
  ),
);

/** Each list is an element's old value, and then what is emitted to it. */
const SUMS = [
  [[0, 1e9, 1, -1e9], 1],
  [[2 ** 24, 1, 1], 2 ** 24 + 2],
  [[1, 2 ** -24, 2 ** -50], 1 + 2 ** -23],
  [[1, 2 ** -24], 1],
  [[0, 2 ** -149, 2 ** -149, 2 ** -148], 2 ** -147],
  [[3e38, 3e38, -3e38], 3e38],
  [[3e38, 3e38], Infinity],
  [[1, -Infinity], -Infinity],
  [[Infinity, -Infinity], NaN],
  [[NaN, 1], NaN],
  [[-0], -0],
  [[-0, -0], 0],
  [[0, -0], 0],
  [[-0, 0, -5, 2], -3],
] as const;

const SETUPS = [
  ...backends.map((backend) => [backend, []]),
  ['cpu', ['atomics']],
  ['reference', []],
];

describe.each(SETUPS)('floats emitted on %s without %j', (backend, without) => {
  async function combined(engine, op, lists, type: typeof f32 | typeof f32x2 = f32) {
    const records = lists.flatMap(([, ...emitted], index) =>
      emitted.map((value) => [index, value]),
    );
    records.push([lists.length, lists[0][0]], [0x80000000, lists[0][0]]);
    if (records.length % 2) records.push(records.at(-1));
    const order = new Dice(1).words(records.length);
    const mixed = records.map((record, k) => [order[k], ...record]).toSorted((a, b) => a[0] - b[0]);
    const { target } = engine.run(emitting(op, type.type), mixed.length / 2, {
      indices: engine.buffer(Uint32Array.from(mixed, (record) => record[1])),
      values: engine.buffer(Float32Array.from(mixed.flatMap((record) => record[2])), type),
      target: engine.buffer(Float32Array.from(lists.flatMap(([old]) => old)), type),
    });
    return target.read();
  }

  test('add rounds the sum once, and min and max are those of Math', async () => {
    const engine = await openEngine(backend, { without });
    const lists = SUMS.map(([list]) => list);
    expect(await combined(engine, 'add', lists)).toEqual(Float32Array.from(SUMS, ([, sum]) => sum));
    for (const op of ['min', 'max'])
      expect(await combined(engine, op, lists)).toEqual(
        Float32Array.from(lists, (list) => Math[op](...list)),
      );

    // Within these exponents a double holds each sum exactly.
    const dice = new Dice(2);
    const pair = () => [
      ...new Float32Array(Uint32Array.of(dice.floatBits(-8, 8), dice.floatBits(90, 100)).buffer),
    ];
    const pairs = [0, 1, 5, 17, 700].map((length) => Array.from({ length: length + 1 }, pair));
    const exact = pairs.flatMap((list) =>
      [0, 1].map((lane) => list.reduce((sum, each) => sum + each[lane], 0)),
    );
    expect(await combined(engine, 'add', pairs, f32x2)).toEqual(Float32Array.from(exact));
    await engine.dispose();
  });
});

test('floats take no bitwise operation', () => {
  expect(() => emitting('xor', 'f32')).toThrow(/cannot xor f32/);
});
