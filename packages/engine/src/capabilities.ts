import type { BackendName, Feature, Limits } from '@isobit/ir';
import { candidatesFor, openDevice } from './create-engine.ts';
import { BACKENDS, checkOptions, type EngineOptions } from './options.ts';
import { selfTest } from './probe/self-test.ts';

export interface BackendReport {
  readonly name: BackendName;
  readonly available: boolean;
  /** Whether it passed the self-test, with any workaround that `reason` names. */
  readonly exact: boolean;
  readonly software: boolean;
  /** Why it is unavailable, or what the self-test found. */
  readonly reason: string;
  readonly adapter?: string;
  readonly features?: readonly Feature[];
  readonly limits?: Limits;
  readonly threads?: number;
}

export interface Capabilities {
  /** The back end that `createEngine` would give for the same options. */
  readonly selected: BackendName | null;
  readonly backends: readonly BackendReport[];
}

/** Opens and self-tests each back end in turn. In Node, WebGL2 takes a headless browser. */
export async function probeBackends(options: EngineOptions = {}): Promise<Capabilities> {
  checkOptions(options);
  const backends: BackendReport[] = [];
  for (const name of BACKENDS) backends.push(await probeBackend(name, options));
  const selected = candidatesFor(options).find(({ backend, acceptsSoftware }) => {
    const { available, exact, software } = backends.find(({ name }) => name === backend)!;
    return available && (exact || options.fast) && (acceptsSoftware || !software);
  });
  return { selected: selected?.backend ?? null, backends };
}

async function probeBackend(name: BackendName, options: EngineOptions): Promise<BackendReport> {
  try {
    const device = await openDevice(name, options);
    try {
      const { exact, findings } = await selfTest(device, { ...options, fast: false });
      const { software, adapter, features, limits, threads } = device.info;
      const reason = [`${exact ? 'passed' : 'failed'} the self-test`, ...findings].join('; ');
      return { name, available: true, exact, software, reason, adapter, features, limits, threads };
    } finally {
      await device.dispose();
    }
  } catch (error) {
    return {
      name,
      available: false,
      exact: false,
      software: false,
      reason: (error as Error).message,
    };
  }
}
