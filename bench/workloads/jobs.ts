import { cellCulture, photograph } from '@isobit/stitch';
import { plyBytes, randomSplats } from '../../conformance/src/oracles/splat-scenes.ts';
import { generateGraph } from '../forest-graphs.ts';
import { socialNetwork } from '../layout/network.ts';
import { randomValues } from '../nufft-problems.ts';
import type { Workload } from './workload.ts';

export const JOBS: Record<string, Workload> = {
  async forest({ spanningForest }, engine, scale) {
    const graph = generateGraph('uniform', 15_000 * scale);
    return async () => [(await spanningForest(engine, graph)).totalWeight];
  },
  async 'layout step'({ createLayout }, engine, scale) {
    const graph = socialNetwork(5000 * scale);
    const positions = randomValues(graph.nodeCount).map((x) => 2000 * x);
    const layout = await createLayout(engine, graph, { positions });
    return () => layout.step().then(() => layout.readPositions());
  },
  async NUFFT({ planNufft }, engine, scale) {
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
  async stitching({ stitchImages }, engine, scale) {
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
  async splats({ buildGrid, openScene, writeLcc }, engine, scale) {
    const bytes = plyBytes(randomSplats(4000 * scale, 3));
    return async () => {
      const files = new Map<string, Uint8Array>();
      await writeLcc(engine, await buildGrid(engine, await openScene(bytes)), files);
      return [...files.values()].map(({ length }) => length);
    };
  },
};
