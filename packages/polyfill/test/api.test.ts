import { expect, test } from 'vitest';
import { createGpu } from '../src/index.ts';
import { onEachDevice } from './each-device.ts';
import {
  bufferOf,
  COPY_DST,
  COPY_SRC,
  count,
  errorOf,
  MAP_READ,
  openDevice,
  pipelineOf,
  QUERY_RESOLVE,
  read,
  run,
  STORAGE,
  submit,
} from './kit.ts';

const OUT = '@group(0) @binding(0) var<storage, read_write> out: array<u32>;';

test('an adapter refuses what it lacks, and a device has only what it asked for', async () => {
  const adapter = await createGpu({ backend: 'cpu' }).requestAdapter();
  const asking = (descriptor) => adapter.requestDevice(descriptor).catch(({ name }) => name);
  expect(await asking({ requiredFeatures: ['texture-compression-bc'] })).toBe('TypeError');
  expect(await asking({ requiredLimits: { maxBindGroups: 99 } })).toBe('OperationError');
  expect(await asking({ requiredLimits: { maxBindgroups: 1 } })).toBe('OperationError');
  const device = await asking({ requiredLimits: { maxComputeWorkgroupSizeX: 512 }, label: 'mine' });
  expect(device.limits).toMatchObject({ maxComputeWorkgroupSizeX: 512, maxBufferSize: 2 ** 28 });
  expect([device.label, ...device.features]).toEqual(['mine', 'core-features-and-limits']);
  expect(await asking()).toBe('OperationError');
  device.destroy();
});

test('a back end that cannot start gives no adapter, and says why', async () => {
  const warnings = [];
  const gpu = createGpu({ backend: 'cpu', threads: 999, onWarning: (each) => warnings.push(each) });
  expect(await gpu.requestAdapter()).toBeNull();
  expect(warnings).toEqual([expect.stringMatching(/threads must be/)]);
  expect(() => createGpu({ backend: 'metal' })).toThrow(/unknown back end/);
});

test('a destroyed device is lost, unmaps its buffers, and then fails quietly', async () => {
  const device = await openDevice({ onWarning: (message) => expect.fail(message) });
  const mapped = device.createBuffer({ size: 8, usage: STORAGE, mappedAtCreation: true });
  const range = mapped.getMappedRange();
  const pending = device.createBuffer({ size: 8, usage: MAP_READ }).mapAsync(1);
  device.destroy();
  await expect(pending).rejects.toMatchObject({ name: 'AbortError' });
  expect([(await device.lost).reason, range.byteLength]).toEqual(['destroyed', 0]);
  expect(await errorOf(device, () => device.createBuffer({ size: 4, usage: 0 }))).toBeNull();
  const pipeline = pipelineOf(device, `${OUT} @compute @workgroup_size(1) fn f() { out[0] = 1; }`);
  const buffer = bufferOf(device, Uint32Array.of(0));
  run(device, pipeline, [buffer]);
  await device.queue.onSubmittedWorkDone();
  await expect(read(device, buffer)).rejects.toMatchObject({ name: 'AbortError' });
});

test('memory that runs out is an error of its own kind, and harms nothing else', async () => {
  const device = await openDevice({}, { requiredLimits: { maxBufferSize: 2 ** 30 } });
  const large = [];
  const fill = () =>
    large.push(...count(4, () => device.createBuffer({ size: 2 ** 30, usage: STORAGE })));
  expect((await errorOf(device, fill, 'out-of-memory')).constructor.name).toBe(
    'GPUOutOfMemoryError',
  );
  expect(await read(device, bufferOf(device, Uint32Array.of(7)))).toEqual([7]);
  device.destroy();
});

