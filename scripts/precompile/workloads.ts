/** Small inputs that reach the kernels of usual calls. Any other kernel is compiled when it first runs. */
import type { EdgeList } from '../../src/graph.ts';
import type { Engine } from '../../src/index.ts';
import { graph, isobit, lcc, nufft, primitives, splats, stitch } from './built.ts';

const random = isobit.seededRandom(1);
const floats = (length: number): Float32Array<ArrayBuffer> => Float32Array.from({ length }, random);

function edgesOf(nodeCount: number, length: number): EdgeList {
  const ends = (): Uint32Array => Uint32Array.from({ length }, () => random() * nodeCount);
  return { nodeCount, sources: ends(), targets: ends() };
}

async function runPrimitives(engine: Engine): Promise<void> {
  const { compact, gather, reduce, scan, sort } = primitives;
  for (const length of [100, 70_000]) {
    const indices = engine.buffer(Uint32Array.from({ length }, (_, k) => k % 7));
    for (const type of ['f32', 'u32', 'i32'] as const) {
      const values = indices.as(type as 'f32');
      for (const op of ['sum', 'min', 'max'] as const) reduce(engine, values, { op });
      for (const exclusive of [false, true]) scan(engine, values, { exclusive });
      sort(engine, values);
      sort(engine, values, { values: 'indices' });
      sort(engine, values, { values: indices });
      compact(engine, values, indices);
      gather(engine, values, indices);
    }
  }
  await engine.finish();
}

async function runFfts(engine: Engine): Promise<void> {
  const sides = [64, 128, 256, 512, 1024].flatMap((side) => [side, 1.5 * side]).concat(2048);
  const lines = [1024, 4096, 1 << 16].map((side) => [side]);
  for (const shape of [
    ...lines,
    ...sides.flatMap((side) => [
      [side, 32],
      [32, side],
    ]),
  ]) {
    const plan = primitives.planFft(engine, shape);
    plan.inverse(
      plan.forward(
        engine.allocate(
          'f32x2',
          shape.reduce((a, b) => a * b),
        ),
      ),
    );
    await engine.finish();
    plan.dispose();
  }
}

async function runForests(engine: Engine): Promise<void> {
  for (const nodeCount of [100, 40_000]) {
    const edges = edgesOf(nodeCount, 4 * nodeCount);
    const weights = floats(4 * nodeCount);
    const kinds = [undefined, weights, Float64Array.from(weights, random)];
    for (const each of kinds) await graph.spanningForest(engine, { ...edges, weights: each });
    await graph.connectedComponents(engine, edges);
  }
}

async function runLayouts(engine: Engine): Promise<void> {
  for (const [nodeCount, dimensions] of [
    [16, 2],
    [16, 3],
    [5000, 2],
  ] as const) {
    const edges = edgesOf(nodeCount, 3 * nodeCount);
    for (const weights of [undefined, floats(3 * nodeCount)]) {
      const layout = await graph.createLayout(
        engine,
        { ...edges, weights },
        { dimensions, multilevel: nodeCount < 100 },
      );
      await layout.run({ iterations: 2 });
      await layout.readPositions();
      layout.dispose();
    }
  }
}

async function runNuffts(engine: Engine): Promise<void> {
  const count = 2000;
  for (const modes of [[1024], [32, 32], [16, 16, 16]]) {
    const points = floats(count * modes.length);
    for (const type of [1, 2] as const) {
      const values = floats(2 * (type === 1 ? count : modes.reduce((a, b) => a * b)));
      await nufft.nufft(engine, { type, modes, values, points: Float64Array.from(points) });
      for (const tolerance of [1e-3, 1e-4, 1e-5, 1e-6])
        await nufft.nufft(engine, { type, modes, values, points }, { tolerance });
    }
  }
}

function sceneOf(degree: number, count: number): File {
  const numbered = (name: string, length: number): string[] =>
    Array.from({ length }, (_, k) => `${name}_${k}`);
  const fields = [
    ...['x', 'y', 'z', 'nx', 'ny', 'nz', ...numbered('f_dc', 3)],
    ...numbered('f_rest', 3 * (degree + 1) ** 2 - 3),
    ...['opacity', ...numbered('scale', 3), ...numbered('rot', 4)],
  ];
  const properties = fields.map((name) => `property float ${name}\n`).join('');
  const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n${properties}end_header\n`;
  return new File([header, floats(count * fields.length)], 'scene.ply');
}

async function runSplats(engine: Engine): Promise<void> {
  for (const degree of [0, 3]) {
    const scene = await splats.openScene(sceneOf(degree, 2000));
    const grid = await splats.buildGrid(engine, scene, { cellSize: 0.5 });
    await splats.writeTiles(engine, grid, new Map());
    await lcc.writeLcc(engine, grid, new Map());
  }
}

async function runStitching(engine: Engine): Promise<void> {
  await stitch.stitchShifts(
    engine,
    stitch.readShifts('from,to,dx,dy,quality\na,b,9,2,0.9\nb,c,9,1,0.8'),
  );
}

export const WORKLOADS = [
  runPrimitives,
  runFfts,
  runForests,
  runLayouts,
  runNuffts,
  runSplats,
  runStitching,
];
