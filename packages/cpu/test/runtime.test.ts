import { spawnSync } from 'node:child_process';
import {
  DeviceLostError,
  InputError,
  LimitError,
  kernel,
  lower,
  output,
  range,
  u32,
  uniform,
  variable,
  atomic,
  inout,
  loopWhile,
  when,
  type Allocation,
  type Command,
  type Device,
  type Kernel,
} from '@isobit/ir';
import { expect, onTestFinished, test } from 'vitest';
import { platform } from '../src/platform/node.ts';
import type { Platform, Thread } from '../src/platform/platform.ts';
import { createDeviceOn } from '../src/runtime/device.ts';

const churn = kernel('churn', { rounds: uniform(u32), out: output(u32) }, ({ rounds }, index) => {
  const state = variable(index);
  range(0, rounds, () => state.set(state.mul(1664525).add(1013904223)));
  return { out: state };
});

function churned(state: number, rounds: number) {
  for (let round = 0; round < rounds; round++)
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state;
}

function dispatch(
  device: Device,
  source: Kernel,
  count: number,
  target: Allocation,
  ...uniforms: number[]
): Command {
  const buffers = [{ allocation: target, length: target.words }];
  return {
    kind: 'dispatch',
    kernel: lower(source, device.info.target),
    count,
    buffers,
    uniforms: Uint32Array.from(uniforms),
  };
}

async function watchedDevice(threads = 2, host = platform) {
  const workers: Thread[] = [];
  const spawn: Platform['spawn'] = (...handlers) =>
    workers[workers.push(platform.spawn(...handlers)) - 1];
  const device = await createDeviceOn({ ...host, spawn }, { threads });
  onTestFinished(() => device.dispose());
  return { device, workers };
}

test('a small job starts no worker', async () => {
  const { device, workers } = await watchedDevice();
  const out = device.allocate(1000);
  device.submit([dispatch(device, churn, 1000, out, 10)]);
  expect([...(await device.read(out, 999, 1))]).toEqual([churned(999, 10)]);
  expect(workers).toHaveLength(0);
});

const countDown = kernel('countDown', { state: inout(u32) }, ({ state }) => {
  const [left, word] = [variable(state.get()), variable(u32(1))];
  // Stored first, so that an attempt which is cut short leaves its mark.
  state.set(1);
  loopWhile(
    () => left.ne(0),
    () => {
      left.set(left.sub(1));
      word.set(word.mul(1664525).add(1013904223));
    },
  );
  state.set(word);
});

test('a loop of unknown length starts no worker if it ends soon', async () => {
  const { device, workers } = await watchedDevice(2, {
    ...platform,
    runAtMost: (_, work) => platform.runAtMost(60_000, work),
  });
  const state = device.allocate(1);
  device.write(state, 0, Uint32Array.of(9));
  device.submit([dispatch(device, countDown, 1, state)]);
  expect([...(await device.read(state, 0, 1)), workers.length]).toEqual([churned(1, 9), 0]);
});

test("work that outstays its time on the caller's thread is undone, and moves to workers", async () => {
  const { device, workers } = await watchedDevice(2, {
    ...platform,
    runAtMost: (_, work) => platform.runAtMost(5, work),
  });
  const state = device.allocate(2);
  device.write(state, 0, Uint32Array.of(3, 5e7));
  device.submit([dispatch(device, countDown, 2, state)]);
  expect(workers).toHaveLength(2);
  expect([...(await device.read(state, 0, 2))]).toEqual([churned(1, 3), churned(1, 5e7)]);
});

test.for([
  ['the invocation', (index) => [0, index.mul(1e9)]],
  ['a difference that wraps', (index) => [0, u32(1).sub(index)]],
  ['a counter that wraps', () => [0xfffffff0, 0xffffffff, 2]],
])("a loop whose length comes from %s does not hold the caller's thread", async ([, bounds]) => {
  const long = kernel('long', { out: output(u32) }, ({ out }, index) => {
    const state = variable(index);
    const [from, to, step = 1] = bounds(index);
    const spin = () => range(0, 1000, () => state.set(state.mul(1664525).add(1013904223)));
    when(index.gt(0), () => range(from, to, spin, { step }));
    out.set(state);
  });
  const { device, workers } = await watchedDevice();
  device.submit([dispatch(device, long, 4, device.allocate(4))]);
  expect(workers).toHaveLength(2);
});

