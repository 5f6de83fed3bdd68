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

async function runFloatPrimitives(engine: Engine): Promise<void> {
  const { dot, histogram, matmul, scatter, segmentedReduce, transpose } = primitives;
  const side = 272;
  const values = engine.buffer(floats(side * side));
  const indices = engine.buffer(Uint32Array.from({ length: side * side }, (_, k) => k % side));
  const rowStarts = Uint32Array.from({ length: side + 1 }, (_, row) => row * side);
  dot(engine, values, values);
  histogram(engine, values, { bins: 256, range: [0, 1] });
  matmul(engine, values, values, { rows: side, inner: side, columns: side });
  scatter(engine, engine.allocate('f32', side), indices, values, { op: 'add' });
  segmentedReduce(engine, values, engine.buffer(rowStarts));
  transpose(engine, values, { rows: side, columns: side });
  const [columns, weights] = await Promise.all([indices.read(), values.read()]);
  graph.sparseMatrix(engine, { rowStarts, columns, weights }).multiply(values.first(side));
  await engine.finish();
}

async function runFfts(engine: Engine): Promise<void> {
  // One kernel serves every length up to 512, and another those up to 4,096.
  for (const shape of [[64], [1024], [1 << 16], [1 << 20], [64, 64], [1024, 1024]]) {
    for (const normalised of [false, true]) {
      const plan = primitives.planFft(engine, shape, { normalised });
      const out = engine.allocate(
        'f32x2',
        shape.reduce((a, b) => a * b),
      );
      plan.inverse(plan.forward(out), { out });
      plan.forward(out, { out });
      await engine.finish();
      plan.dispose();
    }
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
  for (const modes of [[1024], [32, 32], [16, 16, 16]]) {
    // They crowd into one bin, whose parts have a kernel of their own.
    const count = modes.length === 1 ? 1 << 18 : 4000;
    const points = floats(count * modes.length).map((x) => x / 1000);
    for (const type of [1, 2] as const) {
      const values = floats(2 * (type === 1 ? count : modes.reduce((a, b) => a * b)));
      await nufft.nufft(engine, { type, modes, values, points: Float64Array.from(points) });
    }
    // These give each width of window from 4 to 8.
    for (const tolerance of [2e-3, 2e-4, 2e-5, 3e-6, 6e-7]) {
      const spreader = await nufft.planSpreader(engine, { points, grid: modes }, { tolerance });
      spreader.interpolate(spreader.spread(engine.allocate('f32x2', count)));
      await engine.finish();
      spreader.dispose();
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
  runFloatPrimitives,
  runFfts,
  runForests,
  runLayouts,
  runNuffts,
  runSplats,
  runStitching,
];
