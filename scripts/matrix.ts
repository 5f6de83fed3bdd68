/** Runs the determinism suite on every software driver. */
import { SOFTWARE } from './configurations.ts';
import { runMatrix } from './run-matrix.ts';

await runMatrix(SOFTWARE, {
  'webgpu-lavapipe': false,
  'webgl2-llvmpipe': false,
  'webgpu-compat-llvmpipe': false,
  'webgl2-swiftshader': false,
  cpu: true,
});
