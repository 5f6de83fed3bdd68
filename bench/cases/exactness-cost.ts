import { ok } from 'node:assert';
import { createEngine, type Engine } from '@isobit/engine';
import { createLayout, spanningForest } from '@isobit/graph';
import { planNufft } from '@isobit/nufft';
import { buildGrid, openScene } from '@isobit/splats';
import { writeLcc } from '@isobit/splats/lcc';
import { cellCulture, photograph, stitchImages } from '@isobit/stitch';
import { relativeError } from '../../conformance/src/oracles/direct-sum.ts';
import { plyBytes, randomSplats } from '../../conformance/src/oracles/splat-scenes.ts';
import { deviceName } from '../device-name.ts';
import { generateGraph } from '../forest-graphs.ts';
import { race, type Benchmark } from '../harness.ts';
import { socialNetwork } from '../layout/network.ts';
import { geometricMean, randomValues } from '../nufft-problems.ts';

/** Software drivers get less work, in these shares. */
const BACKENDS = [
  { backend: 'cpu', scale: 16, atMost: 1.25 },
  { backend: 'webgpu', scale: 4, atMost: 1.5 },
  { backend: 'webgl2', scale: 1, atMost: 1.5 },
] as const;

/** Each prepares a job, and gives a function that does it once and gives numbers from its result. */
type Job = (engine: Engine, scale: number) => Promise<() => Promise<ArrayLike<number>>>;

const JOBS: Record<string, Job> = {
  async forest(engine, scale) {
    const graph = generateGraph('uniform', 15_000 * scale);
    return async () => [(await spanningForest(engine, graph)).totalWeight];
  },
  async 'layout step'(engine, scale) {
    const graph = socialNetwork(5000 * scale);
    const positions = randomValues(graph.nodeCount).map((x) => 2000 * x);
    const layout = await createLayout(engine, graph, { positions });
    return () => layout.step().then(() => layout.readPositions());
  },
  async NUFFT(engine, scale) {
    const count = 30_000 * scale;
    const side = 128 * Math.sqrt(scale);
    const problem = { points: randomValues(count).map((x) => 6 * x), modes: [side, side] };
    const [there, back] = await Promise.all(
      ([1, 2] as const).map((type) => planNufft(engine, { type, ...problem }, { tolerance: 1e-5 })),
    );
    const strengths = engine.buffer(randomValues(count), 'f32x2');
    const program = engine.record(() => back.execute(there.execute(strengths)));
    return () => program.run().read();
  },
  async stitching(engine, scale) {
    const side = 128 * Math.sqrt(scale);
    const specimen = cellCulture({ width: 3 * side, height: 3 * side }, 350);
    const tiles = Array.from({ length: 9 }, (_, tile) => {
      const corner = [tile % 3, Math.floor(tile / 3)].map((k) => 0.75 * k * side + (tile % 4));
      return photograph(
        specimen,
        corner,
        { width: side, height: side },
        { noise: 0.01, seed: tile },
      );
    });
    const source = { names: Object.keys(tiles), read: (name: string) => tiles[Number(name)] };
    return async () =>
      (await stitchImages(engine, source, { rows: 3, columns: 3 })).tiles.flatMap(({ x, y }) => [
        x,
        y,
      ]);
  },
  async splats(engine, scale) {
    const bytes = plyBytes(randomSplats(4000 * scale, 3));
    return async () => {
      const files = new Map<string, Uint8Array>();
      await writeLcc(engine, await buildGrid(engine, await openScene(bytes)), files);
      return [...files.values()].map(({ length }) => length);
    };
  },
};

export default {
  title: "What exact mode costs the jobs: its time over fast mode's",
  async run(report) {
    for (const { backend, scale, atMost } of BACKENDS) {
      const engines = [
        await createEngine({ backend, threads: 2 }),
        await createEngine({ backend, threads: 2, fast: true }),
      ];
      const ratios: number[] = [];
      for (const [name, prepare] of Object.entries(JOBS)) {
        const runs = [await prepare(engines[0], scale), await prepare(engines[1], scale)];
        const [exactResult, fastResult] = [await runs[0](), await runs[1]()];
        ok(relativeError(fastResult, exactResult) < 1e-3, `${name} differs in fast mode`);
        const [exact, fast] = await race(
          runs.map((run, k) => ({
            name: k ? 'fast' : 'exact',
            run: async () => void (await run()),
          })),
          backend === 'cpu' ? { rounds: 9 } : { rounds: 3, warmUps: 1 },
        );
        ratios.push(exact.medianMs / fast.medianMs);
        report.figure(`${name}, ${backend}`, ratios.at(-1)!, '×', {}, [exact, fast]);
      }
      report.figure(`geometric mean, ${deviceName(engines[0])}`, geometricMean(ratios), '×', {
        atMost,
      });
      for (const engine of engines) await engine.dispose();
    }
  },
} satisfies Benchmark;
