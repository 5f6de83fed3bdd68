import { createEngine, type Engine } from '@isobit/engine';
import { planFft } from '@isobit/primitives';
import { deepStrictEqual } from 'node:assert';
import { deviceName } from '../../device-name.ts';
import type { Contender } from '../../harness.ts';
import { randomValues } from '../../nufft-problems.ts';
import type { Part } from '../rig.ts';

const STRATEGIES = ['workgroups', 'passes'];

export const fftStrategies: Part = async (rig) => {
  const cpu = await createEngine({ backend: 'cpu' });
  const engines: Engine[] = [];
  for (const fft of STRATEGIES) engines.push(await rig.open('webgpu', { strategies: { fft } }));
  const shapes = rig.isRehearsal ? [[64, 64]] : [[2048, 2048], [256, 256, 256], [1 << 24]];
  for (const shape of shapes) {
    const values = randomValues(shape.reduce((a, b) => a * b));
    const [reference, ...transforms] = [cpu, ...engines].map((engine) => {
      const [plan, buffer] = [planFft(engine, shape), engine.buffer(values, 'f32x2')];
      return () => plan.forward(buffer);
    });
    const expected = await reference().as('u32').read();
    const what = `FFT of ${shape.join(' × ')}, ${deviceName(engines[0])}`;
    const contenders: Contender[] = [];
    for (const [k, name] of STRATEGIES.entries()) {
      deepStrictEqual(await transforms[k]().as('u32').read(), expected, `${what}, ${name}`);
      await rig.count(`${what}, ${name}`, engines[k], values.byteLength, transforms[k]);
      contenders.push(rig.queued(engines[k], name, transforms[k]));
    }
    const [tiled, passes] = await rig.race(contenders);
    rig.report.speedUp(`${what}: workgroup memory beside passes`, tiled, passes, { atLeast: 1 });
  }
};
