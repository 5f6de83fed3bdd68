import { seededRandom, type DeviceBuffer } from '@isobit/engine';
import { sparseMatrix } from '@isobit/graph';
import { planFft, scan, sort } from '@isobit/primitives';
import { ok } from 'node:assert';
import { relativeError } from '../../../conformance/src/oracles/dft.ts';
import { deviceName } from '../../device-name.ts';
import { startPython } from '../../python.ts';
import { randomProblem } from '../../sparse-problem.ts';
import type { Part } from '../rig.ts';

export const besideCupy: Part = async (rig) => {
  const cupy = process.env.ISOBIT_PYTHON ? await startPython('cupy_jobs.py') : undefined;
  try {
    // NumPy can stand in for a rehearsal, which then tries all of this but CuPy itself.
    const hello = await cupy?.ask<{ library?: string }>({ mayUseNumpy: rig.isRehearsal });
    if (!cupy || !hello?.library)
      return console.log('  CuPy is left out: ISOBIT_PYTHON names no Python that imports it');
    const engine = await rig.open('webgpu');
    const host = new Float32Array(rig.size(1 << 16, 1 << 26)).map(seededRandom(1));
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
    const { repeats } = rig;
    const run = async (): Promise<number> =>
      (await cupy.ask<{ milliseconds: number }>({ repeats })).milliseconds / repeats;
    for (const [name, job] of Object.entries(jobs)) {
      const data = name === 'SpMV' ? host.slice(0, rows) : host;
      await cupy.save('x', data);
      await cupy.ask({ prepare: name });
      const x = engine.buffer(data);
      const theirs = new Float32Array(await cupy.load('result'));
      const error = relativeError((await job(x).read()) as Float32Array, theirs);
      ok(error < 1e-4, `${name} differs from ${hello.library}'s`);
      const [ours, peer] = await rig.race([
        rig.queued(engine, 'isobit', () => job(x)),
        { name: hello.library, run },
      ]);
      rig.report.speedUp(`${name}, ${deviceName(engine)}: beside ${hello.library}`, ours, peer);
    }
  } finally {
    await cupy?.close();
  }
};
