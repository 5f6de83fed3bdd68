import { checkRandomPrograms, deviceRunner, runInterpreted } from '@isobit/conformance/random';
import {
  barrier,
  dot,
  f32,
  f32x4,
  i32,
  i32x2,
  input,
  kernel,
  localArray,
  localIndex,
  lower,
  range,
  statementsIn,
  storage,
  tuneShaders,
  u32,
  uniform,
  workgroupArray,
} from '@isobit/ir';
import { afterAll, expect, test } from 'vitest';
import { optimise } from '../src/optimise/optimise.ts';
import { platform } from '../src/platform/node.ts';
import { createDeviceOn } from '../src/runtime/device.ts';

tuneShaders();
const devices = await Promise.all(
  (['full', 'vector'] as const).map((effort) => createDeviceOn(platform, { threads: 1 }, effort)),
);
afterAll(() => Promise.all(devices.map((device) => device.dispose())));

const asShader = (source) => ({ ...source, grid: { axes: 1, workgroup: [1, 1, 1] } });
const tuned = (source) => optimise(lower(asShader(source), { ieee: true, lacks: [] }), 'vector');
const loopsOf = (task) => statementsIn(task.body).filter(({ kind }) => kind === 'for');

const RUNS = process.env.ISOBIT_DEEP ? 3000 : 15;

test.for([0, 1])('random programs agree with the interpreter, on device %i', (position) => {
  const run = deviceRunner(devices[position]);
  return checkRandomPrograms((program) => run({ ...program, kernel: asShader(program.kernel) }), {
    scheduled: true,
    runs: RUNS,
    seed: 51 + position,
  });
});

/** Ordinary floats, among infinities and NaNs that have payloads. */
const floats = (length) =>
  Uint32Array.from({ length }, (_, k) =>
    k % 23 > 2 ? 0x3f000000 + 0x12345 * k : [0xffc00123, 0x7f800000, 0xff800000][k % 23],
  );

async function expectAsInterpreted(source, buffers, uniforms = []) {
  const program = { kernel: source, count: 48, buffers, uniforms: Uint32Array.from(uniforms) };
  for (const device of devices)
    expect(await deviceRunner(device)({ ...program, kernel: asShader(source) })).toEqual(
      runInterpreted(program),
    );
}

const sums = (copies: boolean) =>
  kernel(
    'sums',
    { x: input(f32x4), out: storage(f32x4) },
    ({ x, out }, index) => {
      const [tile, held] = [workgroupArray(f32x4, 24), localArray(f32x4, 2)];
      if (copies) held.put(1, x.at(index));
      range(0, 2, (round) => {
        tile.put(localIndex(), x.at(index.add(round)));
        barrier();
        const [row, column] = [localIndex().shr(2), localIndex().and(3)];
        range(0, index.and(3), (k) =>
          range(0, 2, (j) => held.put(j, held.at(j).add(tile.at(row.add(k)).sub(tile.at(column))))),
        );
        barrier();
      });
      range(0, 2, (j) => out.put(index.mul(2).add(j), held.at(j)));
    },
    { workgroupSize: 24 },
  );

test.for([false, true])('sums in an array give the one NaN, and copies keep theirs: %s', (copies) =>
  expectAsInterpreted(sums(copies), [floats(200), new Uint32Array(384)]),
);

test('sums in an array stay in variables, with no test for NaN in their loop', () => {
  const task = tuned(sums(false));
  const loops = statementsIn(task.body).filter(({ kind }) => kind === 'loop');
  const inside = statementsIn(loops).flatMap(({ expression }) => expression ?? []);
  expect(inside.filter(({ op, args }) => op === 'add' && args[0].type === 'f32x4')).not.toEqual([]);
  expect(inside.filter(({ op }) => op === 'ne')).toEqual([]);
  const memories = inside.flatMap(({ memory }) => memory ?? []);
  expect(new Set(memories).size).toBe(1);
  const rounds = loopsOf(task).flatMap(({ schedule, to }) =>
    schedule === 'vector' ? to.bits : [],
  );
  expect(rounds, 'a loop over one row').toContain(4);
});

const copyByCoordinates = kernel(
  'copyByCoordinates',
  { width: uniform(i32), x: input(f32), out: storage(f32) },
  ({ width, x, out }, index) => {
    const flat = index.to('i32').mul(3).sub(20);
    const row = flat.div(width);
    const place = dot(i32x2(row, flat.sub(row.mul(width))), i32x2(width, 1));
    out.put(index, x.at(place.div(4).add(5).to('u32')));
  },
);

test('an index that is cut into coordinates and put together needs no division', async () => {
  for (const width of [7, 0, -3])
    await expectAsInterpreted(copyByCoordinates, [floats(40), new Uint32Array(48)], [width]);
  const ops = statementsIn(tuned(copyByCoordinates).body).map(({ expression }) => expression?.op);
  expect(ops).not.toContain('div');
});

test.for([1, 2])('in sequence, the last invocation wins with %i stores in each', async (stores) => {
  const scatter = kernel('scatter', { x: input(u32), out: storage(u32) }, ({ x, out }, index) => {
    for (let k = 0; k < stores; k++) out.put(x.at(index).add(k), index.mul(2).add(k));
  });
  const inSequence = { ...scatter, sequence: 'whole' };
  const places = Uint32Array.from({ length: 48 }, (_, k) => (k >> 1) + (k % 3));
  await expectAsInterpreted(inSequence, [places, new Uint32Array(30)]);
  expect(loopsOf(tuned(inSequence)).some(({ schedule }) => schedule === 'vector')).toBe(stores < 2);
});

const passThroughArrays = kernel(
  'passThroughArrays',
  { x: input(f32), out: storage(u32) },
  ({ x, out }, index) => {
    const [sums, moved, mixed] = [0, 1, 2].map(() => workgroupArray(f32, 2));
    range(0, 4, (k) => sums.put(k.and(1), sums.at(k.and(1)).add(x.at(index.add(k)))));
    moved.put(0, sums.at(1));
    mixed.put(0, sums.at(0));
    mixed.put(1, x.at(index));
    [moved.at(0), mixed.at(0), mixed.at(1)].forEach((value, k) =>
      out.put(index.mul(3).add(k), value.bitcast(u32)),
    );
  },
  { workgroupSize: 1 },
);

test('a sum is the one NaN once it leaves the arrays that hold only results', async () => {
  await expectAsInterpreted(passThroughArrays, [floats(60), new Uint32Array(144)]);
  const { body } = lower(passThroughArrays, { ieee: true, lacks: [] });
  const inLoop = statementsIn(body.filter(({ kind }) => kind === 'for'));
  expect(inLoop.map(({ expression }) => expression?.op)).toContain('add');
  expect(inLoop.map(({ expression }) => expression?.op)).not.toContain('ne');
});
