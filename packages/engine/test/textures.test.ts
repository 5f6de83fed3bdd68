import { checkKernel } from '@isobit/conformance/testing';
import {
  construct,
  deserialiseKernel,
  f32,
  f32x2,
  f32x4,
  input,
  invocationId,
  kernel,
  output,
  sampler,
  serialiseKernel,
  texture,
  TEXTURE_FORMATS,
  u32,
  u32x4,
  uniform,
} from '@isobit/ir';
import * as lang from 'isobit/lang';
import { expect, test } from 'vitest';
import { onEachBackend, onEachBackendIfDeep, openEngine } from '../../../test/engines.ts';
import {
  copyBufferToTexture,
  copyTextureToBuffer,
  copyTextureToTexture,
  createTexture,
  storageTexture,
  translators,
} from '../src/index.ts';

const times = (length, item) => Array.from({ length }, (_, k) => item(k));
const list = async (texels, options) => [...(await texels.read(options))];

const halve = kernel(
  'halve',
  { finer: texture(), soft: sampler(), coarser: storageTexture('r32float') },
  ({ finer, soft, coarser }) => {
    const { xy } = invocationId();
    coarser.store(xy, finer.sample(soft, xy.to(f32).add(0.5).div(coarser.size().to(f32))));
  },
);
const LINEAR = { magFilter: 'linear' };

onEachBackend('textures', (setup) => {
  test('each level is made from the one before, in one texture', async () => {
    const { engine } = setup;
    const data = Float32Array.from(times(32, (k) => k));
    const chain = createTexture(engine, {
      format: 'r32float',
      size: [8, 4],
      mipLevelCount: 4,
      data,
    });
    const level = (baseMipLevel) => chain.view({ baseMipLevel, mipLevelCount: 1 });
    for (const k of [1, 2, 3])
      engine.run(halve, [8, 8], { finer: level(k - 1), soft: LINEAR, coarser: level(k) });
    expect(await Promise.all(times(4, (mipLevel) => list(chain, { mipLevel })))).toEqual([
      [...data],
      [4.5, 6.5, 8.5, 10.5, 20.5, 22.5, 24.5, 26.5],
      [13.5, 17.5],
      [15.5],
    ]);
  });

  test('stores of single bytes keep their neighbours, and the last of several wins', async () => {
    const { engine } = setup;
    const marks = createTexture(engine, {
      format: 'r8uint',
      size: [5, 2],
      data: new Uint8Array(10).fill(9),
    });
    const mark = kernel('mark', { marks: storageTexture('r8uint') }, ({ marks }, i) =>
      marks.store([i.rem(4).mul(2).to('i32').sub(2), 1], u32x4(i.mul(40))),
    );
    engine.run(mark, 8, { marks });
    expect(await list(marks)).toEqual([9, 9, 9, 9, 9, 200, 9, 240, 9, 255]);
  });
});

