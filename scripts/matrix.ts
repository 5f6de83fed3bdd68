/** Runs the determinism suite on every software driver. */
import { SOFTWARE } from './configurations.ts';
import { runMatrix } from './run-matrix.ts';

// Each back end runs every area on one driver. A second runs what shows where it is likeliest to differ.
await runMatrix(SOFTWARE, {
  'webgpu-lavapipe': {},
  'webgl2-llvmpipe': {},
  'webgpu-compat-llvmpipe': { areas: ['known-faults', 'kernels'] },
  'webgl2-swiftshader': { areas: ['known-faults'] },
  cpu: { variants: true },
});
