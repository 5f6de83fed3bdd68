import {
  createEngine,
  disposeBuffers,
  type DeviceBuffer,
  type Engine,
  seededRandom,
} from '@isobit/engine';
import {
  compact,
  histogram,
  reduce,
  scan,
  scatter,
  segmentedReduce,
  sort,
} from '@isobit/primitives';
import { deepStrictEqual } from 'node:assert';
import { race, type Benchmark } from '../harness.ts';

const LENGTHS = [1 << 18, 1 << 20];
const BINS = 1000;

function callsOn(engine: Engine, length: number): Record<string, () => DeviceBuffer> {
  const random = seededRandom(length);
  const words = (bound: number): Uint32Array => new Uint32Array(length).map(() => random() * bound);
  const values = engine.buffer(new Float32Array(length).map(random));
  const [keys, bins, keep] = [0x100000000, BINS, 2].map((bound) => engine.buffer(words(bound)));
  const offsets = engine.buffer(
    words(length)
      .slice(0, length / 16)
      .toSorted(),
  );
  return {
    reduce: () => reduce(engine, values),
    scan: () => scan(engine, values),
    'segmented reduce': () => segmentedReduce(engine, values, offsets),
    sort: () => sort(engine, keys).keys,
    compact: () => engine.scope(() => compact(engine, values, keep).values),
    histogram: () => histogram(engine, bins, { bins: BINS }),
    'float scatter-add': () =>
      scatter(engine, engine.allocate('f32', BINS), bins, values, { op: 'add' }),
  };
}

const benchmark: Benchmark = {
  title: 'Primitives on the GPU back ends: 1M elements against a quarter of that',
  async run(report) {
    const cpu = await createEngine({ backend: 'cpu' });
    const references = callsOn(cpu, LENGTHS[1]);
    for (const backend of ['webgpu', 'webgl2'] as const) {
      const engine = await createEngine({ backend });
      const driver = `${engine.info.adapter}${engine.info.software ? ', software' : ''}`;
      const sets = LENGTHS.map((length) => callsOn(engine, length));
      for (const [name, reference] of Object.entries(references)) {
        deepStrictEqual(await sets[1][name]().read(), await reference().read());
        const contenders = sets.map((calls, size) => ({
          name: `${LENGTHS[size] / 1024}k`,
          run() {
            disposeBuffers(calls[name]());
            return engine.finish();
          },
        }));
        const [small, large] = await race(contenders, { rounds: 3, warmUps: 1 });
        const what = `${name} on ${backend} (${driver}): time for 4× the input`;
        report.figure(what, large.medianMs / small.medianMs, '×', { atMost: 6 }, [small, large]);
      }
      await engine.dispose();
    }
    await cpu.dispose();
  },
};

export default benchmark;
