import { DeviceError, DeviceLostError, inout, input, kernel, LimitError, u32 } from '@isobit/ir';
import { exit, lower, output, range, uniform, when, workgroupArray } from '@isobit/ir';
import { expect, test, vi } from 'vitest';
import { toWgsl } from '../src/index.ts';
import { dispatchOf, openBorrowed, openDevice, run, wordsOf } from './rig.ts';

const step = kernel('step', { by: uniform(u32), x: inout(u32) }, ({ by, x }) => ({
  x: x.get().mul(3).add(by),
}));
const copy = kernel('copy', { x: input(u32), out: output(u32) }, ({ x }, i) => ({ out: x.at(i) }));

test('a replay is one pass and one submission, and creates nothing', async () => {
  const { gpu, device } = await openBorrowed();
  const first = dispatchOf(device, step, 1, [[0]], [1]);
  const counts = device.allocate(1);
  const commands = [
    { kind: 'fill', target: counts, offset: 0, words: 1, value: 1 },
    first,
    { ...first, count: { allocation: counts, index: 0, max: 5 }, uniforms: Uint32Array.of(2) },
  ];
  const { allocation } = first.buffers[0];
  device.submit(commands);
  await device.read(allocation, 0, 1);

  const creators = ['createBuffer', 'createBindGroup', 'createComputePipeline'];
  const spies = creators.map((name) => vi.spyOn(gpu, name));
  const passes = vi.spyOn(Object.getPrototypeOf(gpu.createCommandEncoder()), 'beginComputePass');
  const submits = vi.spyOn(Object.getPrototypeOf(gpu.queue), 'submit');
  device.submit(commands);
  expect([passes.mock.calls.length, submits.mock.calls.length]).toEqual([1, 1]);
  expect([...(await device.read(allocation, 0, 1))]).toEqual([50]);
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  vi.restoreAllMocks();
});

test('more than 65,535 workgroups run, with the count on either side', async () => {
  const device = await openDevice({ workgroupSize: 1 });
  const count = 70_001;
  const command = dispatchOf(device, step, count, [new Uint32Array(count + 9)], [1]);
  const counts = device.allocate(1);
  device.write(counts, 0, Uint32Array.of(count + 2));
  device.submit([
    command,
    { ...command, count: { allocation: counts, index: 0, max: 0xffffffff } },
  ]);
  const words = await device.read(command.buffers[0].allocation, 0, count + 9);
  expect(words.subarray(0, count).every((word) => word === 4)).toBe(true);
  expect([...words.subarray(count)]).toEqual([1, 1, 0, 0, 0, 0, 0, 0, 0]);
});

test('fills touch exactly their words, across pages', async () => {
  const device = await openDevice({ limits: { bindingBytes: 32 } });
  const target = device.allocate(21);
  const expected = wordsOf(21, (k) => k);
  device.write(target, 0, expected);
  for (let offset = 0; offset < 9; offset++) {
    for (const words of [0, 1, 2, 5, 13]) {
      const value = words === 2 ? 0 : 100 * offset + words;
      device.submit([{ kind: 'fill', target, offset, words, value }]);
      expect(await device.read(target, 0, 21)).toEqual(
        expected.fill(value, offset, offset + words),
      );
    }
  }
});

test('a write takes a view of shared memory', async () => {
  const device = await openDevice();
  const shared = new Uint32Array(new SharedArrayBuffer(32)).fill(7, 3);
  const target = device.allocate(3);
  device.write(target, 0, shared.subarray(2, 5));
  expect([...(await device.read(target, 0, 3))]).toEqual([0, 7, 7]);
});

test('every command of a long submission is timed', async () => {
  const device = await openDevice();
  const small = dispatchOf(device, step, 1, [[0]], [1]);
  const large = dispatchOf(device, step, 4_000_000, [new Uint32Array(4_000_000)], [1]);
  const clear = {
    kind: 'fill',
    target: small.buffers[0].allocation,
    offset: 0,
    words: 1,
    value: 0,
  };
  let times;
  device.submit([clear, ...Array(2100).fill(small), large], (given) => (times = given));
  await device.finish();
  expect(times).toHaveLength(2102);
  expect(times.every((time) => time >= 0 && time < 60_000)).toBe(true);
  expect(times.at(-1)).toBeGreaterThan(0);
});

