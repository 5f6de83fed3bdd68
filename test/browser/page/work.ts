import { createEngine, digest, f32, kernel, output, range, u32, variable } from 'isobit';
import { spanningForest } from 'isobit/graph';

export function testGraph() {
  const [sources, targets] = [7919, 104729].map((step) =>
    Uint32Array.from({ length: 3000 }, (_, e) => ((e * e + e * step) >> 3) % 701),
  );
  return {
    nodeCount: 701,
    sources,
    targets,
    weights: Float64Array.from(sources, (node, e) => ((node * e) % 97) / 7),
  };
}

/** Chaotic, so that one wrongly rounded step changes every later bit. */
const logistic = kernel('logistic', { out: output(f32) }, (_, i) => {
  const x = variable(f32(i.add(1)).div(1025));
  range(0, 50, () => x.set(x.mul(f32(1).sub(x)).mul(3.9)));
  return { out: x.sqrt() };
});

export async function compute(options) {
  const engine = await createEngine(options);
  const floats = await engine.run(logistic, 1000, {}).out.read();
  const { edges, labels } = await spanningForest(engine, testGraph());
  const { backend, threads } = engine.info;
  await engine.dispose();
  return { backend, threads, digest: await digest(floats, edges, labels) };
}

const churn = kernel('churn', { out: output(u32) }, (_, i) => {
  const state = variable(i);
  range(0, 20_000, (round) => state.set(state.mul(1664525).xor(state.shr(7)).add(round)));
  return { out: state };
});

/** Runs long work, and gives its time and the longest that the page went without a turn. */
export async function stall(options) {
  const engine = await createEngine(options);
  let [longestGap, last] = [0, performance.now()];
  const start = last;
  const tick = () => {
    longestGap = Math.max(longestGap, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await engine.run(churn, 200_000, {}).out.read();
  tick();
  clearInterval(timer);
  await engine.dispose();
  return { longestGap, total: last - start };
}
