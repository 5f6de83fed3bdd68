import type * as core from '../../src/index.ts';
import type * as graph from '../../src/graph.ts';
import type * as lcc from '../../src/lcc.ts';
import type * as nufft from '../../src/nufft.ts';
import type * as splats from '../../src/splats.ts';
import type * as stitch from '../../src/stitch.ts';

/** The public names of one build of isobit, which may be an earlier release. */
export type Build = typeof core &
  typeof graph &
  typeof lcc &
  typeof nufft &
  typeof splats &
  typeof stitch;

/** Prepares some work, and gives a function that does it once and gives numbers from its result. */
export type Workload = (
  isobit: Build,
  engine: core.Engine,
  scale: number,
) => Promise<() => Promise<ArrayLike<number>>>;

const ENTRIES = ['index', 'graph', 'lcc', 'nufft', 'splats', 'stitch'];

export async function loadBuild(folder: URL, extension: string): Promise<Build> {
  const modules = ENTRIES.map((entry) => import(new URL(`${entry}.${extension}`, folder).href));
  return Object.assign({}, ...(await Promise.all(modules)));
}

export const loadSources = (): Promise<Build> =>
  loadBuild(new URL('../../src/', import.meta.url), 'ts');
