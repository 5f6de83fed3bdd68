import * as ir from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { onEachBackend, openEngine } from '../../../test/engines.ts';
import { chooseStrategy, createEngine } from '../src/index.ts';

const { kernel, uniform, input, output, inout, f32, u32, InputError } = ir;

const saxpy = kernel(
  'saxpy',
  { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
  ({ a, x, y }, i) => ({
    out: a.mul(x.at(i)).add(y.at(i)),
  }),
);
const addTo = kernel(
  'addTo',
  { step: input(u32), by: uniform(u32), total: inout(u32) },
  ({ step, by, total }, i) => ({
    total: total.get().add(step.at(i).mul(by)),
  }),
);
const count = kernel('count', { out: output(u32) }, (_, i) => ({ out: i.add(1) }));
const list = async (buffer) => [...(await buffer.read())];

onEachBackend('the engine', (setup) => {
  test('a read may reuse an array of the right length', async () => {
    const { out } = setup.engine.run(count, 3, {});
    const [fitting, long] = [new Uint32Array(3), new Uint32Array(4)];
    const results = [await out.read({ reuse: fitting }), await out.read({ reuse: long })];
    expect(results).toEqual([Uint32Array.of(1, 2, 3), Uint32Array.of(1, 2, 3)]);
    expect(results[0].buffer === fitting.buffer).toBe(setup.backend === 'cpu');
  });

  test('one kernel fills two sets of buffers', async () => {
    const { engine } = setup;
    const [x, y] = [Float32Array.of(1, 2, 3), Float32Array.of(10, 20, 30)].map((data) =>
      engine.buffer(data),
    );
    const [first, second] = [
      engine.run(saxpy, 3, { a: 2, x, y }),
      engine.run(saxpy, 3, { a: -1, x: y, y: x }),
    ];
    expect([await list(first.out), await list(second.out)]).toEqual([
      [12, 24, 36],
      [-9, -18, -27],
    ]);
  });

  test('writes, fills, copies and reads take effect in the order of the calls', async () => {
    const { engine } = setup;
    const { out } = engine.run(count, 6, {});
    const before = out.read(1, 2);
    out.write(Uint32Array.of(50), 2);
    engine.fill(out, 9, 4);
    const copy = engine.allocate(u32, 6, 7);
    engine.copy(out, copy, { from: 1, to: 2, length: 4 });
    out.dispose();
    engine.allocate(u32, 6);
    expect([[...(await before)], await list(copy)]).toEqual([
      [2, 3],
      [7, 7, 2, 50, 4, 9],
    ]);
  });

  test('a count may have three sides, live on the device, or be zero', async () => {
    const { engine } = setup;
    const ids = kernel('ids', { out: output(ir.u32x3) }, () => ({ out: ir.invocationId() }));
    expect(await list(engine.run(ids, [2, 1, 2], {}).out)).toEqual([
      0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1,
    ]);
    expect(
      await list(engine.run(count, { buffer: engine.buffer(Uint32Array.of(3)), max: 5 }, {}).out),
    ).toEqual([1, 2, 3, 0, 0]);
    expect(await list(engine.run(count, 0, {}).out)).toEqual([]);
  });

  test('a program replays with new uniforms, no allocation and no read-back', async () => {
    const { engine } = setup;
    const total = engine.allocate(u32, 3);
    let by = 0;
    const program = engine.record(() =>
      engine.scope(
        () =>
          void engine.run(addTo, 3, { step: engine.run(count, 3, {}).out, by: () => by, total }),
      ),
    );
    // This must not be given the memory of the program's temporary.
    const bystander = engine.allocate(u32, 3, 8);
    await engine.profile({ reset: true });
    for (by of [1, 10, 100]) program.run();
    expect(await engine.profile()).toMatchObject({
      allocations: 0,
      readBacks: 0,
      submissions: 3,
      passes: 3,
    });
    expect([await list(total), await list(bystander)]).toEqual([
      [111, 222, 333],
      [8, 8, 8],
    ]);
  });

  test('an inout buffer that a kernel never touches keeps its contents', async () => {
    const { engine } = setup;
    const ignore = kernel('ignore', { kept: inout(u32), out: output(u32) }, (_, i) => ({ out: i }));
    const { kept, out } = engine.run(ignore, 3, { kept: engine.allocate(u32, 3, 7) });
    expect([await list(kept), await list(out)]).toEqual([
      [7, 7, 7],
      [0, 1, 2],
    ]);
  });

  test('buffers that span several bindings work', async () => {
    const engine = await openEngine(setup.backend, {
      limits: { bindingBytes: 16384, gridSide: 32 },
    });
    const data = Uint32Array.from({ length: 15_001 }, (_, k) => k * 3);
    const reverse = kernel('reverse', { x: input(u32), out: output(u32) }, ({ x }, i) => ({
      out: x.at(x.length.sub(i).sub(1)),
    }));
    expect(await engine.run(reverse, data.length, { x: engine.buffer(data) }).out.read()).toEqual(
      data.toReversed(),
    );
    await engine.dispose();
  });

  test('the profile names each kernel, with its time where there is a timer', async () => {
    const engine = await openEngine(setup.backend, { profile: true });
    for (let call = 0; call < 3; call++) engine.run(count, 1000, {});
    const milliseconds = engine.info.features.includes('timestamps')
      ? expect.toSatisfy((time) => time >= 0)
      : undefined;
    const [{ name, calls, milliseconds: time }, ...others] = (await engine.profile()).kernels;
    expect([name, calls, time, others]).toEqual(['count', 3, milliseconds, []]);
    await engine.dispose();
  });

  test('disposal rejects later use, and may be repeated', async () => {
    const engine = await openEngine(setup.backend, { selfTest: false });
    const { out } = engine.run(count, 3, {});
    await engine.dispose();
    await engine.dispose();
    await expect(out.read()).rejects.toThrow('this engine has been disposed of');
    expect(() => engine.run(count, 3, {})).toThrow('this engine has been disposed of');
  });
});

describe('bookkeeping', async () => {
  const open = (options) => openEngine('reference', { selfTest: false, ...options });
  const [engine, other] = [
    await open({ limits: { bufferBytes: 4096 }, without: ['stores'] }),
    await open(),
  ];
  const x = engine.buffer(Float32Array.of(1, 2, 3));
  const gone = engine.allocate(f32, 3);
  gone.dispose();

  test.each([
    ['"a" must be a f32, not undefined', { x, y: x }],
    ['"y" must be a buffer of f32; it is missing', { a: 1, x }],
    ['make one with engine.buffer()', { a: 1, x, y: Float32Array.of(1) }],
    ['"y" must be a buffer of f32, not of u32', { a: 1, x, y: x.as(u32) }],
    ['it has no parameter "outt"', { a: 1, x, y: x, outt: x }],
    ['"x" and "out" are the same buffer', { a: 1, x, y: x, out: x }],
    [
      '"out" has 2 elements, too few for 3 invocations',
      { a: 1, x, y: x, out: engine.allocate(f32, 2) },
    ],
    ['"y" has been disposed of', { a: 1, x, y: gone }],
    ['"y" belongs to another engine', { a: 1, x, y: other.allocate(f32, 3) }],
  ])('a run is refused when %s', (message, args) => {
    expect(() => engine.run(saxpy, 3, args)).toThrow(InputError);
    expect(() => engine.run(saxpy, 3, args)).toThrow(message);
  });

  test.each([
    ['the count must be a whole number', () => engine.run(count, 1.5, {})],
    ['expected a typed array, such as a Float32Array, but got Array', () => engine.buffer([1])],
    [
      '3 numbers do not make whole elements of f32x2',
      () => engine.buffer(new Float32Array(3), ir.f32x2),
    ],
    ['do not lie in a buffer of 3', () => x.write(Float32Array.of(1, 2), 2)],
    ['a buffer of 4100 bytes is over the cpu limit of 4096', () => engine.allocate(u32, 1025)],
    [
      'a recorded program cannot write from the host',
      () => engine.record(() => x.write(Float32Array.of(1))),
    ],
    ['cannot be async', () => engine.scope(async () => {})],
  ])('%s', (message, act) => {
    expect(act).toThrow(message);
  });

  test('released memory is reused, and scopes and programs release all of theirs', async () => {
    const fresh = await open();
    for (let round = 0; round < 100; round++) fresh.scope(() => void fresh.run(count, 50, {}));
    const program = fresh.record(() =>
      fresh.scope(() => (fresh.allocate(u32, 9), fresh.run(count, 9, {}))),
    );
    expect(await list(program.run().out)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
    program.dispose();
    expect(await fresh.profile()).toMatchObject({ allocations: 2, liveBytes: 0 });
    expect(() => program.run()).toThrow('this program has been disposed of');
  });

  test('a program refuses to run on a buffer that is gone', () => {
    const out = engine.allocate(u32, 2);
    const program = engine.record(() => void engine.run(count, 2, { out }));
    out.dispose();
    expect(() => program.run()).toThrow('a buffer that this program uses has been disposed of');
  });

  test('a strategy is chosen by features and limits, with the reason', () => {
    const strategies = [
      { name: 'scattered', needs: ['stores'] },
      { name: 'roomy', needs: [], limits: { bufferBytes: 5000 } },
      { name: 'plain', needs: [] },
    ];
    expect(chooseStrategy({ name: 'job', strategies }, engine.info)).toEqual({
      strategy: strategies[2],
      reason: 'runs anywhere; the device lacks stores, bufferBytes of 5000',
    });
    expect(() => chooseStrategy({ name: 'job', strategies }, engine.info, 'scattered')).toThrow(
      ir.UnavailableError,
    );
  });

  test('a software driver passes over a strategy that prefers hardware, unless it is forced', () => {
    const strategies = [
      { name: 'tiles', needs: [], prefersHardware: true },
      { name: 'plain', needs: [] },
    ];
    const chosen = (software, forced) =>
      chooseStrategy({ name: 'job', strategies }, { ...engine.info, software }, forced).strategy
        .name;
    expect([chosen(false), chosen(true), chosen(true, 'tiles')]).toEqual([
      'tiles',
      'plain',
      'tiles',
    ]);
  });

  test('bad options are refused', async () => {
    await expect(createEngine({ backend: 'cuda' })).rejects.toThrow('unknown back end "cuda"');
    await expect(createEngine({ threads: 0 })).rejects.toThrow(
      'threads must be a positive integer',
    );
  });
});
