/** All computing happens here, so the page stays live, and ending the worker stops any task. */
import { expose } from 'comlink';

function lazy<A extends unknown[], R>(
  load: () => Promise<(...args: A) => Promise<R>>,
): (...args: A) => Promise<R> {
  return async (...args) => (await load())(...args);
}

const tasks = {
  probe: lazy(async () => (await import('./probe.ts')).probe),
  runSuite: lazy(async () => (await import('./suite.ts')).runSuiteOn),
  loadKernel: lazy(async () => (await import('./kernel.ts')).loadKernel),
  openGraph: lazy(async () => (await import('./graph.ts')).openGraph),
  reconstruct: lazy(async () => (await import('./mri.ts')).reconstructScan),
  stitch: lazy(async () => (await import('./stitch.ts')).stitch),
  gridSplats: lazy(async () => (await import('./splats.ts')).gridSplats),
};

export type Tasks = typeof tasks;

expose(tasks);
