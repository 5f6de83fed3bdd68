import {
  claimCores,
  loadPeer,
  SOFTENING,
  THREADS,
  type Entrant,
  type Session,
  type Untyped,
} from '../entrant.ts';

/** Every use of an array consumes it, unless it is taken through `ref`. */
function sessionOf({ jit, numpy: np }: Untyped, hasSort: boolean): Session<Untyped> {
  const compiled = (body: (...arrays: Untyped[]) => Untyped): Untyped => {
    const run = jit(body);
    return (...arrays: Untyped[]) => run(...arrays.slice(0, body.length).map(({ ref }) => ref));
  };
  return {
    upload: (data) => np.array(data),
    map: compiled((x, y) => np.square(x.sub(y))),
    reduce: compiled((x) => x.sum().reshape([1])),
    scan: compiled((x) => np.cumsum(x)),
    sort: hasSort ? compiled((x) => np.sort(x)) : undefined,
    nBody: compiled((x) => {
      const bodies = x.reshape([-1, 4]);
      const mass = bodies.ref.slice([], 3);
      const apart = [0, 1, 2].map((k) =>
        bodies.ref.slice([], k).sub(bodies.ref.slice([], [k, k + 1])),
      );
      bodies.dispose();
      const squared = apart.reduce((sum, each) => np.square(each.ref).add(sum), SOFTENING);
      const weight = mass.div(np.sqrt(squared.ref).mul(squared));
      const pulls = apart.map((each) => each.mul(weight.ref).sum(1));
      weight.dispose();
      return np.stack(pulls, 1).reshape([-1]);
    }),
    matmul: compiled((a, b) => {
      const square = (x: Untyped): Untyped => x.reshape([Math.sqrt(x.size), -1]);
      return np.matmul(square(a), square(b)).reshape([-1]);
    }),
    settle: (array) => array.ref.slice([0, 1]).data(),
    read: (array) => array.ref.data(),
    release: (array) => array.dispose(),
  };
}

export const jaxJs: Entrant = {
  name: 'jax-js',
  kind: 'library',
  apis: ['webgpu', 'webgl2', 'cpu'],
  async load(api) {
    const jax = await loadPeer('jax', api);
    return async () => {
      const device = { webgpu: 'webgpu', webgl2: 'webgl', cpu: 'wasm' }[api];
      claimCores(THREADS);
      await jax.init(device);
      jax.defaultDevice(device);
      return sessionOf(jax, api !== 'webgl2');
    };
  },
};
