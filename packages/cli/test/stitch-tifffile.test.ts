/** Tiles that tifffile wrote give mosaics that it reads back. */
import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { condaFile } from '../../../scripts/drivers.ts';
import { commandLine } from './cli.ts';

const { json, path } = commandLine();
const python = process.env.ISOBIT_PYTHON ?? condaFile('bin/python');
const script = fileURLToPath(new URL('tifffile_scans.py', import.meta.url));
const hasTifffile = spawnSync(python, ['-c', 'import tifffile']).status === 0;
if (!hasTifffile)
  process.stderr.write('tifffile is absent, so its test is skipped: run scripts/setup.\n');

const plain = { isEqual: true, isPyramid: false, axes: 'YX' };
const ome = { isEqual: true, isPyramid: true, axes: 'CYX' };
const named = { ...ome, PhysicalSizeX: 0.25, Channel: [{ Name: 'DAPI' }, { Name: 'α & β' }] };
const EXPECTED = {
  imagej: {
    ...ome,
    axes: 'ZCYX',
    PhysicalSizeY: 0.5,
    PhysicalSizeZ: 3,
    brightest: [0xffff, 0, 0xffff],
    Channel: [{ Color: 0xff00ffff | 0 }, { Color: 0x00ff00ff }],
  },
  ome: { ...named, axes: 'ZCYX' },
  stage: named,
  series: named,
  samples: ome,
  manager: { ...ome, axes: 'YX', PhysicalSizeX: 2 },
  order: { ...ome, axes: 'ZCYX' },
  four: ome,
  white: { ...plain, photometric: 'MINISWHITE' },
  table: { ...plain, photometric: 'PALETTE', brightest: [0, 0xffff, 0] },
  signed: plain,
};

test.runIf(hasTifffile)('every plane, with its values, lookup table and pixel size', () => {
  execFileSync(python, [script, 'write', path('.')]);
  for (const name of Object.keys(EXPECTED)) {
    const input = {
      series: ['series.ome.tif'],
      stage: [name, '--positions', 'stage'],
      manager: [name, '--no-refine'],
    }[name] ?? [name, '--cols', '2'];
    json(['stitch', ...input, '--mosaic', `${name}.tif`, '--threads', '1']);
  }
  expect(
    JSON.parse(execFileSync(python, [script, 'read', path('.')], { encoding: 'utf8' })),
  ).toMatchObject(EXPECTED);
});
