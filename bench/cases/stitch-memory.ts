import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import type { Benchmark } from '../harness.ts';
import { PEAK_MEMORY_FLAG, peakMegabytesIn } from '../peak-memory.ts';
import { CLI, inScratchFolder } from '../splat-scene.ts';

const [STEP_X, STEP_Y] = [1843.25, 1382.5];
const nameOf = (row: number, column: number): string => `img_r${row}_c${column}.tif`;

function shiftsOf(rows: number, columns: number): string {
  const lines = ['from,to,dx,dy,quality'];
  for (let tile = 0; tile < rows * columns; tile++) {
    const [row, column] = [Math.floor(tile / columns), tile % columns];
    const [name, quality] = [nameOf(row, column), ((tile * 7919) % 1000) / 1000];
    if (column > 0) lines.push(`${nameOf(row, column - 1)},${name},${STEP_X},0,${quality}`);
    if (row > 0) lines.push(`${nameOf(row - 1, column)},${name},0,${STEP_Y},${quality}`);
  }
  return lines.join('\n');
}

export default {
  title: 'Peak resident memory in placing tiles from a million shifts, with CSV and JSON output',
  run: (report) =>
    inScratchFolder(async (path) => {
      for (const [rows, columns] of [
        [708, 708],
        [1, 1_000_001],
      ]) {
        writeFileSync(path('shifts.csv'), shiftsOf(rows, columns));
        const flags = ['--out', path('at.csv'), '--backend', 'cpu', '--threads', '2', '--json'];
        const { status, stderr } = spawnSync(
          process.execPath,
          [PEAK_MEMORY_FLAG, CLI, 'stitch', path('shifts.csv'), ...flags],
          {
            encoding: 'utf8',
            stdio: ['ignore', 'ignore', 'pipe'],
          },
        );
        assert.equal(status, 0, stderr);
        const last = `${nameOf(rows - 1, columns - 1)},${STEP_X * (columns - 1)},${STEP_Y * (rows - 1)}\n`;
        assert.ok(readFileSync(path('at.csv'), 'utf8').endsWith(last));
        report.figure(`${rows} × ${columns} tiles`, peakMegabytesIn(stderr), 'MB', { atMost: 500 });
      }
    }),
} satisfies Benchmark;
