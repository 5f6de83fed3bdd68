import { deepStrictEqual, ok } from 'node:assert';
import { createEngine, disposeBuffers, type Engine, seededRandom } from '@isobit/engine';
import { reduce, scan, sort } from '@isobit/primitives';
import { race, type Benchmark, type Contender, type Report } from '../harness.ts';

const LENGTH = 1 << 24;

function queued(engine: Engine, name: string, work: () => unknown): Contender {
  return {
    name,
    run() {
      disposeBuffers(work());
      return engine.finish();
    },
  };
}

async function timeFolds(
  engine: Engine,
  report: Report,
  host: Float32Array | Uint32Array,
): Promise<void> {
  const values = engine.buffer(host);
  const [[total], running] = [
    await reduce(engine, values).read(),
    await scan(engine, values).read(),
  ];
  const isRight = (sum: number, exact: number): boolean =>
    Math.abs(sum - exact) <= (values.type === 'f32' ? 1e-6 * exact : 0);
  let exact = 0;
  ok(host.every((x, k) => isRight(running[k], (exact += x))) && isRight(total, exact));

  const [target, hostTarget] = [engine.allocate(values.type, LENGTH), host.slice()];
  const [reduced, scanned, ...copies] = await race(
    [
      queued(engine, 'reduce', () => reduce(engine, values)),
      queued(engine, 'scan', () => scan(engine, values)),
      queued(engine, 'copy on two threads', () => engine.copy(values, target)),
      { name: 'TypedArray.set', run: () => hostTarget.set(host) },
    ],
    { rounds: 21, warmUps: 4 },
  );
  const [copy] = copies.toSorted((a, b) => a.medianMs - b.medianMs);
  // A copy and a scan read and write each byte. A reduction only reads it.
  const share = (what: string, ours: typeof copy, moved: number, atLeast: number): void =>
    report.figure(
      `${what} of ${values.type}: bytes read and written per second, beside a copy`,
      (100 * moved * copy.medianMs) / ours.medianMs,
      '%',
      { atLeast },
      [ours, copy],
    );
  share('sum', reduced, 0.5, 70);
  share('scan', scanned, 1, 50);
  disposeBuffers(values, target);
}

async function timeSort(engine: Engine, report: Report, host: Uint32Array): Promise<void> {
  const [keys, inPlace] = [engine.buffer(host), host.slice()];
  const builtIn = (): number => {
    inPlace.set(host);
    const start = performance.now();
    inPlace.sort();
    return performance.now() - start;
  };
  const [ours, peer] = await race(
    [queued(engine, 'sort', () => sort(engine, keys)), { name: 'Uint32Array.sort', run: builtIn }],
    { rounds: 5, warmUps: 1 },
  );
  deepStrictEqual(await sort(engine, keys).keys.read(), inPlace);
  report.speedUp('sort of random u32', ours, peer, { atLeast: 5 });
}

const benchmark: Benchmark = {
  title: 'Primitives: 16M elements on the CPU back end, with two threads',
  async run(report) {
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    try {
      const random = seededRandom(1);
      const words = new Uint32Array(LENGTH).map(() => random() * 0x100000000);
      await timeFolds(engine, report, new Float32Array(LENGTH).map(random));
      await timeFolds(
        engine,
        report,
        words.map((word) => word >>> 24),
      );
      await timeSort(engine, report, words);
    } finally {
      await engine.dispose();
    }
  },
};

export default benchmark;
