import { deepStrictEqual } from 'node:assert';
import { seededRandom, type DeviceBuffer, type Engine } from '@isobit/engine';
import { deviceName } from '../device-name.ts';
import { generateGraph } from '../forest-graphs.ts';
import { race, type Benchmark } from '../harness.ts';
import { buildBoth, FIRST_RELEASE, THIS_BUILD } from '../release/first-release.ts';
import { loadBuild, type Build as Jobs } from '../workloads/workload.ts';

type Build = Jobs & typeof import('../../src/primitives.ts');

async function load(folder: URL): Promise<Build> {
  return { ...(await loadBuild(folder, 'js')), ...(await import(`${folder}primitives.js`)) };
}

const LENGTH = 1 << 20;
const BINS = 1000;
const NODES = 100_000;

/** Does the work, and gives what reads its result. */
type Job = () => Promise<() => Promise<unknown>>;

const GOALS = {
  'sort of 1M keys': 5,
  'sort of 1M keys with their indices': undefined,
  'histogram of 1M in 1,000 bins': 5,
  'float scatter-add of 1M into 1,000': 5,
  'forest of 100k nodes and 400k edges': 3,
};

function jobsOn(isobit: Build, engine: Engine): Record<keyof typeof GOALS, Job> {
  const random = seededRandom(1);
  const values = engine.buffer(new Float32Array(LENGTH).map(random));
  const [keys, bins] = [0x100000000, BINS].map((bound) =>
    engine.buffer(new Uint32Array(LENGTH).map(() => random() * bound)),
  );
  const graph = generateGraph('uniform', NODES);
  const finished = (work: () => DeviceBuffer): Job => {
    let result: DeviceBuffer | undefined;
    return async () => {
      result?.dispose();
      result = engine.scope(work);
      await engine.finish();
      return () => result!.read();
    };
  };
  return {
    'sort of 1M keys': finished(() => isobit.sort(engine, keys).keys),
    'sort of 1M keys with their indices': finished(
      () => isobit.sort(engine, keys, { values: 'indices' }).values,
    ),
    'histogram of 1M in 1,000 bins': finished(() => isobit.histogram(engine, bins, { bins: BINS })),
    'float scatter-add of 1M into 1,000': finished(() =>
      isobit.scatter(engine, engine.allocate('f32', BINS), bins, values, { op: 'add' }),
    ),
    async 'forest of 100k nodes and 400k edges'() {
      const { edges } = await isobit.spanningForest(engine, graph);
      return async () => edges;
    },
  };
}

export default {
  title: 'Sorting, scattering and the forest on WebGL2, beside release 0.1.0',
  async run(report) {
    buildBoth();
    const [now, before] = [await load(THIS_BUILD), await load(FIRST_RELEASE)];
    const engines = await Promise.all([
      now.createEngine({ backend: 'webgl2' }),
      before.createEngine({ backend: 'webgl2' }),
      now.createEngine({ backend: 'cpu' }),
    ]);
    const [ours, theirs, onCpu] = [now, before, now].map((build, k) => jobsOn(build, engines[k]));
    for (const name of Object.keys(GOALS) as (keyof typeof GOALS)[]) {
      deepStrictEqual(await (await ours[name]())(), await (await onCpu[name]())());
      await theirs[name]();
      const passes: number[] = [];
      const contenders = [ours, theirs].map((jobs, k) => ({
        name: ['now', '0.1.0'][k],
        async run() {
          await engines[k].profile({ reset: true });
          const start = performance.now();
          await jobs[name]();
          const milliseconds = performance.now() - start;
          passes[k] = (await engines[k].profile()).passes;
          return milliseconds;
        },
      }));
      const [mine, old] = await race(contenders, { rounds: 3, warmUps: 0 });
      const what = `${name}, ${deviceName(engines[0])}, in ${passes[0]} passes against ${passes[1]}`;
      report.speedUp(what, mine, old, { atLeast: GOALS[name] });
    }
    for (const engine of engines) await engine.dispose();
  },
} satisfies Benchmark;