onEachBackendIfDeep('textures', (setup) => {
  const count = kernel(
    'count',
    {
      step: uniform(u32),
      cells: storageTexture('r32uint', { dimension: '3d', access: 'read_write' }),
    },
    ({ step, cells }, i) => {
      const id = invocationId();
      cells.store(id, cells.load(id).add(step).add(i));
    },
  );

  test.each([[[3, 2, 2]], [[8, 4, 4]], [[2, 5, 1]], [[1, 1, 1]]])(
    'a dispatch of %j changes just the texels that it covers',
    async ([width, height, depth]) => {
      const { engine } = setup;
      const data = new Uint32Array(12).fill(7);
      const cells = createTexture(engine, {
        format: 'r32uint',
        dimension: '3d',
        size: [3, 2, 2],
        data,
      });
      engine.run(count, [width, height, depth], { step: 100, cells });
      const expected = times(12, (k) => {
        const [x, y, z] = [k % 3, Math.floor(k / 3) % 2, Math.floor(k / 6)];
        return x < width && y < height && z < depth ? 107 + x + width * (y + height * z) : 7;
      });
      expect(await list(cells)).toEqual(expected);
    },
  );

  test('a recorded program swaps its textures, and a stored kernel runs', async () => {
    const { engine } = setup;
    const shift = kernel(
      'shift',
      { by: uniform(f32), from: texture(), modes: sampler(), to: storageTexture('rgba16float') },
      ({ by, from, modes, to }, i) =>
        to.store([i, 0], from.sample(modes, [i.to(f32).add(by).div(4), 0])),
    );
    const stored = deserialiseKernel(serialiseKernel(shift));
    const data = Float32Array.from(times(16, (k) => k));
    const [from, to] = engine.scope(() =>
      times(2, () => createTexture(engine, { format: 'rgba16float', size: [4], data })),
    );
    let by = 0;
    const program = engine.record(() => {
      engine.run(stored, 4, { by: () => by, from, modes: { addressModeU: 'repeat' }, to });
      engine.swap(from.texels, to.texels);
    });
    for (by of [1.5, 2.5]) program.run();
    expect([...(await from.readValues())]).toEqual(times(16, (k) => (k + 12) % 16));
    expect(await checkKernel(program)).toEqual([]);
  });

  test('marked code takes plain numbers, lists and vectors', async () => {
    const { engine } = setup;
    const edges = lang.kernel(
      'edges',
      { image: texture('2d-array'), modes: sampler(), out: storageTexture('rg32float') },
      ({ image, modes, out }, i) => {
        'use kernel';
        const size = image.size();
        let sum = 0;
        for (let dx = -1; dx <= 1; dx++)
          sum += image.load([i + dx, 0], { layer: image.layers - 1 }).r;
        const middle = image.sample(modes, [(i + 1) / size.x, 0.5], {
          layer: i - 1,
          offset: [-1, 0],
        });
        if (i < size.x) out.store([Math.floor(i * 1.25), 0], [sum, middle.r, 0, 0]);
      },
    );
    const data = Float32Array.of(1, 2, 4, 8, 16, 32);
    const image = createTexture(engine, { format: 'r32float', size: [3, 1, 2], data });
    const out = createTexture(engine, { format: 'rg32float', size: [3] });
    engine.run(edges, 5, { image, modes: LINEAR, out });
    expect(await list(out)).toEqual([24, 1, 56, 1.5, 48, 24]);
  });

  test('outside a texture its bits are zero, and no place is out of range for a sampler', async () => {
    const { engine } = setup;
    const probe = kernel(
      'probe',
      { image: texture(), modes: sampler(), places: input(f32), out: output(f32x4, { slot: 2 }) },
      ({ image, modes, places, out }, i) => {
        const k = i.to('i32');
        out.set(image.load([k.sub(1), 0], { level: i.eq(4).to(u32) }));
        out.set(image.sample(modes, [places.at(i), places.at(i)], { level: places.at(i) }), 1);
      },
    );
    const image = createTexture(engine, {
      format: 'r8unorm',
      size: [2, 2],
      data: Uint8Array.of(255, 51, 102, 0),
    });
    const places = engine.buffer(Float32Array.of(NaN, -Infinity, Infinity, 1e-42, 3e38));
    const values = await engine.run(probe, 5, { image, modes: LINEAR, places }).out.read();
    const reds = [0, 1, 1, 1, 0.2, 0, 0, 1, 0, 0];
    expect(values).toEqual(Float32Array.from(reds.flatMap((red) => [red, 0, 0, 1])));
  });

  test('an infinite half float spreads only as far as its weight', async () => {
    const { engine } = setup;
    const scan = kernel(
      'scan',
      { row: texture('1d'), soft: sampler(), out: output(f32x2) },
      ({ row, soft }, i) => ({
        out: row.sample(soft, i.add(1).to(f32).div(8)).ga,
      }),
    );
    const data = Float32Array.of(0, 1, 0, 2, 0, Infinity, 0, -Infinity);
    const row = createTexture(engine, { format: 'rg16float', dimension: '1d', size: [4], data });
    const greens = [1, 1.5, 2, Infinity, Infinity, NaN, -Infinity, -Infinity];
    expect([...(await engine.run(scan, 8, { row, soft: LINEAR }).out.read())]).toEqual(
      greens.flatMap((green) => [green, 1]),
    );
  });

  const smallFloat = (code, kept) =>
    code >> kept
      ? (1 + (code % 2 ** kept) / 2 ** kept) * 2 ** ((code >> kept) - 15)
      : code * 2 ** (-14 - kept);
  const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);

  test.each([
    ['r8unorm', 256, (code) => code / 255],
    ['r8snorm', 128, (code) => code / 127],
    ['r16unorm', 65536, (code) => code / 65535],
    ['r16snorm', 32768, (code) => code / 32767],
    ['rgb10a2unorm', 1024, (code) => code / 1023],
    ['rg11b10ufloat', 31 << 6, (code) => smallFloat(code, 6)],
    ['rgba8unorm-srgb', 256, (code) => linear(code / 255), 1e-6],
  ])(
    'every code of %s has its value, and is the nearest to what is near that',
    async (format, codes, valueOf, error = 0) => {
      const { bytes, bits } = TEXTURE_FORMATS[format];
      const all = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[bytes].from(
        times(codes, (k) => k),
      );
      const row = createTexture(setup.engine, {
        format,
        size: [codes],
        data: new DataView(all.buffer),
      });
      const values = await row.readValues();
      const isOff = (code) =>
        !(
          Math.abs(values[code * bits.length] - Math.fround(valueOf(code))) <=
          error * valueOf(code)
        );
      expect([...all].filter(isOff)).toEqual([]);
      for (const nudge of [-0.45, 0, 0.45]) {
        const near = (code) =>
          valueOf(code) +
          Math.abs(nudge) * (valueOf(Math.max(code + Math.sign(nudge), 0)) - valueOf(code));
        row.write(values.map((value, at) => (at % bits.length ? value : near(at / bits.length))));
        expect(
          new all.constructor((await row.read()).buffer).findIndex((code, k) => code !== k),
        ).toBe(-1);
      }
    },
  );

  test.each([
    ['rgba8unorm', [NaN, -1, 7, 0.5], [0, 0, 1, 128 / 255]],
    ['rgba8snorm', [NaN, -Infinity, -0.5, 1e-40], [0, -1, -64 / 127, 0]],
    [
      'rg11b10ufloat',
      [NaN, Infinity, 1e9, -1, 1e-9, 1 + 3 / 64],
      [NaN, Infinity, 64512, 0, 0, 1.0625],
    ],
    [
      'rgb9e5ufloat',
      [NaN, 1e9, 200, 511.75, 3, 1, 2 ** -24, 2 ** -26, -1, 1, 0.5, 1 / 3],
      [0, 65408, 256, 512, 4, 0, 2 ** -24, 0, 0, 1, 0.5, 85 / 256],
    ],
  ])('%s rounds and clamps %j', async (format, given, expected) => {
    const size = [given.length / TEXTURE_FORMATS[format].bits.length];
    const stored = createTexture(setup.engine, { format, size, data: Float32Array.from(given) });
    expect(await stored.readValues()).toEqual(Float32Array.from(expected));
  });

  test('an image fills red, green and blue in either order, or a part of a texture', async () => {
    const data = { width: 2, height: 1, data: Uint8ClampedArray.of(1, 2, 3, 4, 5, 6, 7, 8) };
    expect(await list(createTexture(setup.engine, { format: 'bgra8unorm', data }))).toEqual([
      3, 2, 1, 4, 7, 6, 5, 8,
    ]);
    const atlas = createTexture(setup.engine, { size: [3, 2] });
    atlas.write(data, { origin: [1, 1] });
    expect(await list(atlas)).toEqual([...Array(16).fill(0), ...data.data]);
  });

  test.each(['r8uint', 'rg8uint', 'r32uint', 'rgba32uint'])(
    'boxes of %s are copied',
    async (format) => {
      const { engine } = setup;
      const { bytes } = TEXTURE_FORMATS[format];
      const source = new Uint8Array(64 * bytes).map((_, at) => 1 + (at % 251));
      const layers = createTexture(engine, { format, size: [10, 8, 4], mipLevelCount: 2 });
      const size = [3, 2, 2];
      const from = { offset: 3 * bytes, bytesPerRow: 7 * bytes, rowsPerImage: 3 };
      const to = { offset: bytes, bytesPerRow: 5 * bytes, rowsPerImage: 4 };
      const small = { texture: layers, mipLevel: 1, origin: [2, 1, 1] };
      const large = { texture: layers, origin: [5, 6, 2] };
      const target = engine.allocate(u32, 16 * bytes, 0xfefefefe);
      copyBufferToTexture(
        { buffer: engine.buffer(new Uint32Array(source.buffer)), ...from },
        small,
        size,
      );
      copyTextureToTexture(small, large, size);
      copyTextureToBuffer(large, { buffer: target, ...to }, size);

      const [inBuffer, inLevel] = [
        new Uint8Array(64 * bytes).fill(0xfe),
        new Uint8Array(80 * bytes),
      ];
      for (const [z, y] of times(4, (k) => [k >> 1, k & 1])) {
        const row = source.subarray((3 + 7 * (y + 3 * z)) * bytes).subarray(0, 3 * bytes);
        inBuffer.set(row, (1 + 5 * (y + 4 * z)) * bytes);
        inLevel.set(row, (2 + 5 * (1 + y + 4 * (1 + z))) * bytes);
      }
      const levelBytes = async () => new Uint8Array((await layers.read({ mipLevel: 1 })).buffer);
      expect([new Uint8Array((await target.read()).slice().buffer), await levelBytes()]).toEqual([
        inBuffer,
        inLevel,
      ]);
      layers.write(new Uint8Array(80 * bytes), { mipLevel: 1 });
      layers.write(source, { mipLevel: 1, origin: small.origin, size, ...from });
      expect(await levelBytes()).toEqual(inLevel);
    },
  );
});

