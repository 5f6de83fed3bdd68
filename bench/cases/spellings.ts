import { createEngine, seededRandom } from 'isobit';
import 'isobit/register';
import { deepStrictEqual } from 'node:assert';
import { deviceName } from '../device-name.ts';
import { race, type Benchmark } from '../harness.ts';

const SIDES = { cpu: 512, webgpu: 256 };

export default {
  title: "Kernels written with 'use kernel', beside the same from the builder",
  async run(report) {
    // Only what is loaded after isobit/register is transformed.
    const { SPELLINGS } = await import('../spellings.ts');
    for (const backend of ['cpu', 'webgpu'] as const) {
      const engine = await createEngine({ backend, threads: 1 });
      const side = SIDES[backend];
      const x = engine.buffer(new Float32Array(side * side).map(seededRandom(1)));
      for (const [name, kernels] of Object.entries(SPELLINGS)) {
        const repeats = name.startsWith('a map') ? 40 : 1;
        const programs = kernels.map((kernel) =>
          engine.record(() => engine.run(kernel, [side, side], { side, x }).out),
        );
        const [marked, built] = await race(
          programs.map((program, k) => ({
            name: k === 0 ? 'marked' : 'builder',
            run() {
              for (let done = 0; done < repeats; done++) program.run();
              return engine.finish();
            },
          })),
          { rounds: 15, warmUps: 3 },
        );
        deepStrictEqual(await programs[0].result.read(), await programs[1].result.read());
        // Two runs of one kernel can differ by a tenth.
        report.speedUp(`${name}, ${deviceName(engine)}`, marked, built, { atLeast: 0.9 });
        for (const program of programs) program.dispose();
      }
      await engine.dispose();
    }
  },
} satisfies Benchmark;
