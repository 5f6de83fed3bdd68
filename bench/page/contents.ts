/** Which recorded figures the performance page and the README quote. */

/** The figures of one benchmark whose `what` matches. A cell gives their range. */
export interface Quote {
  readonly benchmark: string;
  readonly what: RegExp;
}

export interface FirstAndWarm {
  readonly first?: Quote;
  readonly warm?: Quote;
}

export interface JobRow extends FirstAndWarm {
  readonly work: string;
  readonly peer: string;
  readonly isHeadline?: true;
}

const quote = (benchmark: string, what: RegExp): Quote => ({ benchmark, what });

export const JOBS: readonly JobRow[] = [
  {
    work: 'Layout step, 100k nodes',
    peer: 'graphology',
    warm: quote('layout-step', /^against graphology/),
    isHeadline: true,
  },
  {
    work: 'Spanning forest, 1M nodes and 4M edges',
    peer: 'scipy',
    first: quote('first-call-forest', /first call, over scipy/),
    warm: quote('first-call-forest', /warm, over scipy/),
    isHeadline: true,
  },
  {
    work: 'Converting 1M splats, whole process',
    peer: 'splat-transform 2.7.1',
    first: quote('first-call-splats', /^speed over splat-transform/),
    isHeadline: true,
  },
  {
    work: 'NUFFT of 4M points, plan to result',
    peer: 'FINUFFT',
    first: quote('first-call-nufft', /first call, over FINUFFT: geometric mean/),
    warm: quote('first-call-nufft', /warm, over FINUFFT: geometric mean/),
    isHeadline: true,
  },
  {
    work: 'NUFFT of 4M points, plan to result',
    peer: 'ducc0',
    first: quote('first-call-nufft', /first call, over ducc0: geometric mean/),
    warm: quote('first-call-nufft', /warm, over ducc0: geometric mean/),
  },
  {
    work: 'NUFFT, setting points alone',
    peer: 'FINUFFT',
    warm: quote('nufft', /^set points: geometric mean/),
  },
  { work: 'FFT, five shapes', peer: 'scipy', warm: quote('fft', /time over scipy's/) },
  {
    work: 'Sort of 16M keys',
    peer: 'NumPy',
    first: quote('first-call-sort', /^array to array, first call/),
    warm: quote('first-call-sort', /^array to array, warm/),
    isHeadline: true,
  },
  {
    work: "TensorFlow.js's WebGPU shaders",
    peer: 'Dawn on lavapipe',
    first: quote('tensorflow', /^Geometric mean, first call: beside Dawn/),
    warm: quote('tensorflow', /^Geometric mean, warm: beside Dawn/),
  },
  {
    work: "TensorFlow.js's WebGPU shaders",
    peer: 'its wasm back end',
    first: quote('tensorflow', /^Geometric mean, first call: beside its wasm/),
    warm: quote('tensorflow', /^Geometric mean, warm: beside its wasm/),
  },
];

/** A column's heading, and how the `what` of its figures starts. */
export const ENGINE_JOBS = {
  Map: 'map of',
  Sum: 'sum of',
  Scan: 'scan of',
  Sort: 'sort of',
  'N-body': 'all pairs',
  '200 small maps': '200 maps',
  'First call': 'opening a device',
};

const [LIBRARY, BY_HAND] = ['exact mode beside the best library', 'fast mode beside shaders'];

export const ENGINES = [
  { label: 'CPU, beside the best library', benchmark: 'engines-cpu', comparison: LIBRARY },
  { label: 'WebGPU, beside the best library', benchmark: 'engines-webgpu', comparison: LIBRARY },
  { label: 'WebGPU, beside hand-written WGSL', benchmark: 'engines-webgpu', comparison: BY_HAND },
  { label: 'WebGL2, beside the best library', benchmark: 'engines-webgl2', comparison: LIBRARY },
  { label: 'WebGL2, beside hand-written GLSL', benchmark: 'engines-webgl2', comparison: BY_HAND },
];

export const BACKENDS = { cpu: 'CPU', webgpu: 'WebGPU', webgl2: 'WebGL2' };

export interface CostRow {
  readonly work: string;
  on(backend: string): FirstAndWarm;
}

export const COSTS: readonly CostRow[] = [
  {
    work: 'The jobs in exact mode, over fast mode',
    on: (backend) => ({ warm: quote('exactness-cost', RegExp(`^geometric mean, ${backend}`)) }),
  },
  {
    work: 'Subnormals, infinities and NaN, over none',
    on: (backend) => ({
      first: quote('ieee-cost', RegExp(`^geometric mean of first calls, ${backend}`)),
      warm: quote('ieee-cost', RegExp(`^geometric mean, ${backend}`)),
    }),
  },
  {
    work: 'N-body in f64, over f32',
    on: (backend) => ({
      first: quote('doubles', RegExp(`^n-body, ${backend}.*first call$`)),
      warm: quote('doubles', RegExp(`^n-body, ${backend}[^,]*$`)),
    }),
  },
  {
    work: 'Lowered barriers and atomics, over kernels with none',
    on: (backend) => ({
      first: backend === 'webgl2' ? quote('lowering', /, webgl2.*first call$/) : undefined,
      warm: backend === 'cpu' ? undefined : quote('lowering', RegExp(`, ${backend}[^,]*$`)),
    }),
  },
  {
    work: 'A small program or command, over `node -e 0`',
    on: (backend) => (backend === 'cpu' ? { first: quote('start-up', /bare Node|node -e/) } : {}),
  },
];