test('work that cannot fit is refused, and the device carries on', async () => {
  const limits = { bufferBytes: 4000, bindingBytes: 64, bindings: 4, gridSide: 2 };
  const device = await openDevice({ limits });
  expect(() => device.allocate(1001)).toThrow(LimitError);
  const wide = dispatchOf(device, copy, 1, [Array(48).fill(0), Array(17).fill(0)]);
  expect(() => device.submit([wide])).toThrow(/"copy" fill 5 bindings of 64 bytes.*has 4/);
  expect(() => device.submit([dispatchOf(device, copy, 2049, [[0], [0]])])).toThrow(LimitError);
  expect((await run(device, copy, 2048, [[8], [0]]))[1]).toEqual(Uint32Array.of(8));
});

test('a validation error rejects the waits after it, and not those before', async () => {
  const device = await openDevice();
  const command = dispatchOf(device, copy, 1, [[5], [0]]);
  const [source] = command.buffers;
  const earlier = device.read(source.allocation, 0, 1);
  device.submit([{ ...command, buffers: [source, source] }]);
  await expect(device.read(source.allocation, 0, 1)).rejects.toThrow(/validation error/);
  await expect(device.finish()).rejects.toThrow(DeviceError);
  expect([...(await earlier)]).toEqual([5]);
});

test('a pipeline that the driver refuses is reported with its kernel', async () => {
  const device = await openDevice();
  const greedy = kernel(
    'greedy',
    { out: output(u32) },
    (_, i) => ({ out: workgroupArray(u32, device.info.limits.workgroupBytes).at(i) }),
    { workgroupSize: 1 },
  );
  await expect(run(device, greedy, 1, [[0]])).rejects.toThrow(/workgroup storage.*greedy/s);
});

test('running out of memory is reported as that', async () => {
  const { gpu, device } = await openBorrowed();
  const createBuffer = gpu.createBuffer.bind(gpu);
  // No driver can find this much, and no test machine is made to try.
  vi.spyOn(gpu, 'createBuffer').mockImplementationOnce((descriptor) => {
    const side = gpu.limits.maxTextureDimension2D;
    gpu.createTexture({ size: [side, side, 256], format: 'rgba32uint', usage: 4 });
    return createBuffer(descriptor);
  });
  await expect(device.read(device.allocate(1), 0, 1)).rejects.toThrow(/out-of-memory error/);
});

test('losing the device rejects pending and later waits', async () => {
  const { gpu, device } = await openBorrowed();
  const command = dispatchOf(device, step, 1, [[0]], [1]);
  device.submit([command], () => {});
  const waits = [device.read(command.buffers[0].allocation, 0, 1), device.finish()];
  gpu.destroy();
  device.submit([command]);
  waits.push(device.finish(), device.read(device.allocate(4), 0, 4));
  await Promise.all(waits.map((wait) => expect(wait).rejects.toThrow(DeviceLostError)));
  await expect(device.finish()).rejects.toThrow(/was lost/);
});

test('a borrowed device keeps its own errors, and is left alive and clean', async () => {
  const { gpu, device } = await openBorrowed();
  const created = vi.spyOn(gpu, 'createBuffer');
  const command = dispatchOf(device, step, 1, [[1]], [1]);
  gpu.pushErrorScope('validation');
  device.submit([command]);
  gpu.createShaderModule({ code: 'not WGSL' });
  expect(await gpu.popErrorScope()).not.toBeNull();
  expect([...(await device.read(command.buffers[0].allocation, 0, 1))]).toEqual([4]);

  const destroyed = created.mock.results.map(({ value }) => vi.spyOn(value, 'destroy'));
  const pending = expect(device.finish()).rejects.toThrow(/disposed/);
  await device.dispose();
  await pending;
  expect(destroyed.map((spy) => spy.mock.calls.length)).toEqual([1, 1, 1]);
  const second = await openDevice({ device: gpu });
  expect(await run(second, step, 1, [[2]], [1])).toEqual([Uint32Array.of(7)]);
});

