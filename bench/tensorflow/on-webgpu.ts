/** A process in which TensorFlow.js's WebGPU back end times what it is sent, on Dawn or on isobit. */
import { ok } from 'node:assert';
import { createRequire } from 'node:module';
import { install } from '../../src/webgpu.ts';
import { THREADS } from '../engines/entrant.ts';
import type { TensorFlow } from './operations.ts';
import { timerOn } from './timer.ts';

await install({ backend: 'cpu', threads: THREADS });
if (process.argv[2] === 'Dawn') {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  Object.assign(navigator, { gpu: create([]) });
  const { device } = (await navigator.gpu.requestAdapter())!.info;
  ok(/llvmpipe/.test(device), `Dawn got "${device}", not lavapipe`);
}

const require = createRequire(import.meta.url);
const tf: TensorFlow = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-webgpu');
tf.enableProdMode();
tf.env().set('WEBGPU_CPU_FORWARD', false);
ok(await tf.setBackend('webgpu'));

const time = timerOn(tf);
process.on('message', async (name: string) => process.send!(await time(name)));
process.on('disconnect', () => process.exit());
process.send!('ready');
