import { createRequire } from 'node:module';
import { numbers } from './targets.ts';

const require = createRequire(import.meta.url);

/** TensorFlow.js on a new device. `programsOf` gives functions that return tensors. */
export async function openTensorFlow(programsOf) {
  const tf = require('@tensorflow/tfjs-core');
  // It registers itself only if there is a `navigator.gpu` as it loads.
  require('@tensorflow/tfjs-backend-webgpu');
  const factory = tf.findBackendFactory('webgpu');
  tf.removeBackend('webgpu');
  tf.registerBackend('webgpu', factory);
  // It would compute small arrays in JavaScript.
  tf.env().set('WEBGPU_CPU_FORWARD', false);
  if (!(await tf.setBackend('webgpu'))) throw new Error('TensorFlow.js found no WebGPU');

  let seed = 0;
  const random = (shape, low, high) =>
    tf.tensor(numbers(tf.util.sizeFromShape(shape), ++seed, low, high), shape);
  const read = (program) => async () => {
    seed = 0;
    return Promise.all([await program()].flat().map((tensor) => tensor.data()));
  };
  const programs = Object.entries(programsOf(tf, random)).map(([name, run]) => [name, read(run)]);
  return { device: tf.backend().device, programs: Object.fromEntries(programs) };
}

/** The core has them only as sources, which need a loader such as tsx. */
export function loadGradients() {
  require('@tensorflow/tfjs-core');
  require('@tensorflow/tfjs-core/dist/register_all_gradients');
}

/** Gives the loss before each step, and then the weights. */
export function trainConvolutions(tf, random, steps) {
  const images = random([8, 12, 12, 1]);
  const labels = tf.oneHot(tf.tensor1d([0, 1, 2, 3, 3, 2, 1, 0], 'int32'), 4);
  const shapes = [[3, 3, 1, 4], [4], [3, 3, 4, 8], [72, 4]];
  const weights = shapes.map((shape) => tf.variable(random(shape, -0.3, 0.3)));
  const [first, bias, second, dense] = weights;
  const pooled = (x) => tf.maxPool(tf.relu(x), 2, 2, 'valid');
  const loss = () => {
    const hidden = pooled(tf.add(tf.conv2d(images, first, 1, 'same'), bias));
    const features = tf.reshape(pooled(tf.conv2d(hidden, second, 1, 'same')), [8, 72]);
    return tf.losses.softmaxCrossEntropy(labels, tf.matMul(features, dense));
  };
  const optimiser = tf.train.momentum(0.1, 0.5);
  const losses = Array.from({ length: steps }, () => optimiser.minimize(loss, true, weights));
  return [tf.stack(losses), ...weights];
}
