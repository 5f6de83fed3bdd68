import { createEngine, disposeBuffers, seededRandom } from '@isobit/engine';
import { sort } from '@isobit/primitives';
import assert from 'node:assert/strict';
import { firstAndWarm } from '../first-call/fresh-process.ts';
import { race, type Benchmark } from '../harness.ts';
import { startPython, timedBy } from '../python.ts';

export default {
  title: "Sorting 16M random u32 keys on two CPU threads, beside NumPy's sort on one",
  async run(report) {
    const random = seededRandom(1);
    const keys = new Uint32Array(1 << 24).map(() => random() * 0x100000000);
    const numpy = await startPython('numpy_sort.py');
    await numpy.save('keys', keys);
    await numpy.ask({});
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const buffer = engine.buffer(keys);
    const [first, warm, peer, onDevice, inPlace] = await race(
      [
        ...firstAndWarm(numpy.folder, { job: 'sort' }),
        timedBy(numpy, 'numpy.sort'),
        { name: 'isobit', run: () => (disposeBuffers(sort(engine, buffer)), engine.finish()) },
        timedBy(numpy, 'ndarray.sort', { inPlace: true }),
      ],
      { rounds: 5, warmUps: 1 },
    );
    const [ours, theirs] = await Promise.all(['ours', 'sorted'].map(numpy.load));
    assert.ok(Buffer.from(ours).equals(Buffer.from(theirs)));
    report.speedUp('array to array, first call', first, peer, { atLeast: 1 });
    report.speedUp('array to array, warm', warm, peer, { atLeast: 1 });
    report.speedUp('buffer to buffer, warm', onDevice, inPlace, { atLeast: 1 });
    await Promise.all([engine.dispose(), numpy.close()]);
  },
} satisfies Benchmark;
