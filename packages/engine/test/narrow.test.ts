import { assertKernelAgrees, checkKernel } from '../../../src/testing.ts';
import { describe, expect, test } from 'vitest';
import {
  clamped,
  collective,
  digest,
  f16,
  f16x2,
  f32,
  fn,
  i16,
  i8,
  inout,
  input,
  kernel,
  output,
  storage,
  struct,
  subgroup,
  u16,
  u32,
  u8,
  u8x3,
  u8x4,
  uniform,
} from '../../../src/index.ts';
import { onEachBackend, onEachBackendIfDeep, openEngine } from '../../../test/engines.ts';

const counting = (Typed, length) => Typed.from({ length }, (_, k) => 251 * k - 77);
const increment = kernel('increment', { x: input(u8), out: output(u8) }, ({ x }, i) => ({
  out: x.at(i).add(1),
}));

onEachBackend('packed buffers', (setup) => {
  test.each([[Uint8Array], [Int16Array]])(
    'parts at any offset are written, filled, copied and read',
    async (Typed) => {
      const { engine } = setup;
      const expected = counting(Typed, 15);
      const [buffer, other] = [engine.buffer(expected), engine.buffer(expected.toReversed())];
      const source = expected.toReversed();
      for (let start = 0; start < 6; start++) {
        for (const length of [0, 1, 2, 5, 9, 15 - start]) {
          const part = counting(Typed, length + 1)
            .map((value) => value + start)
            .subarray(1);
          buffer.write(part, start);
          expected.set(part, start);
          expect(await buffer.read()).toEqual(expected);
          engine.fill(buffer, 100 + length, start, length);
          engine.copy(other, buffer, { from: length % 3, to: start + 1, length: length >> 1 });
          expected.fill(100 + length, start, start + length);
          expected.set(source.subarray(length % 3, (length % 3) + (length >> 1)), start + 1);
          const [whole, some] = await Promise.all([buffer.read(), buffer.read(start, length)]);
          expect([whole, some]).toEqual([expected, expected.slice(start, start + length)]);
          expect(some.buffer.byteLength).toBe(some.byteLength);
        }
      }
    },
  );

  test('a few stores to a long buffer leave the rest, and copy it only where there are no atomics', async () => {
    const { engine } = setup;
    const poke = kernel('poke', { at: uniform(u32), x: storage(i8) }, ({ at, x }, i) =>
      x.put(at.add(i), x.at(at.add(i)).sub(100)),
    );
    const expected = counting(Int8Array, 1002);
    const x = engine.buffer(expected);
    await engine.profile({ reset: true });
    engine.run(poke, 9, { at: 993, x: x.first(1001) });
    for (let k = 993; k < 1001; k++) expected[k] -= 100;
    expect(await x.read()).toEqual(expected);
    expect((await engine.profile()).dispatches === 1).toBe(
      engine.info.features.includes('atomics'),
    );
  });

  test('a map of bytes is one pass at any length, and takes no more memory than its bytes', async () => {
    const { engine } = setup;
    for (const length of [4096, 4099]) {
      const x = engine.buffer(counting(Uint8Array, length));
      await engine.profile({ reset: true });
      const { out } = engine.run(increment, length, { x });
      expect(await out.read()).toEqual(counting(Uint8Array, length).map((byte) => byte + 1));
      expect((await engine.profile()).dispatches).toBe(1);
      expect(out.lease.allocation.words).toBeLessThan(length / 2);
    }
    expect((await engine.report(increment)).lowerings).toEqual([]);
  });
});