test('a texel for each invocation is one plain pass on a device with no free stores', async () => {
  const engine = await openEngine('cpu', { without: ['stores', 'atomics'], profile: true });
  const [finer, coarser] = times(2, () =>
    createTexture(engine, { format: 'r32float', size: [30, 20] }),
  );
  await engine.profile({ reset: true });
  engine.run(halve, [32, 24], { finer, soft: LINEAR, coarser });
  expect((await engine.profile()).kernels.map(({ name }) => name)).toEqual(['halve']);
  expect((await engine.report(halve)).lowerings).toEqual([]);
  expect(await translators.glsl(halve, {})).toHaveLength(1);
  await engine.dispose();
});

test('mistakes are named, and leak nothing', async () => {
  const engine = await openEngine('cpu');
  const make = (options) => createTexture(engine, { format: 'r32float', size: [4, 4], ...options });
  const [finer, coarser, mipped] = [make(), make(), make({ mipLevelCount: 2 })];
  const [whole, layers, gone] = [make({ format: 'r32uint' }), make({ size: [4, 4, 2] }), make()];
  gone.dispose();
  const run = (args) => () => engine.run(halve, [4, 4], { finer, soft: {}, coarser, ...args });
  const build = (body) => () => kernel('k', { t: texture(), s: sampler() }, body);
  const { liveBytes } = await engine.profile();
  for (const [act, message] of [
    [run({ finer: undefined }), '"finer" must be a texture; it is missing'],
    [run({ finer: gone }), '"finer" has been disposed of'],
    [run({ finer: whole }), 'read as f32, which r32uint does not hold'],
    [run({ finer: layers }), 'a 2d texture has one layer'],
    [run({ coarser: whole }), 'declared as r32float, not r32uint'],
    [run({ coarser: mipped }), 'a storage texture has one level'],
    [run({ coarser: finer }), 'share texels'],
    [run({ soft: { magFilter: 'cubic' } }), 'has cubic as its magFilter'],
    [run({ soft: { filter: 'linear' } }), 'has no option "filter"'],
    [run({ soft: { compare: 'less' } }), 'takes no compare function'],
    [run({ soft: { lodMinClamp: 2, lodMaxClamp: 1 } }), 'lodMinClamp <= lodMaxClamp'],
    [run({ other: 1 }), 'no parameter "other"'],
    [() => make({ format: 'bc1-rgba-unorm' }), 'not bc1-rgba-unorm'],
    [() => make({ mipLevelCount: 4 }), 'from 1 to 3, not 4'],
    [() => make({ dimension: 'cube' }), 'six square layers'],
    [() => make({ data: new Float32Array(15) }), 'take 64 bytes of r32float, not 60'],
    [() => make({ data: new Uint32Array(16) }), 'takes a Float32Array or bytes'],
    [() => finer.view({ format: 'r32uint' }), 'cannot be seen as r32uint'],
    [() => finer.view({ dimension: '3d' }), 'cannot be seen as 3d'],
    [
      () => finer.write(new Float32Array(4), { origin: [3, 3], size: [2, 2] }),
      'do not lie in level 0',
    ],
    [() => copyTextureToBuffer({ texture: finer }, { buffer: whole.texels, offset: 4 }), 'only 64'],
    [() => copyTextureToTexture({ texture: finer }, { texture: whole }), 'cannot copy r32float'],
    [() => checkKernel(halve, 1, {}), 'record a run of it'],
    [
      build(({ t }, i) => void t.load(i)),
      /textures.test.ts:\d+:\d+: "t" is 2d, so a position has 2/,
    ],
    [build(({ t }) => void t.load([0, 0], { layer: 0 })), 'takes no layer'],
    [build(({ t }) => void t.load(construct('f32x2', [0, 0]))), 'expected i32 but got f32'],
    [build(({ t, s }) => void t.sampleCompare(s, [0, 0], 0)), 'comparisonSampler()'],
  ])
    expect.soft(act).toThrow(message);
  expect((await engine.profile()).liveBytes).toBe(liveBytes);
  await engine.dispose();
});
