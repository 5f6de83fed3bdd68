import { deepStrictEqual } from 'node:assert';
import { createEngine, seededRandom, type DeviceBuffer } from '@isobit/engine';
import { f32, input, kernel, output, uniform } from '@isobit/ir';
import { reduce } from '@isobit/primitives';
import { deviceName } from '../device-name.ts';
import { race, type Benchmark } from '../harness.ts';

type Floats = DeviceBuffer<'f32'>;

const LENGTHS = { cpu: 1 << 24, webgpu: 1 << 22, webgl2: 1 << 20 };

const saxpy = kernel(
  'saxpy',
  { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
  ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
);

export default {
  title: 'Fused maps, beside the same kernels run one by one',
  async run(report) {
    for (const backend of ['cpu', 'webgpu', 'webgl2'] as const) {
      const engine = await createEngine({ backend, threads: 2 });
      const length = LENGTHS[backend];
      const [x, y] = [1, 2].map((seed) =>
        engine.buffer(new Float32Array(length).map(seededRandom(seed))),
      );
      const map = (from: Floats): Floats => engine.run(saxpy, length, { a: 0.3, x: from, y }).out;
      const chains = {
        'three maps': () => map(map(map(x))),
        'a map and a sum': () => reduce(engine, map(x)),
      };
      for (const [name, chain] of Object.entries(chains)) {
        const programs = [engine.record(() => engine.scope(chain)), engine.record(chain)];
        const [fused, apart] = await race(
          programs.map((program, k) => ({
            name: k === 0 ? 'fused' : 'apart',
            run: () => (program.run(), engine.finish()),
          })),
          { rounds: 11, warmUps: 4 },
        );
        deepStrictEqual(await programs[0].result.read(), await programs[1].result.read());
        report.speedUp(`${name}, ${length >> 20}M, ${deviceName(engine)}`, fused, apart);
        for (const program of programs) program.dispose();
      }
      await engine.dispose();
    }
  },
} satisfies Benchmark;
