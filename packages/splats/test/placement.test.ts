import {
  buildGrid,
  openScene,
  transformScene,
  writeSplats,
  writeStreamedSog,
  writeTiles,
} from '@isobit/splats';
import { openLcc } from '@isobit/splats/lcc';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import {
  axesOf,
  colourOf,
  convert,
  manifestIn,
  ply,
  plyProperties,
  randomSplats,
  read,
  reopened,
  sceneOf,
  splat,
  splatsOf,
} from './helpers.ts';

const cpu = await openEngine('cpu', { threads: 1 });
afterAll(() => cpu.dispose());

const close = (values, digits = 4) => values.map((value) => expect.closeTo(value, digits));

describe('survey coordinates', () => {
  const places = Array.from({ length: 20 }, (_, k) => [
    500_000 + 0.02 * k,
    5_400_000 + 0.02 * k,
    100,
  ]);
  const fileOf = (positions, format) =>
    ply(
      { vertex: positions.map((position) => plyProperties(splat({ position }))) },
      { format, typeOf: (name) => (name.length === 1 ? 'double' : 'float') },
    );
  const surveyed = async () => transformScene(await openScene(fileOf(places)), { epsg: 32632 });
  async function expectPlaces(file, expected = places) {
    const found = (await splatsOf(file)).map(({ position }) =>
      position.map((value, k) => value + file.offset[k]),
    );
    expect(found.sort((a, b) => a[0] - b[0])).toEqual(expected.map((place) => close(place, 3)));
  }

  test.each(['ascii', 'binary_big_endian'])('are read from %s', async (format) =>
    expectPlaces((await openScene(fileOf(places, format))).lods[0]),
  );

  test("pass through LCC's offset and EPSG code", async () => {
    const { files } = await convert(cpu, surveyed());
    expect(manifestIn(files)).toMatchObject({ offset: [500_000, 5_400_000, 0], epsg: 32632 });
    await expectPlaces((await openLcc(files)).lods[0]);
  });

  test.each([
    ['index.json', writeTiles],
    ['lod-meta.json', writeStreamedSog],
  ])('pass through %s', async (name, write) => {
    const { files } = await convert(cpu, surveyed(), {}, write);
    const [file] = (await reopened(files, name)).lods;
    expect(file.epsg).toBe(32632);
    await expectPlaces(file);
  });

  test.each(['a.ply', 'a.compressed.ply', 'a.sog'])('pass through %s', async (name) => {
    const files = new Map();
    await writeSplats(cpu, (await surveyed()).lods[0], files, name);
    const [file] = (await reopened(files, name)).lods;
    expect(file.epsg).toBe(32632);
    await expectPlaces(file);
  });

  test('are said to be lost in SPZ', async () => {
    const { warnings } = await writeSplats(cpu, (await surveyed()).lods[0], new Map(), 'a.spz');
    expect(warnings.join()).toMatch(/EPSG 32632.*500000, 5400000/);
  });

  test('of a level with another origin join those of the scene', async () => {
    const far = [[500_400.013, 5_400_300.017, 100]];
    const { files } = await convert(cpu, openScene(fileOf(places), { lods: [fileOf(far)] }));
    await expectPlaces((await openLcc(files)).lods[1], far);
  });

  test('come from a translation, and go with one', async () => {
    const near = places.map(([x, y, z]) => splat({ position: [x - 500_000, y - 5_400_000, z] }));
    const there = await transformScene(await sceneOf([near]), {
      translate: [500_000, 5_400_000, 0],
    });
    await expectPlaces(there.lods[0]);
    const back = await transformScene(await surveyed(), { translate: [-500_000, -5_400_000, 0] });
    expect([back.lods[0].offset, back.lods[0].epsg]).toEqual([undefined, undefined]);
    expect((await splatsOf(back.lods[0]))[19].position).toEqual(close([0.38, 0.38, 100]));
  });
});