const calls = (setup) => {
  test('an error goes to the nearest scope of its kind, or else to the event and the console', async () => {
    const { device, warnings } = setup;
    const mistake = (label) => device.createBuffer({ size: 4, usage: 0, label });
    device.pushErrorScope('validation');
    expect(await errorOf(device, () => mistake('inner'), 'internal')).toBeNull();
    expect((await device.popErrorScope()).message).toMatch(/^createBuffer "inner": usage/);
    await expect(device.popErrorScope()).rejects.toMatchObject({ name: 'OperationError' });

    const seen = [];
    device.onuncapturederror = (event) => {
      seen.push(event.error.constructor.name);
      if (event.error.message.includes('quiet')) event.preventDefault();
    };
    ['quiet', 'loud'].forEach(mistake);
    await device.queue.onSubmittedWorkDone();
    device.onuncapturederror = null;
    expect(seen).toEqual(['GPUValidationError', 'GPUValidationError']);
    expect(warnings.splice(0)).toEqual([expect.stringContaining('"loud"')]);
  });

  test.each([
    ['@compute @workgroup_size(1)\r\nfn main() {\n  let é = nothing; }', 'nothing', 3, 11],
    ['fn helper() { let x = ; }', ';', 1, 23],
    ['override n: u32;\n@compute @workgroup_size(n) fn main() { let a: f32 = n; }', 'n', 2, 54],
    ['enable ray_tracing;', 'ray_tracing', 1, 8],
  ])('a compilation message has its place in %j', async (code, word, lineNum, linePos) => {
    const { device } = setup;
    let module;
    expect(
      await errorOf(device, () => (module = device.createShaderModule({ code }))),
    ).toBeTruthy();
    const [message, ...others] = (await module.getCompilationInfo()).messages;
    expect([message, others]).toMatchObject([{ type: 'error', lineNum, linePos }, []]);
    expect(code.slice(message.offset, message.offset + message.length)).toBe(word);
  });

  test('a shader that is too large for us spoils only its own pipeline', async () => {
    const { device } = setup;
    const module = device.createShaderModule({
      code: `${OUT}
      @compute @workgroup_size(1) fn large() { var a: array<u32, 99999>; a[out[0]] = 1; out[0] = a[out[1]]; }
      @compute @workgroup_size(1) fn small() { out[0] = 5; }`,
    });
    const make = (entryPoint) =>
      device.createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint } });
    await expect(make('large')).rejects.toMatchObject({
      name: 'GPUPipelineError',
      reason: 'internal',
    });
    const out = bufferOf(device, Uint32Array.of(0));
    run(device, await make('small'), [out]);
    expect(await read(device, out)).toEqual([5]);
  });

  test('a data race runs, and is reported once with both places', async () => {
    const { device, warnings } = setup;
    const code = `${OUT}
      @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
        out[i] = out[i + 1] | 1;
      }`;
    const out = bufferOf(device, new Uint32Array(5));
    for (const _ of count(3)) run(device, pipelineOf(device, code), [out]);
    expect(await read(device, out)).toEqual([1, 1, 1, 1, 0]);
    expect(warnings.splice(0)).toEqual([
      expect.stringMatching(/shader:3:\d+: a data race.*shader:3:/),
    ]);
  });

  test('timestamps lie within the time that the host saw', async () => {
    const { device } = setup;
    const querySet = device.createQuerySet({ type: 'timestamp', count: 3 });
    const times = device.createBuffer({ size: 24, usage: QUERY_RESOLVE | COPY_SRC });
    const before = performance.now();
    submit(device, (encoder) => {
      const timestampWrites = { querySet, beginningOfPassWriteIndex: 2, endOfPassWriteIndex: 0 };
      encoder.beginComputePass({ timestampWrites }).end();
      encoder.resolveQuerySet(querySet, 0, 3, times, 0);
    });
    const [end, unwritten, start] = (await read(device, times, BigUint64Array)).map(Number);
    const order = [1e6 * before, start, end, 1e6 * performance.now()];
    expect([unwritten, order]).toEqual([0, order.toSorted((a, b) => a - b)]);
  });

  test('immediate data must be set, and is kept with each dispatch', async () => {
    const { device } = setup;
    const pipeline = pipelineOf(
      device,
      `${OUT} var<immediate> given: vec2u;
      @compute @workgroup_size(1) fn main() { out[given.x] = given.y; }`,
    );
    const out = bufferOf(device, new Uint32Array(2));
    const entries = [{ binding: 0, resource: out }];
    const runWith = (...pairs) =>
      submit(device, (encoder) => {
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(
          0,
          device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
        );
        for (const pair of pairs) {
          pass.setImmediates(0, Uint32Array.from(pair));
          pass.dispatchWorkgroups(1);
        }
        pass.end();
      });
    expect((await errorOf(device, () => runWith([0]))).message).toMatch(/byte 4 of 'given'/);
    runWith([1, 7], [0, 8]);
    expect(await read(device, out)).toEqual([8, 7]);
  });

  test('each rendering call says that it is not supported', async () => {
    const { device } = setup;
    const attempts = [
      () => device.createRenderPipeline({}).getBindGroupLayout(0),
      () => device.createRenderBundleEncoder({ colorFormats: [] }).finish(),
      () => device.importExternalTexture({}),
      () =>
        submit(device, (encoder) => {
          const pass = encoder.beginRenderPass({ colorAttachments: [] });
          pass.draw(3);
          pass.end();
        }),
    ];
    for (const attempt of attempts)
      expect((await errorOf(device, attempt)).message).toMatch(/rendering is not supported/);
    await expect(device.createRenderPipelineAsync({})).rejects.toThrow(
      /rendering is not supported/,
    );
  });

  test('a mapping ends before the work that was asked about after it', async () => {
    const { device } = setup;
    const buffer = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
    void buffer.mapAsync(1);
    await device.queue.onSubmittedWorkDone();
    expect(buffer.mapState).toBe('mapped');
  });

  test('a loop that only awaits the device lets timers run', async () => {
    let hasFired = false;
    setTimeout(() => (hasFired = true));
    for (const end = Date.now() + 20_000; !hasFired && Date.now() < end;)
      await setup.device.queue.onSubmittedWorkDone();
    expect(hasFired).toBe(true);
  });
};

onEachDevice('calls', calls, ['cpu']);
