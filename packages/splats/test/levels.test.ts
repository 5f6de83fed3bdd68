import { buildGrid, C0, openScene } from '@isobit/splats';
import { afterAll, describe, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import {
  levelsOf,
  likenesses,
  plyBytes,
  randomSplats,
  render,
  sceneOf,
  splat,
  surfaceSplats,
  wallSplats,
} from './helpers.ts';

const cpu = await openEngine('cpu', { threads: 1 });
afterAll(() => cpu.dispose());

describe('generated levels', () => {
  test('keep a wall opaque, and its colour', async () => {
    const levels = await levelsOf(cpu, wallSplats(64), 4);
    expect(levels.map(({ length }) => length)).toEqual([4096, 2048, 1024, 512]);
    const view = { forward: [0, 0, -1], centre: [0.63, 0.63, 0], width: 1, pixels: 100 };
    for (const level of levels) {
      const image = render(level, view);
      const mean = (channel) =>
        image.reduce((sum, value, at) => sum + (at % 4 === channel ? value : 0), 0) / 1e4;
      expect(mean(3)).toBeGreaterThan(0.98);
      expect(mean(2)).toBeCloseTo(mean(3) * (0.5 + 0.3 * C0), 3);
    }
  });

  test('look truer than a thinned level of twice the count', async () => {
    const splats = surfaceSplats(4000, 1);
    const [, , quarter] = await levelsOf(cpu, splats, 3);
    const [merged, thinned] = likenesses(splats, [quarter, splats.filter((_, k) => k % 2)], 64);
    expect(merged).toBeGreaterThan(thinned + 3);
  });

  test('halve a scene of several blocks, even one whose splats share a centre', async () => {
    const splats = [...wallSplats(100), ...Array(66_001).fill(splat())];
    const grid = await buildGrid(cpu, await sceneOf([splats]), { lodCount: 3 });
    expect(grid.lods).toEqual([76_001, 38_001, 19_001].map((count) => ({ count, dropped: 0 })));
  });

  test('have no NaN, whatever the splats are', async () => {
    const odd = [
      { scale: [-Infinity, -Infinity, -Infinity] },
      { scale: [80, -80, 0] },
      { opacity: -Infinity },
      { opacity: Infinity },
      { rotation: [0, 0, 0, 0] },
      { position: [3e38, -3e38, 0] },
      { colour: [3e38, -3e38, 0] },
    ];
    const splats = [...odd, ...odd, { opacity: NaN }].map(splat);
    const grid = await buildGrid(cpu, await sceneOf([splats]), { lodCount: 5 });
    expect(grid.lods.map(({ count }) => count)).toEqual([14, 7, 4, 2, 1]);
  });

  test('are never empty, and give way to levels that the scene has', async () => {
    const one = await buildGrid(cpu, await sceneOf([[splat()]]), { lodCount: 3 });
    expect(one.cells[0].counts).toEqual([1, 1, 1]);
    const own = await buildGrid(cpu, await sceneOf([[splat()], [splat()]]), { lodCount: 5 });
    expect([own.lods.length, own.warnings.length]).toEqual([2, 1]);
  });
});

describe('a file that is named as a level', () => {
  const room = randomSplats(200, 0);
  const moved = (move) =>
    room.slice(0, 50).map((each) => ({ ...each, position: each.position.map(move) }));
  const among = (coarse) => [
    new File([plyBytes(room)], 'room.ply'),
    new File([plyBytes(coarse)], 'room_1.ply'),
  ];

  test('is one if it covers the same space with fewer splats', async () => {
    const files = among(randomSplats(50, 0, 2));
    expect(await openScene(files[0], { among: files })).toMatchObject({
      lods: [{ count: 200 }, { count: 50 }],
      warnings: [],
    });
  });

  const header = Buffer.from(plyBytes(room))
    .toString()
    .replace(/(?<=end_header\n).*/s, '');
  test.each([
    [/expected Gaussian splats.*not used as a level/, 'solid mesh'],
    [/not used as a level.*no splats/, header.replace('vertex 200', 'vertex 0')],
  ])('is left out if it holds no splats: %s', async (why, text) => {
    const files = [among(room)[0], new File([text], 'room_1.ply')];
    expect(await openScene(files[0], { among: files })).toMatchObject({
      lods: [{ count: 200 }],
      warnings: [expect.stringMatching(why)],
    });
  });

  test.each([
    [/has 300 splats/, randomSplats(300, 0, 2)],
    [/only a part/, room.toSorted((a, b) => a.position[0] - b.position[0]).slice(0, 80)],
    [/somewhere else/, moved((value) => value + 500)],
    [/somewhere else|another size/, moved((value) => value * 25)],
    [/another size/, moved((value) => value / 25)],
  ])('is not one, unless it is listed: %s', async (why, coarse) => {
    const files = among(coarse);
    expect(await openScene(files[0], { among: files })).toMatchObject({
      lods: [{ count: 200 }],
      warnings: [expect.stringMatching(why)],
    });
    expect((await openScene(files[0], { lods: [files[1]] })).lods).toHaveLength(2);
  });
});
