/** Runtimes, each of which runs the built command line's `verify`. */
import { parseReport } from '@isobit/conformance';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { driverEnvironment } from '../../scripts/drivers.ts';
import { installed, type Platform } from './platform.ts';

const ALL = ['cpu', 'webgpu', 'webgl2'];
const env = {
  ...process.env,
  ...driverEnvironment(),
  DO_NOT_TRACK: '1',
  DENO_NO_UPDATE_CHECK: '1',
};

function runtime(backends, program, { before = [], run = [] } = {}): Platform {
  return {
    backends,
    version: () =>
      execFileSync(installed(program), [...before, '--version'], { encoding: 'utf8', env }),
    async run(backend, areas, folder) {
      const out = join(folder, 'report.json');
      const flags = [
        '--quick',
        '--backend',
        backend,
        '--out',
        out,
        ...areas.flatMap((area) => ['--area', area]),
      ];
      const { stderr, signal } = spawnSync(
        program,
        [...before, ...run, 'dist/node/cli.js', 'verify', ...flags],
        {
          encoding: 'utf8',
          env,
          timeout: 3_600_000,
        },
      );
      if (signal || !existsSync(out)) throw new Error(`${signal ?? ''} ${stderr}`.trim());
      return parseReport(readFileSync(out, 'utf8'));
    },
  };
}

const ARM = resolve('.tools/arm64');

export const RUNTIMES = {
  node: runtime(ALL, '.tools/platforms/bin/node'),
  bun: runtime(ALL, 'test/platforms/tools/node_modules/.bin/bun'),
  deno: runtime(ALL, '.tools/platforms/bin/deno', {
    run: ['run', '--allow-all', '--unstable-webgpu'],
  }),
  arm64: runtime(['cpu'], '/usr/bin/qemu-aarch64', {
    before: ['-cpu', 'cortex-a72', '-L', ARM, join(ARM, 'usr/bin/node')],
  }),
};
