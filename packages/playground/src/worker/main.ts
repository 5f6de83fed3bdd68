/** All computing happens here, so the page stays live, and ending the worker stops any task. */
import { expose } from 'comlink';

function lazy<A extends unknown[], R>(
  load: () => Promise<(...args: A) => R>,
): (...args: A) => Promise<Awaited<R>> {
  return async (...args): Promise<Awaited<R>> => await (await load())(...args);
}

const tasks = {
  probe: lazy(async () => (await import('../device/probe.ts')).probe),
  runSuite: lazy(async () => (await import('../device/suite.ts')).runSuiteOn),
  openKernel: lazy(async () => (await import('../kernel/session.ts')).openKernel),
  saveOutput: lazy(async () => (await import('../kernel/save.ts')).saveOutput),
  openGraph: lazy(async () => (await import('../graph/session.ts')).openGraph),
  saveGraph: lazy(async () => (await import('../graph/save.ts')).saveGraph),
  reconstruct: lazy(async () => (await import('../mri/task.ts')).reconstructScan),
  saveImage: lazy(async () => (await import('../mri/save.ts')).saveImage),
  stitch: lazy(async () => (await import('../stitch/task.ts')).stitch),
  saveStitching: lazy(async () => (await import('../stitch/save.ts')).saveStitching),
  gridSplats: lazy(async () => (await import('../splats/task.ts')).gridSplats),
  saveSplats: lazy(async () => (await import('../splats/save.ts')).saveSplats),
};

export type Tasks = typeof tasks;

expose(tasks);
