import type { BackendName } from '@isobit/ir';

export const THREADS = 2;
/** Added to each squared distance between bodies. */
export const SOFTENING = 0.01;

/** A way to compute, on arrays of floats that stay on its device. It leaves out what it lacks. */
export interface Session<A = unknown> {
  /** The driver, if it can tell. */
  readonly adapter?: string;
  upload(data: Float32Array<ArrayBuffer>): A | Promise<A>;
  /** `(x - y)²`, which is a single operation in every library. */
  map(x: A, y: A): A | Promise<A>;
  reduce?(x: A): A | Promise<A>;
  scan?(x: A): A;
  sort?(x: A): A;
  /** From a place and a mass for each body, its acceleration in three or four floats. */
  nBody?(bodies: A): A | Promise<A>;
  /** Of two square matrices, stored row by row. */
  matmul?(a: A, b: A): A;
  /** Waits for an array by reading back its start. */
  settle(array: A): Promise<unknown>;
  read(array: A): Promise<ArrayLike<number>>;
  release(array: A): void;
}

export interface Entrant {
  readonly name: string;
  readonly kind: 'exact' | 'fast' | 'library' | 'by hand';
  readonly apis: readonly BackendName[];
  /** Loads its script, and gives what opens a device. */
  load(api: BackendName): Promise<() => Promise<Session>>;
}

// oxlint-disable-next-line typescript/no-explicit-any -- their types are not installed with the product
export type Untyped = any;

/** Peers size their thread pools by this. */
export function claimCores(value: number): void {
  Object.defineProperty(navigator, 'hardwareConcurrency', { value, configurable: true });
}

/** What `bench/peers/in-page.js` loads. */
export function loadPeer(name: 'tensorFlow' | 'gpuJs' | 'jax', api: BackendName): Promise<Untyped> {
  return (globalThis as Untyped).peers[name](api);
}
