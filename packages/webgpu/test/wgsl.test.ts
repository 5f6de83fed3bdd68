import * as ir from '@isobit/ir';
import { f32, f32x2, f32x3, f32x4, input, kernel, output, storage, u32, uniform } from '@isobit/ir';
import { expect, test } from 'vitest';
import { WgslReflect } from 'wgsl_reflect/wgsl_reflect.module.js';
import { toWgsl, WGSL_TARGET } from '../src/index.ts';
import { fitRegions, plainRegions } from '../src/wgsl/arrangement.ts';
import { buildShader } from '../src/wgsl/shader.ts';
import { expectReference, openDevice, run, wordsOf } from './rig.ts';

const wgslOf = (built) => toWgsl(ir.lower(built, WGSL_TARGET));

const mixed = kernel(
  'mixed',
  {
    a: uniform(f32),
    b: uniform(f32x3),
    c: uniform(u32),
    d: uniform(f32x2),
    e: uniform(f32x4),
    x: input(f32),
    y: input(f32),
    unread: input(u32),
    z: input(f32),
    out: output(f32),
  },
  ({ a, b, c, d, e, x, y, z }, i) => ({
    out: a.add(b.z).add(d.y).add(e.w).add(x.at(c)).add(y.at(i)).add(z.at(i)),
  }),
);

test('bindings and uniform offsets are where WGSL puts them', () => {
  const lowered = ir.lower(mixed, WGSL_TARGET);
  const limits = { pageWords: 100, bindings: 4 };
  const regions = fitRegions('mixed', plainRegions(lowered), [10, 20, 999, 150, 100], limits);
  const { code, params } = buildShader(lowered, {
    workgroupSize: 64,
    deviceCount: true,
    launch: 'slice',
    fitting: [],
    pageWords: 100,
    regions,
  });
  const { uniforms, storage: bound } = new WgslReflect(code);
  expect(uniforms.map(({ group, binding, size }) => [group, binding, size])).toEqual([
    [0, 0, params.words * 4],
    [1, 4, 16],
  ]);
  expect(uniforms[0].members.map(({ name, offset }) => [name, offset])).toEqual(
    params.fields.map(({ name, offset }) => [name, offset * 4]),
  );
  expect(bound.map(({ name, group, binding, access }) => [name, group, binding, access])).toEqual([
    ['z_page0', 1, 0, 'read'],
    ['z_page1', 1, 1, 'read'],
    ['out', 1, 2, 'read_write'],
    ['pooled_inputs', 1, 3, 'read'],
  ]);
});

test('aligned runs are vectors in storage, and others are not', async () => {
  const runs = (step) =>
    kernel('runs', { x: input(u32), out: output(u32, { slot: step }) }, ({ x, out }, i) =>
      out.set(x.vectorAt(i.mul(step), 4).add(x.at(i))),
    );
  expect(wgslOf(runs(4))).toMatch(/x: array<vec4u>;\n.*out: array<vec4u>/);
  expect(wgslOf(runs(5))).toMatch(/x: array<u32>;\n.*out: array<u32>/);
  const device = await openDevice();
  for (const length of [13, 14, 15, 16]) {
    const contents = [wordsOf(length, (k) => k + 1), wordsOf(29 - length, () => 99)];
    await expectReference(device, runs(4), 6, contents);
  }
});

test('only barriers that can follow a shared store wait for storage', async () => {
  const body = (share) => (buffers, i) => {
    const tile = ir.workgroupArray(u32, 32);
    tile.put(ir.localIndex(), i);
    ir.barrier();
    if (share) buffers.shared.put(i, tile.at(ir.localIndex().xor(1)));
    ir.barrier();
    return { out: share ? buffers.shared.at(i.xor(31)) : tile.at(3) };
  };
  const [sharing, apart] = [true, false].map((share) =>
    kernel('meet', { shared: storage(u32), out: output(u32) }, body(share), { workgroupSize: 32 }),
  );
  expect(
    wgslOf(sharing)
      .match(/\w+Barrier/g)
      .join(),
  ).toBe('workgroupBarrier,storageBarrier,workgroupBarrier');
  expect(wgslOf(apart)).not.toContain('storageBarrier');
  await expectReference(await openDevice(), sharing, 64, [Array(64).fill(0), Array(64).fill(0)]);
});

