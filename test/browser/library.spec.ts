import { expect, test } from '@playwright/test';
import { browserFlags } from './flags.ts';

const SCRIPTS = [
  'dist/script/webgpu.js',
  'node_modules/@tensorflow/tfjs-core/dist/tf-core.min.js',
  'node_modules/@tensorflow/tfjs-backend-webgpu/dist/tf-backend-webgpu.min.js',
];

test.use({
  launchOptions: async ({ launchOptions }, use) => {
    const args = browserFlags.filter((flag) => !flag.includes('webgpu'));
    await use({ ...launchOptions, args: [...args, '--disable-features=WebGPUService'] });
  },
});

const hasAdapter = async () => Boolean(await navigator.gpu?.requestAdapter());

async function convolveAndPool() {
  const { tf } = globalThis;
  // It would compute small arrays in JavaScript.
  tf.env().set('WEBGPU_CPU_FORWARD', false);
  await tf.setBackend('webgpu');
  const image = tf.reshape(tf.range(0, 16), [1, 4, 4, 1]);
  const pooled = tf.maxPool(tf.conv2d(image, tf.ones([2, 2, 1, 1]), 1, 'valid'), 2, 1, 'valid');
  return { backend: tf.getBackend(), values: [...(await pooled.data())] };
}

test('TensorFlow.js runs its WebGPU back end in a browser that has WebGPU turned off', async ({
  page,
}) => {
  const complaints = [];
  page.on('console', (message) => /isobit/.test(message.text()) && complaints.push(message.text()));
  // WebGPU needs a secure context. The route answers, so nothing is fetched.
  await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
  await page.goto('http://localhost/');
  expect(await page.evaluate(() => isSecureContext)).toBe(true);
  expect(await page.evaluate(hasAdapter)).toBe(false);

  for (const path of SCRIPTS) await page.addScriptTag({ path });
  // The greatest sums of four neighbours: 5 + 6 + 9 + 10, and so on.
  expect(await page.evaluate(convolveAndPool)).toEqual({
    backend: 'webgpu',
    values: [30, 34, 46, 50],
  });
  expect(complaints).toEqual([]);
});
