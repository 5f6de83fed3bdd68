import { seededRandom } from '@isobit/engine';
import type { BackendName } from '@isobit/ir';
import { SOFTENING, type Session } from './entrant.ts';

type Floats = Float32Array<ArrayBuffer>;

export interface Job {
  readonly title: string;
  readonly operation: 'map' | 'reduce' | 'scan' | 'sort' | 'nBody' | 'matmul';
  /** Of each input. */
  readonly lengths: readonly number[];
  /** How many times the result goes back in as the first input. */
  readonly links?: number;
  /** The result in doubles. */
  expected(...inputs: Floats[]): ArrayLike<number>;
  /** The largest error, as a share of the largest result. */
  readonly tolerance: number;
}

const LINKS = 200;

const squaredDifference = (x: ArrayLike<number>, y: Floats): Float64Array =>
  Float64Array.from(y, (each, k) => (x[k] - each) ** 2);

function runningSums(x: Floats): Float64Array {
  let total = 0;
  return Float64Array.from(x, (each) => (total += each));
}

function accelerations(bodies: Floats): Float64Array {
  const pulls = new Float64Array(bodies.length);
  for (let i = 0; i < bodies.length; i += 4) {
    for (let j = 0; j < bodies.length; j += 4) {
      let squared = SOFTENING;
      for (let k = 0; k < 3; k++) squared += (bodies[j + k] - bodies[i + k]) ** 2;
      const weight = bodies[j + 3] / (squared * Math.sqrt(squared));
      for (let k = 0; k < 3; k++) pulls[i + k] += weight * (bodies[j + k] - bodies[i + k]);
    }
  }
  return pulls;
}

function matrixProduct(a: Floats, b: Floats): Float64Array {
  const [side, product] = [Math.sqrt(a.length), new Float64Array(a.length)];
  for (let row = 0; row < side; row++) {
    for (let k = 0; k < side; k++) {
      const left = a[row * side + k];
      for (let column = 0; column < side; column++)
        product[row * side + column] += left * b[k * side + column];
    }
  }
  return product;
}

const matmulOf = (side: number): Job => ({
  title: `product of two ${side} × ${side} matrices`,
  operation: 'matmul',
  lengths: [side * side, side * side],
  expected: matrixProduct,
  tolerance: 1e-5,
});

const JOBS = {
  map: {
    title: 'map of 4M floats',
    operation: 'map',
    lengths: [1 << 22, 1 << 22],
    expected: squaredDifference,
    tolerance: 1e-6,
  },
  reduce: {
    title: 'sum of 4M floats',
    operation: 'reduce',
    lengths: [1 << 22],
    expected: (x) => runningSums(x).slice(-1),
    tolerance: 1e-3,
  },
  scan: {
    title: 'scan of 256k floats',
    operation: 'scan',
    lengths: [1 << 18],
    expected: runningSums,
    tolerance: 1e-3,
  },
  sort: {
    title: 'sort of 16k floats',
    operation: 'sort',
    lengths: [1 << 14],
    expected: (x) => x.toSorted(),
    tolerance: 0,
  },
  nBody: {
    title: 'all pairs of 2,048 bodies',
    operation: 'nBody',
    lengths: [4 * 2048],
    expected: accelerations,
    tolerance: 1e-3,
  },
  matmul: matmulOf(256),
  dispatch: {
    title: `${LINKS} maps of 256 floats in a chain`,
    operation: 'map',
    lengths: [256, 256],
    links: LINKS,
    expected: (x, y) =>
      Array.from({ length: LINKS }).reduce<ArrayLike<number>>((at) => squaredDifference(at, y), x),
    tolerance: 1e-4,
  },
  coldStart: {
    title: 'opening a device and reading a first map',
    operation: 'map',
    lengths: [256, 256],
    expected: squaredDifference,
    tolerance: 1e-6,
  },
} satisfies Record<string, Job>;

export type JobName = keyof typeof JOBS;

export const JOB_NAMES = Object.keys(JOBS) as JobName[];

/** The libraries scan, sort and multiply slowly on an emulated GPU, and too quickly to time on WebAssembly. */
export function jobOn(api: BackendName, name: JobName): Job {
  if (api === 'cpu' && name === 'matmul') return matmulOf(1024);
  const isScaled = api === 'cpu' && (name === 'scan' || name === 'sort');
  return isScaled
    ? { ...JOBS[name], title: `${name} of 1M floats`, lengths: [1 << 20] }
    : JOBS[name];
}

export function inputsOf({ lengths }: Job): Floats[] {
  const random = seededRandom(1);
  return lengths.map((length) => new Float32Array(length).map(random));
}

/** Queues the job, and gives its result for the caller to release. */
export async function perform(job: Job, session: Session, inputs: unknown[]): Promise<unknown> {
  let result = inputs[0];
  for (let link = 0; link < (job.links ?? 1); link++) {
    const queued = session[job.operation]!(result, inputs[1]);
    // Awaiting anything else would end the batch of a library that gathers its work.
    const next = queued instanceof Promise ? await queued : queued;
    if (link > 0) session.release(result);
    result = next;
  }
  return result;
}

export function check(
  who: string,
  job: Job,
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
): void {
  const isUnpadded = job.operation === 'nBody' && actual.length < expected.length;
  const wanted = Float64Array.from(expected).filter((_, k) => !isUnpadded || k % 4 < 3);
  const allowed = job.tolerance * wanted.reduce((most, each) => Math.max(most, Math.abs(each)), 0);
  const wrong = wanted.findIndex((each, k) => !(Math.abs(actual[k] - each) <= allowed));
  if (wrong < 0) return;
  throw new Error(`${who}, ${job.title}: ${actual[wrong]} at ${wrong} should be ${wanted[wrong]}`);
}
