import {
  createEngine,
  disposeBuffers,
  seededRandom,
  type DeviceBuffer,
  type Engine,
} from '@isobit/engine';
import { sparseMatrix } from '@isobit/graph';
import { planFft, reduce, scan, sort } from '@isobit/primitives';
import { ok } from 'node:assert';
import { relativeError } from '../../conformance/src/oracles/dft.ts';
import { race, type Benchmark, type Contender, type Report } from '../harness.ts';
import { startPython } from '../python.ts';
import { randomProblem } from '../sparse-problem.ts';

const REFUSAL = `It needs a real GPU. Set ISOBIT_OWN_DRIVERS=1 to use this machine's own drivers, or
ISOBIT_ALLOW_SOFTWARE=1 to try it on this one, with figures that say nothing of a GPU.`;

interface Bench {
  readonly engine: Engine;
  readonly report: Report;
  readonly host: Float32Array;
  /** Calls to each wait, which would otherwise take much of the time. */
  readonly repeats: number;
  /** The adapter, for each row. */
  readonly where: string;
}

function repeated({ engine, repeats }: Bench, name: string, work: () => unknown): Contender {
  return {
    name,
    run() {
      for (let k = 0; k < repeats; k++) disposeBuffers(work());
      return engine.finish();
    },
  };
}

async function besideCopy(bench: Bench): Promise<void> {
  const { engine, report, host, where } = bench;
  const [values, target] = [engine.buffer(host), engine.allocate('f32', host.length)];
  const [[total], running] = [
    await reduce(engine, values).read(),
    await scan(engine, values).read(),
  ];
  let exact = 0;
  const isRight = (sum: number): boolean => Math.abs(sum - exact) <= 2e-6 * exact;
  ok(host.every((x, k) => ((exact += x), isRight(running[k]))) && isRight(total));
  const [copy, ...folds] = await race([
    repeated(bench, 'copy', () => engine.copy(values, target)),
    repeated(bench, 'reduce', () => reduce(engine, values)),
    repeated(bench, 'scan', () => scan(engine, values)),
  ]);
  // A copy and a scan read and write each byte. A reduction only reads it.
  [
    { moved: 0.5, atLeast: 80 },
    { moved: 1, atLeast: 50 },
  ].forEach(({ moved, atLeast }, k) => {
    const share = (100 * moved * copy.medianMs) / folds[k].medianMs;
    report.figure(
      `${folds[k].name} on ${where}: share of copy bandwidth`,
      share,
      '%',
      { atLeast },
      [folds[k], copy],
    );
  });
}

async function besideCupy(bench: Bench): Promise<void> {
  const { engine, report, host, repeats, where } = bench;
  const cupy = process.env.ISOBIT_PYTHON ? await startPython('cupy_jobs.py') : undefined;
  try {
    if (!cupy || !(await cupy.ask<{ available: boolean }>({})).available)
      return console.log('  CuPy is left out: ISOBIT_PYTHON names no Python that imports it');
    const rows = host.length / 64;
    const { matrix: csr } = randomProblem(rows, 16 * rows);
    for (const [name, data] of Object.entries(csr)) await cupy.save(name, data as Uint32Array);
    const [matrix, plan] = [sparseMatrix(engine, csr), planFft(engine, [host.length / 2])];
    const jobs: Record<string, (x: DeviceBuffer<'f32'>) => DeviceBuffer> = {
      sort: (x) => sort(engine, x).keys,
      scan: (x) => scan(engine, x),
      SpMV: (x) => matrix.multiply(x),
      FFT: (x) => plan.forward(x.as('f32x2')),
    };
    for (const [name, job] of Object.entries(jobs)) {
      const data = name === 'SpMV' ? host.slice(0, rows) : host;
      await cupy.save('x', data);
      await cupy.ask({ prepare: name });
      const x = engine.buffer(data);
      const theirs = Float64Array.from(new Float32Array(await cupy.load('result')));
      ok(
        relativeError((await job(x).read()) as Float32Array, theirs) < 1e-4,
        `${name} differs from CuPy's`,
      );
      const run = async (): Promise<number> =>
        (await cupy.ask<{ milliseconds: number }>({ repeats })).milliseconds;
      const [ours, peer] = await race([
        repeated(bench, 'isobit', () => job(x)),
        { name: 'CuPy', run },
      ]);
      report.speedUp(`${name} on ${where}, beside CuPy`, ours, peer);
    }
  } finally {
    await cupy?.close();
  }
}

export default {
  title: 'WebGPU beside a copy and beside CuPy, for a real GPU',
  async run(report) {
    const engine = await createEngine({ backend: 'webgpu' });
    const { adapter, software } = engine.info;
    if (software && !process.env.ISOBIT_ALLOW_SOFTWARE) {
      console.error(`The hardware benchmark got "${adapter}", which is software. ${REFUSAL}`);
      process.exit(2);
    }
    // Large enough to outgrow a GPU's cache.
    const host = new Float32Array(software ? 1 << 20 : 1 << 26).map(seededRandom(1));
    const where = software ? `${adapter} (software)` : adapter;
    const bench = { engine, report, host, repeats: software ? 1 : 20, where };
    await besideCopy(bench);
    await besideCupy(bench);
    await engine.dispose();
  },
} satisfies Benchmark;