describe('a transform', () => {
  const splats = randomSplats(30, 3);
  const turnAbout = (axis, degrees) => (vector) => {
    const [cos, sin] = [Math.cos, Math.sin].map((f) => f((degrees * Math.PI) / 180));
    const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    return vector
      .with(u, cos * vector[u] - sin * vector[v])
      .with(v, sin * vector[u] + cos * vector[v]);
  };

  test('turns, scales and moves centres and shapes, and each side keeps its colour', async () => {
    const options = { rotate: [20, -50, 110], scale: 2, translate: [1, 2, 3] };
    const turn = (vector) =>
      options.rotate.reduce((v, angle, axis) => turnAbout(axis, angle)(v), vector);
    const found = await splatsOf((await transformScene(await sceneOf([splats]), options)).lods[0]);
    splats.forEach((given, k) => {
      expect(found[k].position).toEqual(
        close(turn(given.position).map((value, axis) => 2 * value + axis + 1)),
      );
      expect(axesOf(found[k]).flat()).toEqual(
        close(
          axesOf(given)
            .flatMap(turn)
            .map((value) => 2 * value),
        ),
      );
      expect(colourOf(found[k], turn(given.position))).toEqual(
        close(colourOf(given, given.position)),
      );
    });
  });

  test.each([
    ['x', [1, 0, 0]],
    ['-x', [-1, 0, 0]],
    ['y', [0, 1, 0]],
    ['-y', [0, -1, 0]],
    ['-z', [0, 0, -1]],
  ])('brings %s up to z', async (up, position) => {
    const scene = await transformScene(await sceneOf([[splat({ position })]]), { up });
    expect((await splatsOf(scene.lods[0]))[0].position).toEqual(close([0, 0, 1], 9));
  });

  test('crops every level after it has moved them, and not the environment', async () => {
    const crop = { min: [100, -Infinity, -20], max: [130, Infinity, 50] };
    const levels = [splats, splats.slice(9)];
    const scene = await transformScene(await sceneOf(levels, splats), {
      translate: [100, 0, 0],
      crop,
    });
    for (const [lod, level] of levels.entries()) {
      const inside = level.filter(({ position: [x, , z] }) => x >= 0 && x <= 30 && z >= -20);
      expect((await splatsOf(scene.lods[lod])).map(({ sh }) => sh)).toEqual(
        inside.map(({ sh }) => sh),
      );
    }
    expect(scene.environment.count).toBe(30);
  });

  test.each([
    [{ up: 'w' }, /up must be one of/],
    [{ rotate: [1, 2] }, /rotate/],
    [{ scale: 0 }, /scale/],
    [{ crop: { min: [1, 1, 1], max: [0, 2, 2] } }, /crop must/],
    [{ crop: { min: [90, 0, 0], max: [99, 9, 9] } }, /none of its splats/],
  ])('refuses %j', async (options, message) => {
    await expect(transformScene(await sceneOf([splats]), options)).rejects.toThrow(message);
  });
});

test('a scene that stands on y is pointed out, until it is turned', async () => {
  const ground = randomSplats(200, 0).map(({ position: [x, y, z] }) =>
    splat({ position: [x, y / 20, z] }),
  );
  const scene = await sceneOf([ground]);
  expect((await buildGrid(cpu, scene)).warnings).toEqual([expect.stringMatching(/--up y/)]);
  expect((await buildGrid(cpu, await transformScene(scene, { up: 'y' }))).warnings).toEqual([]);
});

test.each([
  ['no axes', 0, [1, -2, -3]],
  ['left, down, back', 1, [-1, 2, -3]],
  ['right, up, back', 4, [1, -2, -3]],
  ['right, down, front', 6, [1, 2, 3]],
  ['left, up, front', 7, [-1, -2, 3]],
])('SPZ whose extension names %s', async (_, code, position) => {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const body = Buffer.of(0, 16, 0, 0, 32, 0, 0, 48, 0, 200, ...Array(9).fill(128));
  const extensions = words(0x12340001, 4, 6, 0xadbe0003, 4, code);
  const bytes = gzipSync(Buffer.concat([words(0x5053474e, 2, 1, 0x020c00), body, extensions]));
  expect((await read(bytes))[0].position).toEqual(position);
  expect((await read(bytes, { keepAxes: true }))[0].position).toEqual([1, 2, 3]);
});
