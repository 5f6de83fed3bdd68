/** Runs the determinism suite on every software driver. */
import { SOFTWARE } from './configurations.ts';
import { runMatrix } from './run-matrix.ts';

/** Where drivers differ. The other areas are built from what these check. */
const ARITHMETIC = ['operations', 'known-faults'];

// Each back end runs every area on one driver. The other tests run WebGL2 on SwiftShader.
await runMatrix(SOFTWARE, {
  'webgpu-lavapipe': {},
  'webgl2-llvmpipe': {},
  'webgpu-compat-llvmpipe': { areas: [...ARITHMETIC, 'kernels'] },
  'webgl2-swiftshader': { areas: ARITHMETIC },
  cpu: { variants: true },
});
