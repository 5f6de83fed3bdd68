// Runs one job in a fresh process, on the built package. Its input is read before isobit loads, so
// that no start-up work hides behind the reading.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder, request] = process.argv.slice(2);
const { job, calls, ...settings } = JSON.parse(request);

function load(name, Typed) {
  const { buffer, byteOffset, byteLength } = readFileSync(join(folder, name));
  return new Typed(buffer, byteOffset, byteLength / Typed.BYTES_PER_ELEMENT);
}

/** Each gives a call that goes from host arrays to a host array. */
const JOBS = {
  async forest({ nodeCount }) {
    const [sources, targets] = ['sources', 'targets'].map((name) => load(name, Uint32Array));
    const graph = { nodeCount, sources, targets, weights: load('weights', Float64Array) };
    const { spanningForest } = await import('isobit/graph');
    return async (engine) => (await spanningForest(engine, graph)).edges;
  },
  async nufft({ type, modes, tolerance }) {
    const [points, values] = ['points', 'values'].map((name) => load(name, Float32Array));
    const { planNufft } = await import('isobit/nufft');
    return async (engine) => {
      const plan = await planNufft(engine, { type, points, modes }, { tolerance });
      const output = engine.scope(() => plan.execute(engine.buffer(values, 'f32x2')));
      return output.read().finally(() => [output, plan].forEach((each) => each.dispose()));
    };
  },
  async sort() {
    const keys = load('keys', Uint32Array);
    const { sort } = await import('isobit/primitives');
    return (engine) => {
      const sorted = engine.scope(() => sort(engine, engine.buffer(keys)).keys);
      return sorted.read().finally(() => sorted.dispose());
    };
  },
};

const call = await JOBS[job](settings);
const { createEngine } = await import('isobit');
const engine = await createEngine({ backend: 'cpu', threads: 2 });
const [milliseconds, results] = [[], []];
for (let made = 0; made < calls; made++) {
  const start = performance.now();
  results[Math.min(made, 1)] = await call(engine);
  milliseconds.push(performance.now() - start);
}
await engine.dispose();
const [first, last] = results.map(
  ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength),
);
if (Buffer.compare(first, last) !== 0) throw new Error('a warm call gave another result');
writeFileSync(join(folder, 'ours'), first);
console.log(JSON.stringify(milliseconds));
