import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

// The archive depends on this stand-in for WebGL2 keeping up with what the back end calls.
test.runIf(process.platform === 'linux')(
  'the matrix runs the WebGL2 passes through EGL',
  async () => {
    const args = [
      '--import',
      'tsx',
      'scripts/matrix.ts',
      'webgl2-egl-llvmpipe',
      '--area',
      'known-faults',
    ];
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      cwd: new URL('../..', import.meta.url),
    });
    expect(stdout).toContain('through EGL');
    expect(stdout).toContain('0 mismatches; 1 of 1 configurations ran');
  },
);