test.for([true, false])(
  'buffers keep their contents when memory is compacted (shared: %s)',
  async (isShared) => {
    const { device } = await watchedDevice(2, { ...platform, canShareMemory: () => isShared });
    const [low, kept] = [device.allocate(0x21000000), device.allocate(3)];
    device.submit([dispatch(device, churn, 3, kept, 3e7)]);
    const before = device.read(kept, 0, 3);
    device.free(low);
    const large = device.allocate(0x22000000);
    device.write(large, 0x21000000, new Uint32Array(4096));
    device.submit([dispatch(device, churn, 1, kept, 1)]);
    const expected = [0, 1, 2].map((index) => churned(index, 3e7));
    expect([...(await before)]).toEqual(expected);
    expect([...(await device.read(kept, 0, 3))]).toEqual(expected.with(0, churned(0, 1)));
  },
);

test('a few long invocations run on workers, in order with writes and reads', async () => {
  const { device, workers } = await watchedDevice(3);
  const out = device.allocate(3);
  device.submit([dispatch(device, churn, 3, out, 2e7)]);
  const before = device.read(out, 0, 3);
  const data = Uint32Array.of(7);
  device.write(out, 1, data);
  data[0] = 8;
  device.submit([dispatch(device, churn, 1, out, 1)]);
  const after = device.read(out, 0, 3);
  expect(workers).toHaveLength(3);
  expect([...(await before)]).toEqual([0, 1, 2].map((index) => churned(index, 2e7)));
  expect([...(await after)]).toEqual([churned(0, 1), 7, churned(2, 2e7)]);
});

test('a write waits only for the work that uses it', async () => {
  const { device } = await watchedDevice(3);
  const slow = () => device.submit([dispatch(device, churn, 3, busy, 2e7)]);
  const busy = device.allocate(3);
  slow();
  const used = device.allocate(2);
  device.submit([dispatch(device, churn, 2, used, 1)]);
  device.write(used, 1, Uint32Array.of(7));
  const filled = device.allocate(1);
  device.submit([{ kind: 'fill', target: filled, offset: 0, words: 1, value: 5 }]);
  device.write(filled, 0, Uint32Array.of(6));
  const [freed, source] = [device.allocate(16), device.allocate(16)];
  device.write(source, 0, Uint32Array.of(3));
  device.submit([{ kind: 'copy', source, sourceOffset: 0, target: freed, offset: 0, words: 1 }]);
  device.write(source, 0, Uint32Array.of(4));
  const copied = device.read(freed, 0, 1);
  device.free(freed);
  const reused = device.allocate(16);
  device.write(reused, 0, Uint32Array.of(2));
  const rewritten = device.read(reused, 0, 1);
  const read = device.allocate(1);
  const before = device.read(read, 0, 1);
  device.write(read, 0, Uint32Array.of(9));
  expect([...(await device.read(used, 0, 2))]).toEqual([churned(0, 1), 7]);
  expect([...(await device.read(filled, 0, 1)), ...(await before)]).toEqual([6, 0]);
  expect([...(await copied), ...(await rewritten)]).toEqual([3, 2]);

  // The workers touch its pages meanwhile, and the read finds its own while they are busy.
  const data = new Uint32Array((1 << 21) + 5).map((_, k) => k + 1);
  const large = device.allocate(data.length);
  device.write(large, 0, data);
  slow();
  expect(
    Buffer.from((await device.read(large, 0, data.length)).buffer).equals(Buffer.from(data.buffer)),
  ).toBe(true);
});

test('threads that contend lose no atomic update', async () => {
  const tally = kernel('tally', { cells: atomic(u32) }, ({ cells }, index) => {
    cells.update('add', 0, 3);
    cells.update('max', 1, index);
    cells.update('min', 2, index.not());
  });
  const { device, workers } = await watchedDevice(3);
  const [cells, count] = [device.allocate(3), 6e6];
  device.write(cells, 0, Uint32Array.of(0, 0, 0xffffffff));
  device.submit([dispatch(device, tally, count, cells)]);
  expect([...(await device.read(cells, 0, 3))]).toEqual([3 * count, count - 1, ~(count - 1) >>> 0]);
  expect(workers).toHaveLength(3);
});