onEachBackendIfDeep('narrow arguments', (setup) => {
  test('each kind of array gives its type, and comes back', async () => {
    const { engine } = setup;
    const data = Uint8ClampedArray.of(1, 2, 3, 4, 5, 6, 7, 8);
    const given = [
      Int8Array.of(-1),
      Uint16Array.of(9),
      Buffer.from('xabc').subarray(1),
      data,
      { data, width: 2, height: 1 },
    ];
    const buffers = given.map((each) => engine.buffer(each));
    expect(
      buffers.map(({ type, length, byteLength }) => `${length} ${type} ${byteLength}`),
    ).toEqual(['1 i8 1', '1 u16 2', '3 u8 3', '8 u8 8', '8 u8 8']);
    expect(await buffers[2].read()).toEqual(Uint8Array.of(97, 98, 99));
    expect(await engine.buffer(given[4], u8x4).read(1, 1)).toEqual(Uint8Array.of(5, 6, 7, 8));
    expect(await engine.allocate(i16, 3, -5).read()).toEqual(Int16Array.of(-5, -5, -5));
    expect(await engine.buffer(new Uint8Array(0)).read()).toEqual(new Uint8Array(0));
    expect(await digest(given[4])).toBe(await digest(buffers[3]));
  });

  test('halves come from numbers or bits, and are read as numbers on any runtime', async () => {
    const { engine } = setup;
    const halves = engine.buffer(Float64Array.of(0.1, 1 + 2 ** -11 + 2 ** -40, -1e6), f16);
    expect([...(await halves.read())]).toEqual([0.0999755859375, 1 + 2 ** -10, -Infinity]);
    halves.write(Uint16Array.of(0x4200), 1);
    engine.fill(halves, 0.5, 2, 1);
    expect(await halves.as(u16).read()).toEqual(Uint16Array.of(0x2e66, 0x4200, 0x3800));
    expect(await digest(halves)).toBe(await digest(Uint16Array.of(0x2e66, 0x4200, 0x3800)));
    expect(await halves.read()).toBeInstanceOf(globalThis.Float16Array ?? Float32Array);
  });

  test('uniforms are rounded once or checked, at each run of a program', async () => {
    const { engine } = setup;
    const parameters = { h: uniform(f16x2), b: uniform(i8), out: output(f32, { slot: 3 }) };
    const echo = kernel('echo', parameters, ({ h, b, out }) =>
      [h.x, h.y, b].forEach((value, k) => out.set(f32(value), k)),
    );
    let b = -128;
    const program = engine.record(
      () => engine.run(echo, 1, { h: () => [1 + 2 ** -11 + 2 ** -40, b], b: () => b }).out,
    );
    b = 5;
    expect([...(await program.run().read())]).toEqual([1 + 2 ** -10, 5, 5]);
    expect(() => engine.run(echo, 1, { h: [0, 0], b: 128 })).toThrow('"b" must be a i8, not 128');
  });

  test('a recorded program swaps packed buffers, and can be checked', async () => {
    const { engine } = setup;
    const [x, out] = [engine.buffer(Uint8Array.of(1, 2, 254)), engine.allocate(u8, 3)];
    const program = engine.record(() => {
      engine.run(increment, 3, { x, out });
      engine.swap(x, out);
    });
    for (let round = 0; round < 3; round++) program.run();
    expect(await x.read()).toEqual(Uint8Array.of(4, 5, 1));
    expect(await checkKernel(program)).toEqual([]);
  });

  test('halves pass through functions, subgroups and sums', async () => {
    const { engine } = setup;
    const third = fn('third', [f16], (x) => x.div(3));
    const parameters = { x: input(f16), sums: output(f16), total: collective(f16, 'add') };
    const sum = kernel(
      'sum',
      parameters,
      ({ x, total }, i) => {
        total.emit(0, x.at(i));
        return { sums: third(subgroup('max', x.at(i))).add(subgroup('add', x.at(i))) };
      },
      { workgroupSize: 4 },
    );
    const x = engine.buffer(Float32Array.of(2048, 1, 1, 1), f16);
    const { sums, total } = engine.run(sum, 4, { x, total: engine.allocate(f16, 1) });
    // (2048 + 1) + (1 + 1) is 2050 in halves, and 2048 / 3 is 682.5. The collective rounds 2051 once.
    expect([...(await sums.read()), ...(await total.read())]).toEqual([
      2732, 2732, 2732, 2732, 2052,
    ]);
  });

  test('mistakes are errors', () => {
    const { engine } = setup;
    const bytes = engine.buffer(new Uint8Array(7));
    const run = (args) => () => engine.run(increment, 8, args);
    expect(run({ x: engine.allocate(u32, 2) })).toThrow('"x" must be a buffer of u8, not of u32');
    expect(run({ x: engine.allocate(i8, 8) })).toThrow('not of i8');
    expect(run({ x: engine.allocate(u8, 8), out: bytes })).toThrow('has 7 elements, too few for 8');
    expect(() => engine.run(increment, 7, { x: bytes, out: bytes })).toThrow('the same buffer');
    expect(() => bytes.as(u32)).toThrow('7 elements of u8 do not make whole elements of u32');
    expect(() => engine.buffer(new Uint8Array(7), u8x3)).toThrow('7 numbers do not make whole');
    expect(() => bytes.write(Int8Array.of(1))).toThrow('takes a Uint8Array, not Int8Array');
    expect(() => engine.fill(bytes, 256)).toThrow('256 is not a u8');
    expect(() => engine.record(() => bytes.write(Uint8Array.of(1), 1))).toThrow('cannot write');
  });
});

