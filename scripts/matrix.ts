/** Runs the determinism suite on every software driver. */
import { IN_CI, SOFTWARE } from './configurations.ts';
import { runMatrix } from './run-matrix.ts';

await runMatrix(SOFTWARE, IN_CI);
