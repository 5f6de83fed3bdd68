import assert from 'node:assert/strict';
import { createEngine, type DeviceBuffer, type Engine } from '@isobit/engine';
import { deviceName } from '../device-name.ts';
import { race, type Benchmark, type Contender } from '../harness.ts';
import { append, tiledMatmul, workgroupScan } from '../workloads/cooperating.ts';

const WORDS = 256 * 800;
const JOBS = [
  { name: 'tiled matmul', make: tiledMatmul, size: 48 },
  { name: 'workgroup scan', make: workgroupScan, size: WORDS },
  { name: 'append', make: append, size: WORDS },
];
/** An append leaves the end of its buffer as it was. */
const COMPARED_WORDS = 10_000;

function contender(engine: Engine, name: string, work: () => DeviceBuffer): Contender {
  return {
    name,
    run() {
      engine.scope(() => void work());
      return engine.finish();
    },
  };
}

const startOf = (buffer: DeviceBuffer): Promise<Uint32Array> =>
  buffer.as('u32').read(0, COMPARED_WORDS);

export default {
  title: 'Barriers and ordered atomics: time over the best kernels that need neither',
  async run(report) {
    const webgl2 = await createEngine({ backend: 'webgl2' });
    for (const { name, make, size } of JOBS) {
      const [small, large] = [size, 10 * size].map((each) => make(webgl2, each));
      const ways = [
        contender(webgl2, 'shader', large.shader),
        contender(webgl2, 'portable', large.portable),
      ];
      const firsts = await race(ways, { rounds: 1, warmUps: 0 });
      assert.deepEqual(await startOf(large.shader()), await startOf(large.portable()));
      const [shader, portable, tenth] = await race(
        [...ways, contender(webgl2, 'a tenth', small.shader)],
        { rounds: 5 },
      );
      const what = `${name}, ${deviceName(webgl2)}`;
      report.speedUp(what, portable, shader, { atMost: 3 });
      report.speedUp(`${what}, first call`, firsts[1], firsts[0]);
      report.speedUp(`${what}, 10× the input`, tenth, shader, { atMost: 13 });
    }
    await webgl2.dispose();

    const webgpu = await createEngine({ backend: 'webgpu' });
    const { shader, unordered } = append(webgpu, 10 * WORDS);
    const [ordered, native] = await race([
      contender(webgpu, 'ordered', shader),
      contender(webgpu, 'native', unordered),
    ]);
    report.speedUp(`ordered append over the native one, ${deviceName(webgpu)}`, native, ordered, {
      atMost: 3,
    });
    await webgpu.dispose();
  },
} satisfies Benchmark;