describe('narrow types', () => {
  test('assertKernelAgrees takes their arrays', async () => {
    const parameters = { image: input(u8x4), gain: input(f16), out: output(i16) };
    const shade = kernel('shade', parameters, ({ image, gain }, i) => ({
      out: f16(image.at(i).r).mul(gain.at(i)).to('i32'),
    }));
    const image = { data: Uint8ClampedArray.of(10, 0, 0, 0, 250, 0, 0, 0), width: 1, height: 2 };
    const args = { image, gain: Float32Array.of(0.5, -2) };
    expect(checkKernel(shade, 2, args)).toEqual([]);
    const { out } = await assertKernelAgrees(shade, 2, args, { backends: ['cpu', 'webgpu'] });
    expect(out).toEqual(Int16Array.of(5, -500));
  });

  test('a Uint8ClampedArray that a kernel would wrap gets one warning', async () => {
    const warnings = [];
    const engine = await openEngine('cpu', { onWarning: (text) => warnings.push(text) });
    const double = (parameter) =>
      kernel('double', { x: parameter }, ({ x }) => ({ x: x.get().mul(2) }));
    const x = engine.buffer(Uint8ClampedArray.of(100, 200));
    engine.run(double(clamped(inout(u8))), 2, { x });
    expect([await x.read(), warnings]).toEqual([Uint8Array.of(200, 255), []]);
    const wrapping = double(inout(u8));
    for (let round = 0; round < 2; round++) engine.run(wrapping, 2, { x });
    const apart = (parameter) => kernel('apart', { x: parameter }, ({ x }, i) => x.put(i, 300));
    engine.run(apart(clamped(storage(u8))), 2, { x });
    engine.run(apart(storage(u8)), 2, { x });
    expect(warnings).toEqual(
      ['inout', 'storage'].map((role) => expect.stringContaining(`clamped(${role}(u8))`)),
    );
    await engine.dispose();
  });

  test('checkKernel takes their arrays, and sees a race on a byte but none on a word', () => {
    const copyFrom = (distance) =>
      kernel('copy', { x: storage(u8) }, ({ x }, i) => x.put(i, x.at(i.add(distance)).add(1)));
    expect(checkKernel(copyFrom(0), 7, { x: new Uint8Array(7) })).toEqual([]);
    const findings = checkKernel(copyFrom(1), 7, { x: new Uint8Array(7) });
    expect(findings.map(({ kind }) => kind).toSorted()).toEqual(['race', 'range']);
    for (const { at } of findings) expect(at).toContain('narrow.test.ts');
  });

  test('what has no meaning is refused', () => {
    const built = (body) => () => kernel('wrong', { x: input(f16), out: output(f16) }, body);
    expect(built(({ x }, i) => ({ out: x.at(i).add(f32(1)) }))).toThrow('expected f16 but got f32');
    expect(built(({ x }, i) => ({ out: f16(x.at(i).bitcast(f32)) }))).toThrow(
      'cannot bitcast f16 to f32',
    );
    expect(built((_, i) => ({ out: f16(i.to(u8)) }))).toThrow('cannot convert u32 to u8');
    expect(() => clamped(output(f16))).toThrow('clamped() takes');
    expect(() => struct({ colour: u8x4 })).toThrow('u8x4');
  });
});