test('names that WGSL or the generated code has taken, and text that is no name, still compile', async () => {
  const names = [
    'select',
    'params',
    'index',
    'value',
    'loop',
    'vec4u',
    'x */ fn\n',
    '__é',
    'x_get',
  ];
  const parameters = {
    ...Object.fromEntries(names.map((name) => [name, input(u32)])),
    x: input(u32),
    count: uniform(u32),
    x_length: uniform(u32),
    out: output(u32),
  };
  const awkward = kernel('a\n@compute', parameters, (handles, i) => ({
    out: [...names, 'x'].reduce(
      (sum, name) => sum.mul(3).add(handles[name].at(i)).named(name),
      handles.count.add(handles.x_length).named('guard'),
    ),
  }));
  const contents = Array.from({ length: 11 }, (_, slot) => [slot, slot + 1]);
  await expectReference(await openDevice(), awkward, 2, contents, [100, 7]);
});

test('comparisons side by side are not read as a template', async () => {
  const pair = kernel('pair', { x: input(u32), out: output(ir.u32x2) }, ({ x }, i) => ({
    out: ir.select(ir.construct('boolx2', [i.lt(x.length), i.gt(1)]), ir.u32x2(1, 2), 7),
  }));
  await expectReference(await openDevice(), pair, 3, [[0], Array(6).fill(0)]);
});

test('constants with no literal keep their bits', async () => {
  const values = [-0, Infinity, -Infinity, NaN, 3.4028234663852886e38, -1.5];
  const constants = kernel(
    'constants',
    { floats: output(f32, { slot: values.length }), least: output(ir.i32) },
    ({ floats }) => {
      values.forEach((value, position) => floats.set(value, position));
      return { least: -0x80000000 };
    },
  );
  expect(await run(await openDevice(), constants, 1, [values.map(() => 1), [1]])).toEqual([
    Uint32Array.of(0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 0x7f7fffff, 0xbfc00000),
    Uint32Array.of(0x80000000),
  ]);
});

test('a native operation compiles on constants that WGSL would refuse', async () => {
  const native = kernel('native', { out: output(f32x2) }, () => ({
    out: f32x2(ir.apply('nativeSqrt', f32(4)), ir.apply('nativeLog', f32(0))),
  }));
  const [out] = await run(await openDevice(), native, 1, [[0, 0]], [], { fast: true });
  expect(new Float32Array(out.buffer)[0]).toBeCloseTo(2, 5);
});

test.for([{ bindings: 8 }, { bindings: 1 }, { bindings: 1000, bindingBytes: 16 }])(
  'signed atomics and contended exchanges hold with limits of %o',
  async (limits) => {
    const parameters = { extremes: ir.atomic(ir.i32), turns: ir.atomic(u32), out: output(u32) };
    const contend = kernel('contend', parameters, ({ extremes, turns }, i) => {
      const signed = i.bitcast('i32').sub(10);
      extremes.update('min', 0, signed);
      extremes.update('max', 5, signed);
      ir.loop(() => {
        const seen = turns.at(0);
        ir.when(turns.compareExchange(0, seen, seen.add(1)).eq(seen), ir.breakLoop);
      });
      return { out: turns.update('add', 1, 1).add(3) };
    });
    const contents = [[0, 0, 0, 0, 0, -99], [0], [0]];
    expect(await run(await openDevice({ limits }), contend, 500, contents)).toEqual([
      Uint32Array.of(-10, 0, 0, 0, 0, 489),
      Uint32Array.of(500),
      Uint32Array.of(3),
    ]);
  },
);
