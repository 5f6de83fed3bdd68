import { buildGrid, openScene } from '@isobit/splats';
import { writeLcc } from '@isobit/splats/lcc';
import { appendFileSync, createReadStream, truncateSync, writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { ply, plyProperties, randomSplats, scratchFolder } from './helpers.ts';

test('a file of 4.5 GB is read to its last splat', async () => {
  const [path, count] = [scratchFolder(), 18_000_000];
  const vertex = [plyProperties({ ...randomSplats(1, 3)[0], position: [100, 7, 8] })];
  const bytes = ply({ vertex }, { edit: (text) => text.replace('vertex 1', `vertex ${count}`) });
  // All other rows are a hole in the file, and so are splats at the origin.
  writeFileSync(path('huge.ply'), bytes.subarray(0, -248));
  truncateSync(path('huge.ply'), bytes.length + 248 * (count - 2));
  appendFileSync(path('huge.ply'), bytes.subarray(-248));

  const engine = await openEngine('cpu');
  const grid = await buildGrid(engine, await openScene(path('huge.ply')));
  await writeLcc(engine, grid, path('out'), { sh: false }).finally(() => engine.dispose());
  expect(grid.cells).toEqual([
    { x: 0, y: 0, counts: [count - 1] },
    { x: 3, y: 0, counts: [1] },
  ]);
  const last = await buffer(createReadStream(path('out', 'data.bin'), { start: 32 * (count - 1) }));
  expect([last.length, ...[0, 4, 8].map((at) => last.readFloatLE(at))]).toEqual([32, 100, 7, 8]);
});
