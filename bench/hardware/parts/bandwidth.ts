import { seededRandom } from '@isobit/engine';
import { reduce, scan } from '@isobit/primitives';
import { ok } from 'node:assert';
import { deviceName } from '../../device-name.ts';
import type { Part } from '../rig.ts';

/** A copy and a scan read and write each byte. A reduction only reads it. */
const FOLDS = [
  { name: 'reduce', fold: reduce, moved: 0.5, atLeast: 80 },
  { name: 'scan', fold: scan, moved: 1, atLeast: 50 },
];

export const besideCopy: Part = async (rig) => {
  const engine = await rig.open('webgpu');
  // Large enough to outgrow a GPU's cache.
  const host = new Float32Array(rig.size(1 << 18, 1 << 26)).map(seededRandom(1));
  const [values, target] = [engine.buffer(host), engine.allocate('f32', host.length)];
  const [total] = await reduce(engine, values).read();
  const running = await scan(engine, values).read();
  let exact = 0;
  const isRight = (sum: number): boolean => Math.abs(sum - exact) <= 2e-6 * exact;
  ok(host.every((x, k) => ((exact += x), isRight(running[k]))) && isRight(total));

  for (const { name, fold, moved, atLeast } of FOLDS) {
    const [what, work] = [`${name}, ${deviceName(engine)}`, () => fold(engine, values)];
    const timings = await rig.race([
      rig.queued(engine, name, work),
      rig.queued(engine, 'copy', () => engine.copy(values, target)),
    ]);
    const share = (100 * moved * timings[1].medianMs) / timings[0].medianMs;
    rig.report.figure(`${what}: share of copy bandwidth`, share, '%', { atLeast }, timings);
    await rig.count(what, engine, host.byteLength, work);
  }
};