test('long work is spread over submits, as the uniform that bounds its loop now says', async () => {
  const { gpu, device } = await openBorrowed({ limits: { submitSteps: 1_000_000 } });
  const counting = kernel('counting', { rounds: uniform(u32), x: inout(u32) }, ({ rounds, x }) => {
    range(0, rounds, () => x.set(x.get().add(1)));
  });
  const command = dispatchOf(device, counting, 4 * 8192, [new Uint32Array(4 * 8192)], [1]);
  const submits = vi.spyOn(Object.getPrototypeOf(gpu.queue), 'submit');
  device.submit([command]);
  expect(submits).toHaveBeenCalledTimes(1);
  command.uniforms[0] = 50;
  const timed = vi.fn();
  device.submit([command], timed);
  expect(submits.mock.calls.length).toBeGreaterThanOrEqual(5);
  vi.restoreAllMocks();
  const words = await device.read(command.buffers[0].allocation, 0, 4 * 8192);
  expect(new Set(words)).toEqual(new Set([51]));
  await device.finish();
  expect(timed).toHaveBeenCalledTimes(device.info.features.includes('timestamps') ? 1 : 0);
});

test('a shader whose branches all leave draws no warning', async () => {
  const { gpu, device } = await openBorrowed();
  const leaving = kernel('leaving', { x: inout(u32) }, ({ x }) => {
    when(
      x.get().gt(1),
      () => exit(),
      () => exit(),
    );
    x.set(5);
  });
  const code = toWgsl(lower(leaving, device.info.target));
  expect((await gpu.createShaderModule({ code }).getCompilationInfo()).messages).toEqual([]);
});

test('calls keep their order and their data while pipelines compile side by side', async () => {
  const device = await openDevice();
  const first = dispatchOf(device, step, 1, [[1]], [1]);
  const second = dispatchOf(device, copy, 1, [[0], [0]]);
  const [[{ allocation: x }], [, { allocation: out }]] = [first.buffers, second.buffers];
  second.buffers[0] = first.buffers[0];
  const sideBySide = vi.spyOn(
    Object.getPrototypeOf((await openBorrowed()).gpu),
    'createComputePipelineAsync',
  );
  const data = Uint32Array.of(10);
  device.submit([first, second]);
  const early = device.read(out, 0, 1);
  device.write(x, 0, data);
  [data[0], first.uniforms[0]] = [99, 2];
  device.submit([first, second]);
  first.uniforms[0] = 77;
  device.free(x);
  expect([...(await early), ...(await device.read(out, 0, 1))]).toEqual([4, 32]);
  expect(sideBySide).toHaveBeenCalledTimes(2);
  vi.restoreAllMocks();
});

test('a read that waits for pipelines rejects once the device is disposed of', async () => {
  const device = await openDevice();
  const commands = [
    dispatchOf(device, step, 1, [[1]], [1]),
    dispatchOf(device, copy, 1, [[0], [0]]),
  ];
  device.submit(commands);
  const rejected = expect(device.finish()).rejects.toThrow(DeviceLostError);
  await device.dispose();
  await rejected;
});

test('like dispatches share a plan and a uniform block, and unlike ones do not', async () => {
  const { gpu, device } = await openBorrowed();
  const first = dispatchOf(device, step, 2, [Array(128).fill(0)], [1]);
  const [{ allocation }] = first.buffers;
  const by = (word) => ({ ...first, uniforms: Uint32Array.of(word) });
  const on = (other, length) => ({ ...by(2), buffers: [{ allocation: other, length }] });
  const uploads = vi.spyOn(Object.getPrototypeOf(gpu.queue), 'writeBuffer');
  device.submit([by(1), by(1), by(1), by(2)]);
  device.submit([by(1), by(2)]);
  const block = gpu.limits.minUniformBufferOffsetAlignment / 4;
  expect(uploads.mock.calls.map((call) => Math.ceil(call[4] / block))).toEqual([2]);
  vi.restoreAllMocks();
  const upper = device.range(allocation, 64, 64, false);
  device.submit([on(allocation, 64), on(upper, 64), on(allocation, 1), { ...by(2), count: 3 }]);
  const words = await device.read(allocation, 0, 66);
  expect([...words.subarray(0, 4), ...words.subarray(64)]).toEqual([10124, 3374, 2, 0, 2, 2]);
});
