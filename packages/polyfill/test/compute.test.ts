import { afterEach, expect, test } from 'vitest';
import { profileOf, reportOf } from '../src/index.ts';
import { onEachDevice } from './each-device.ts';
import {
  bufferOf,
  count,
  dispatch,
  INDIRECT,
  openDevice,
  pipelineOf,
  read,
  run,
  STORAGE,
  submit,
  UNIFORM,
} from './kit.ts';

const AXPY = `
  override shift = 0u;
  @group(0) @binding(0) var<uniform> a: u32;
  @group(0) @binding(1) var<storage, read_write> x: array<u32>;
  @group(0) @binding(2) var<storage, read_write> y: array<u32>;
  @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < arrayLength(&y)) { y[id.x] += a * x[id.x] + shift; }
  }`;

const words = (...values) => Uint32Array.from(values.flat());

onEachDevice('compute', (setup) => {
  afterEach(() => expect(setup.warnings.splice(0)).toEqual([]));

  test('a submit of many commands is one submission, and reads nothing back', async () => {
    const { device } = setup;
    const pipeline = pipelineOf(device, AXPY, { constants: { shift: 100 } });
    const [x, y, z] = count(3, () => bufferOf(device, words(count(20))));
    const a = bufferOf(device, words(3), UNIFORM);
    await profileOf(device, { reset: true });
    submit(device, (encoder) => {
      dispatch(device, encoder, pipeline, [a, x, y], [2]);
      encoder.clearBuffer(y, 8, 4);
      encoder.copyBufferToBuffer(y, 4, z, 0, 12);
      dispatch(device, encoder, pipeline, [a, y, z], [1]);
    });
    expect(await profileOf(device)).toMatchObject({ submissions: 1, readBacks: 0, onCpu: [] });
    const first = count(20, (k) => (k === 2 ? 0 : 4 * k + 100));
    const copied = count(20, (k) => (k < 3 ? first[k + 1] : k));
    expect(await read(device, z)).toEqual(
      copied.map((value, k) => (k < 16 ? value + 3 * first[k] + 100 : value)),
    );
  });

  test('ranges of one buffer are bound at dynamic offsets, and cost no copy of the whole', async () => {
    const { device, backend } = setup;
    const entries = ['uniform', 'storage', 'storage'].map((type, binding) => ({
      binding,
      visibility: 4,
      buffer: { type, hasDynamicOffset: true },
    }));
    const bindGroupLayouts = [device.createBindGroupLayout({ entries })];
    const pipeline = pipelineOf(
      device,
      AXPY,
      {},
      device.createPipelineLayout({ bindGroupLayouts }),
    );
    const [buffer, a] = [STORAGE, UNIFORM].map((use) => bufferOf(device, words(count(4096)), use));
    const ranges = [
      { buffer: a, size: 4 },
      { buffer, size: 40 },
      { buffer, offset: 256, size: 36 },
    ];
    await profileOf(device, { reset: true });
    run(device, pipeline, ranges, [1], [256, 1024, 256]);
    const { kernels } = await profileOf(device);
    const copied = kernels.find(({ name }) => name === '(copy)')?.bytes ?? 0;
    expect(copied).toBeLessThanOrEqual(backend === 'cpu' ? 0 : 256);
    expect(await read(device, buffer)).toEqual(
      count(4096, (k) => (k >= 128 && k < 137 ? k + 64 * (k + 128) : k)),
    );
  });

  test('a shader can write the uniforms and the counts of the next', async () => {
    const { device } = setup;
    const writer = pipelineOf(
      device,
      `@group(0) @binding(0) var<storage, read_write> made: array<u32, 3>;
      @compute @workgroup_size(1) fn main() { made[0] += 2; made[1] = 1; made[2] = 1; }`,
    );
    const pipeline = pipelineOf(device, AXPY);
    const made = bufferOf(device, words(0, 0, 0), STORAGE | UNIFORM | INDIRECT);
    const [x, y] = count(2, () => bufferOf(device, words(count(64))));
    run(device, writer, [made]);
    run(device, pipeline, [made, x, y], made);
    // This must come after the dispatch that is still waiting for its counts.
    const later = words(1, 1, 1);
    device.queue.writeBuffer(made, 0, later);
    later.fill(9);
    run(device, pipeline, [made, x, y], made);
    expect(await read(device, y)).toEqual(count(64, (k) => k * (k < 16 ? 4 : k < 32 ? 3 : 1)));
  });

  test('halves and subgroups work in buffers and uniforms, wherever those were written', async () => {
    const { device } = setup;
    const pipeline = pipelineOf(
      device,
      `enable f16, subgroups;
      struct Gain { unused: f16, by: f16 }
      @group(0) @binding(0) var<uniform> gain: Gain;
      @group(0) @binding(1) var<storage, read_write> x: array<f16>;
      @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {
        x[i] = subgroupAdd(x[i]) * gain.by + f16(arrayLength(&x));
      }`,
    );
    const [one, two, four, eight, twelve, twentyEight] = [
      0x3c00, 0x4000, 0x4400, 0x4800, 0x4a00, 0x4f00,
    ];
    const x = bufferOf(device, Uint16Array.of(...count(128, () => 0), one, one, two, eight));
    const gain = bufferOf(device, Uint16Array.of(0, two), UNIFORM);
    const second = { buffer: x, offset: 256 };
    run(device, pipeline, [gain, second]);
    expect((await read(device, x, Uint16Array)).slice(128)).toEqual([
      twelve,
      twelve,
      twelve,
      eight,
    ]);
    // Now the gain is 8, which only the device knows.
    submit(device, (encoder) => encoder.copyBufferToBuffer(x, 260, gain, 0, 4));
    device.queue.writeBuffer(x, 256, Uint16Array.of(one, one, one, four));
    run(device, pipeline, [gain, second]);
    expect((await read(device, x, Uint16Array)).slice(128)).toEqual([
      twentyEight,
      twentyEight,
      twentyEight,
      four,
    ]);
  });

  test('invocations that take a lock run in order, and the report says where', async () => {
    const { device, backend, warnings } = setup;
    const pipeline = pipelineOf(
      device,
      `@group(0) @binding(0) var<storage, read_write> lock: atomic<u32>;
      @group(0) @binding(1) var<storage, read_write> hash: u32;
      @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        while (atomicExchange(&lock, 1u) == 1u) {}
        hash = hash * 31u + id.x;
        atomicStore(&lock, 0u);
      }`,
    );
    const [lock, hash] = count(2, () => bufferOf(device, words(0)));
    run(device, pipeline, [lock, hash], [5]);
    expect(await read(device, hash)).toEqual([count(5).reduce((sum, k) => 31 * sum + k)]);
    const [{ onCpu }, said] = [await reportOf(pipeline), warnings.splice(0)];
    if (backend === 'cpu') return expect(onCpu).toBeUndefined();
    expect(onCpu).toMatch(/atomic.*shader:\d+:\d+/);
    expect((await profileOf(device)).onCpu).toEqual([{ kernel: 'main', reason: onCpu, calls: 1 }]);
    expect(said).toEqual([expect.stringContaining(onCpu)]);
  });
});

