import {
  buildGrid,
  openScene,
  openSplats,
  readCells,
  transformScene,
  writeSplats,
  writeStreamedSog,
  writeTiles,
} from '@isobit/splats';
import { openLcc, writeLcc } from '@isobit/splats/lcc';
import { existsSync, readdirSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { plyBytes, scratchFolder, surfaceSplats } from './helpers.ts';

const cpu = await openEngine('cpu', { threads: 1 });
afterAll(() => cpu.dispose());

const bytes = plyBytes(surfaceSplats(60, 1));
const scene = await openScene(bytes);
const grid = await buildGrid(cpu, scene, { lodCount: 2 });
const reason = new Error('stop');

const JOBS = {
  buildGrid: (_, options) => buildGrid(cpu, scene, { ...options, lodCount: 3 }),
  async readCells(_, options) {
    for await (const chunk of readCells(cpu, grid, options)) void chunk;
  },
  writeLcc: (to, options) => writeLcc(cpu, grid, to, options),
  writeTiles: (to, options) => writeTiles(cpu, grid, to, options),
  writeStreamedSog: (to, options) => writeStreamedSog(cpu, grid, to, options),
  ...Object.fromEntries(
    ['a.ply', 'a.compressed.ply', 'a.spz', 'a.sog'].map((name) => [
      name,
      (to, options) => writeSplats(cpu, scene.lods[0], to, name, options),
    ]),
  ),
};

test.each(Object.entries(JOBS))(
  '%s stops at every report, and leaves no buffer or file',
  async (_, job) => {
    const path = scratchFolder();
    const common = { chunkSize: 25, palette: 40 };
    let reports = 0;
    await job(path('whole'), { ...common, onProgress: () => reports++ });
    expect(reports).toBeGreaterThan(2);
    for (let stop = 0; stop <= reports; stop++) {
      const controller = new AbortController();
      let left = stop;
      const onProgress = () => left-- === 0 && controller.abort(reason);
      onProgress();
      await expect(
        job(path('out'), { ...common, signal: controller.signal, onProgress }),
      ).rejects.toBe(reason);
      expect(existsSync(path('out')) ? readdirSync(path('out')) : []).toEqual([]);
      expect((await cpu.profile()).liveBytes).toBe(0);
    }
  },
);

test.each([
  ['openSplats', (signal) => openSplats(bytes, { signal })],
  ['openScene', (signal) => openScene(bytes, { signal })],
  ['openLcc', (signal) => openLcc(new Map(), { signal })],
  ['transformScene', (signal) => transformScene(scene, { signal })],
])('%s takes a signal', (_, job) => expect(job(AbortSignal.abort(reason))).rejects.toBe(reason));

test('a timer stops a crop of a file that is all in memory', async () => {
  const [file] = scene.lods;
  const rows = new Float32Array(1000 * file.layout.stride);
  function* chunks() {
    for (;;) yield rows;
  }
  const [signal, crop] = [AbortSignal.timeout(20), { min: [0, 0, 0], max: [1, 1, 1] }];
  await expect(transformScene({ lods: [{ ...file, chunks }] }, { crop, signal })).rejects.toThrow(
    /timeout/,
  );
});
