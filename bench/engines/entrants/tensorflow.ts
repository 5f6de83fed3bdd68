import {
  claimCores,
  loadPeer,
  SOFTENING,
  THREADS,
  type Entrant,
  type Session,
  type Untyped,
} from '../entrant.ts';

/** It would otherwise hand small arrays and long sorts to JavaScript, which is not the API. */
const FLAGS = {
  webgpu: { WEBGPU_CPU_FORWARD: false },
  webgl2: {
    WEBGL_CPU_FORWARD: false,
    TOPK_K_CPU_HANDOFF_THRESHOLD: Infinity,
    TOPK_LAST_DIM_CPU_HANDOFF_SIZE_THRESHOLD: 0,
  },
  cpu: {},
};

function sessionOf(tf: Untyped): Session<Untyped> {
  return {
    upload: (data) => tf.tensor1d(data),
    map: (x, y) => tf.squaredDifference(x, y),
    reduce: (x) => tf.sum(x, 0, true),
    scan: (x) => tf.cumsum(x),
    // Its only sort is the top k, which come largest first.
    sort: (x) => tf.tidy(() => tf.reverse(tf.topk(x, x.size).values)),
    nBody: (x) =>
      tf.tidy(() => {
        const columns: Untyped[] = tf.split(tf.reshape(x, [-1, 4]), 4, 1);
        const mass = tf.transpose(columns.pop());
        const apart = columns.map((each) => tf.sub(tf.transpose(each), each));
        const squared = tf.add(tf.addN(apart.map((each) => tf.square(each))), SOFTENING);
        const weight = tf.mul(tf.div(tf.rsqrt(squared), squared), mass);
        const pulls = apart.map((each) => tf.sum(tf.mul(each, weight), 1));
        return tf.reshape(tf.stack(pulls, 1), [-1]);
      }),
    matmul(a, b) {
      const square = (x: Untyped): Untyped => tf.reshape(x, [Math.sqrt(x.size), -1]);
      return tf.tidy(() => tf.reshape(tf.matMul(square(a), square(b)), [-1]));
    },
    async settle(array) {
      const first = tf.slice(array, 0, 1);
      await first.data();
      first.dispose();
    },
    read: (array) => array.data(),
    release: (array) => array.dispose(),
  };
}

export const tensorFlow: Entrant = {
  name: 'TensorFlow.js',
  kind: 'library',
  apis: ['webgpu', 'webgl2', 'cpu'],
  async load(api) {
    const tf = await loadPeer('tensorFlow', api);
    return async () => {
      tf.enableProdMode();
      for (const [flag, value] of Object.entries(FLAGS[api])) tf.env().set(flag, value);
      // It takes at most half of the cores.
      claimCores(2 * THREADS);
      tf.wasm?.setThreadsCount(THREADS);
      const backend = { webgpu: 'webgpu', webgl2: 'webgl', cpu: 'wasm' }[api];
      if (!(await tf.setBackend(backend))) throw new Error(`TensorFlow.js has no ${backend} here`);
      if (tf.wasm && tf.wasm.getThreadsCount() !== THREADS)
        throw new Error('TensorFlow.js did not get its threads');
      return sessionOf(tf);
    };
  },
};