test('a dispatch whose lowering does not fit the device goes to the CPU, and a smaller one stays', async () => {
  const warnings = [];
  // Like WebGL2, this device keeps workgroup memory in a buffer.
  const device = await openDevice({
    without: ['workgroups', 'tasks'],
    limits: { bufferBytes: 4096 },
    onWarning: (message) => warnings.push(message),
  });
  const pipeline = pipelineOf(
    device,
    `@group(0) @binding(0) var<storage, read_write> x: array<u32>;
    var<workgroup> tile: array<u32, 256>;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
      x[id.x] += 1;
      tile[x[id.x] % 256] = id.x;
      workgroupBarrier();
      x[id.x] = x[id.x] * 100 + tile[(x[id.x] ^ 1) % 256];
    }`,
  );
  for (const groups of [2, 8]) {
    const x = bufferOf(device, words(count(2 * groups, (k) => k + 1)));
    run(device, pipeline, [x], [groups]);
    expect(await read(device, x)).toEqual(count(2 * groups, (k) => 100 * (k + 2) + (k ^ 1)));
  }
  const reason = expect.stringMatching(/8192 bytes is over .* 4096/);
  expect((await profileOf(device)).onCpu).toEqual([{ kernel: 'main', reason, calls: 1 }]);
  expect(warnings).toEqual([reason]);
  device.destroy();
});
