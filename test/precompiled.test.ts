import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createEngine, digest } from '../src/index.ts';
import { createLayout, spanningForest } from '../src/graph.ts';
import { sort } from '../src/primitives.ts';

async function jobs(engine, { createLayout, spanningForest, sort }) {
  const ends = (step) => Uint32Array.from({ length: 300 }, (_, k) => (k * step + (k >> 3)) % 90);
  const weights = Float64Array.from({ length: 300 }, (_, k) => 1 + ((k * 37) % 101) / 7);
  const graph = { nodeCount: 90, sources: ends(7), targets: ends(11), weights };
  const layout = await createLayout(engine, graph);
  await layout.step(3);
  const { keys } = sort(engine, engine.buffer(Float32Array.from(weights)));
  return [
    (await spanningForest(engine, graph)).edges,
    await layout.readPositions(),
    await keys.read(),
  ];
}

test("the built package compiles nothing for the usual jobs, and gives the sources' bits", async () => {
  const script = `
    import { createEngine, digest } from 'isobit';
    import * as graph from 'isobit/graph';
    import { sort } from 'isobit/primitives';
    const engine = await createEngine({ backend: 'cpu' });
    const { device } = engine.queue;
    const [submit, ready, compiled] = [device.submit.bind(device), new Set(), new Set()];
    device.submit = (commands) => {
      for (const { kernel } of commands) if (kernel) (kernel.code ? ready : compiled).add(kernel.name);
      submit(commands);
    };
    const results = await (${jobs})(engine, { ...graph, sort });
    console.log(JSON.stringify({ ready: ready.size, compiled: [...compiled], digest: await digest(...results) }));`;
  const built = JSON.parse(
    execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }),
  );

  const engine = await createEngine({ backend: 'cpu' });
  const expected = await digest(...(await jobs(engine, { createLayout, spanningForest, sort })));
  await engine.dispose();
  expect(built).toMatchObject({ compiled: [], digest: expected });
  expect(built.ready).toBeGreaterThan(15);
});
