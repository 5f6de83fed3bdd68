import {
  loadPeer,
  SOFTENING,
  THREADS,
  type Entrant,
  type Session,
  type Untyped,
} from '../entrant.ts';

/** Floats in rows, since one axis of a texture is short. */
interface Grid {
  readonly handle: Untyped;
  readonly width: number;
  readonly height: number;
}

const WIDEST = 2048;

/** It compiles a function's text, which a bundler would rewrite. */
const SOURCES = {
  copy: 'function (x) { return x[this.thread.y][this.thread.x]; }',
  map: `function (x, y) {
    const difference = x[this.thread.y][this.thread.x] - y[this.thread.y][this.thread.x];
    return difference * difference;
  }`,
  sumColumns: `function (x) {
    let total = 0;
    for (let k = 0; k < this.constants.height; k++) total += x[k][this.thread.x];
    return total;
  }`,
  sumRow: `function (x) {
    let total = 0;
    for (let k = 0; k < this.constants.width; k++) total += x[0][k];
    return total;
  }`,
  nBody: `function (bodies) {
    const x = bodies[this.thread.x][0], y = bodies[this.thread.x][1], z = bodies[this.thread.x][2];
    let ax = 0, ay = 0, az = 0;
    for (let j = 0; j < this.constants.height; j++) {
      const dx = bodies[j][0] - x, dy = bodies[j][1] - y, dz = bodies[j][2] - z;
      const squared = dx * dx + dy * dy + dz * dz + ${SOFTENING};
      const weight = bodies[j][3] / (squared * Math.sqrt(squared));
      ax += dx * weight; ay += dy * weight; az += dz * weight;
    }
    return [ax, ay, az, 0];
  }`,
};

const flattened = (nested: Untyped): number[] =>
  typeof nested === 'number' ? [nested] : Array.from(nested).flatMap(flattened);

function sessionOf(GPU: Untyped, mode: string): Session<Grid> {
  const gpu = new GPU({ mode });
  const kernels = new Map<string, Untyped>();
  /** A kernel draws over its last result, so a chain takes turns between two. */
  async function run(
    name: keyof typeof SOURCES,
    [width, height]: number[],
    inputs: Grid[],
    turn: unknown = 0,
  ): Promise<Grid> {
    const constants = { width: inputs[0].width, height: inputs[0].height };
    const key = [name, width, height, constants.width, constants.height, turn].join();
    if (!kernels.has(key)) {
      const threads = mode === 'webasm' && { asyncMode: true, poolSize: THREADS };
      const settings = { output: [width, height], constants, pipeline: true, ...threads };
      kernels.set(key, gpu.createKernel(SOURCES[name], { ...settings, precision: 'single' }));
    }
    return { handle: await kernels.get(key)(...inputs.map(({ handle }) => handle)), width, height };
  }
  const read = async ({ handle }: Grid): Promise<number[]> =>
    flattened(handle.toArray ? await handle.toArray() : handle);
  let [uploads, maps] = [0, 0];
  return {
    upload(data) {
      const width = data.length === 4 * WIDEST ? 4 : Math.min(data.length, WIDEST);
      const height = data.length / width;
      const grid = { handle: GPU.input(data, [width, height]), width, height };
      return mode === 'webasm' ? grid : run('copy', [width, height], [grid], uploads++);
    },
    map: (x, y) => run('map', [x.width, x.height], [x, y], maps++ % 2),
    reduce: async (x) => run('sumRow', [1, 1], [await run('sumColumns', [x.width, 1], [x])]),
    nBody: (bodies) => run('nBody', [bodies.height, 1], [bodies]),
    settle: async (array) =>
      mode === 'webasm' ||
      read(array.height === 1 ? array : await run('copy', [1, 1], [array], 'first')),
    read,
    release() {},
  };
}

export const gpuJs: Entrant = {
  name: 'gpu.js',
  kind: 'library',
  apis: ['webgpu', 'webgl2', 'cpu'],
  async load(api) {
    const GPU = await loadPeer('gpuJs', api);
    return async () => sessionOf(GPU, api === 'cpu' ? 'webasm' : api);
  },
};
