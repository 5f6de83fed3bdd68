import { createRequire } from 'node:module';
import { numbers } from './targets.ts';

const require = createRequire(import.meta.url);

/** jax-js on a new device. `programsOf` gives functions that return its arrays. */
export async function openJax(programsOf) {
  // It keeps its first device for good, so it is loaded afresh.
  for (const path of Object.keys(require.cache))
    if (path.includes('@jax-js')) delete require.cache[path];
  const jax = require('@jax-js/jax');
  await jax.init('webgpu');
  jax.defaultDevice('webgpu');
  const random = (shape, seed) =>
    jax.numpy.array(
      numbers(
        shape.reduce((a, b) => a * b),
        seed,
      ),
      { shape },
    );
  const programs = Object.entries(programsOf(jax, random)).map(([name, run]) => [
    name,
    async () => Promise.all([run()].flat().map((array) => array.data())),
  ]);
  return { device: jax.getWebGPUDevice(), programs: Object.fromEntries(programs) };
}

export const fewOfJax = ({ grad, jit, numpy: np }, random) => ({
  'a product of matrices': () => np.matmul(random([6, 10], 1), random([10, 5], 2)),
  'a compiled gradient': () => jit(grad((x) => np.square(x).mul(3).sum()))(random([40], 3)),
});

export const moreOfJax = ({ grad, lax, nn, numpy: np, random: draws, vmap }, random) => ({
  'a large product': () => np.matmul(random([64, 128], 1), random([128, 64], 2)),
  'a long sum': () => np.sum(random([20_000], 1)),
  softmax: () => nn.softmax(random([4, 50], 1)),
  cumsum: () => np.cumsum(random([300], 1)),
  sort: () => [np.sort(random([3, 700], 1)), np.argsort(random([100], 2))],
  gather: () => random([9, 4], 1).slice(np.array([7, 0, 7], { dtype: np.int32 })),
  'random numbers': () => draws.uniform(draws.key(7), [100]),
  convolution: () => lax.conv(random([1, 2, 8, 8], 1), random([3, 2, 3, 3], 2), [1, 1], 'SAME'),
  'a mapped gradient': () => vmap(grad((x) => np.tanh(x).sum()))(random([5, 8], 1)),
  cholesky() {
    const a = random([6, 6], 1);
    return np.linalg.cholesky(np.matmul(a.ref, a.transpose()).add(np.eye(6)));
  },
});