test("where no worker may start, the caller's thread does the work and the device says why", async () => {
  const { device, workers } = await watchedDevice(3, {
    ...platform,
    findObstacle: async () => 'not allowed',
    mostBytes: () => 1 << 28,
  });
  expect(device.info).toMatchObject({ threads: 1, onCallingThread: 'not allowed' });
  const out = device.allocate(3);
  device.submit([dispatch(device, churn, 3, out, 2e7)]);
  device.allocate(1 << 25);
  expect(() => device.allocate(1 << 25)).toThrow(LimitError);
  expect([...(await device.read(out, 0, 3))]).toEqual([0, 1, 2].map((at) => churned(at, 2e7)));
  expect(workers).toHaveLength(0);
});

test('the workers that start do the part of those that cannot', async () => {
  let spawned = 0;
  const spawn: Platform['spawn'] = (listener, ownsMemory) => {
    if (++spawned === 3) throw new Error('too many threads');
    if (spawned > 1) return platform.spawn(listener, ownsMemory);
    setTimeout(() => listener.onDeath('it found no room'));
    return { send() {}, hold() {}, end: async () => {} };
  };
  const device = await createDeviceOn({ ...platform, spawn }, { threads: 4 });
  onTestFinished(() => device.dispose());
  const out = device.allocate(4);
  device.submit([dispatch(device, churn, 4, out, 2e7)]);
  expect([...(await device.read(out, 0, 4))]).toEqual([0, 1, 2, 3].map((at) => churned(at, 2e7)));
  expect(spawned).toBe(3);
});

test('a dead worker rejects what is pending and what follows', async () => {
  const { device, workers } = await watchedDevice(1);
  const out = device.allocate(64);
  device.submit([dispatch(device, churn, 64, out, 4e9)]);
  const pending = expect(device.read(out, 0, 1)).rejects.toThrow(DeviceLostError);
  await workers[0].end();
  await pending;
  await expect(device.finish()).rejects.toThrow(DeviceLostError);
});

test('dispose stops work and rejects its waits', async () => {
  const { device } = await watchedDevice();
  device.submit([dispatch(device, churn, 64, device.allocate(64), 4e9)]);
  const pending = expect(device.finish()).rejects.toThrow(/disposed/);
  await device.dispose();
  await pending;
});

test('pending work keeps a process alive, and idle workers do not', () => {
  const script = `
    import { createCpuDevice } from '@isobit/cpu';
    const device = await createCpuDevice({ threads: 2 });
    const kernel = ${JSON.stringify(lower(churn, { ieee: true, lacks: [] }))};
    const allocation = device.allocate(2);
    const buffers = [{ allocation, length: 2 }];
    device.submit([{ kind: 'dispatch', kernel, count: 2, buffers, uniforms: Uint32Array.of(3e7) }]);
    device.read(allocation, 1, 1).then(([word]) => console.log(String(word)));`;
  const flags = ['--import', 'tsx', '--input-type', 'module', '--eval', script];
  const { stdout, status } = spawnSync(process.execPath, flags, {
    encoding: 'utf8',
    timeout: 120_000,
  });
  expect([stdout.trim(), status]).toEqual([String(churned(1, 3e7)), 0]);
});

test('memory past 2 GiB works on either side, and past 4 GiB is refused', async () => {
  const { device } = await watchedDevice();
  device.allocate(0x38000000);
  const [source, target] = [device.allocate(1001), device.allocate(1001)];
  for (const rounds of [1, 100_000]) {
    device.submit([
      dispatch(device, churn, 1001, source, rounds),
      { kind: 'copy', source, sourceOffset: 0, target, offset: 0, words: 1001 },
      { kind: 'fill', target, offset: 990, words: 9, value: 0x12345678 },
    ]);
    expect([...(await device.read(target, 998, 3))]).toEqual([
      0x12345678,
      churned(999, rounds),
      churned(1000, rounds),
    ]);
  }
  expect(() => device.allocate(0x08000000)).toThrow(LimitError);
});

test('a thread count must be a positive whole number', async () => {
  for (const threads of [0, 1.5, NaN])
    await expect(createDeviceOn(platform, { threads })).rejects.toThrow(InputError);
});
