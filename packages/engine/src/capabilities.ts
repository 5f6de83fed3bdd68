import { restrict, type BackendName, type Feature, type Limits } from '@isobit/ir';
import { candidatesFor, featuresOf, openUnlessAborted } from './create-engine.ts';
import { abortable, checkSignal, type WaitOptions } from './job-controls.ts';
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

/** What `probeBackends` found. */
export interface Capabilities {
  /** The back end that `createEngine` would give for the same options. */
  readonly selected: BackendName | null;
  readonly backends: readonly BackendReport[];
}

/** Opens and self-tests each back end in turn. In Node, WebGL2 takes a headless browser. */
export async function probeBackends(
  options: EngineOptions & WaitOptions = {},
): Promise<Capabilities> {
  checkOptions(options);
  const backends: BackendReport[] = [];
  for (const name of BACKENDS) backends.push(await probeBackend(name, options));
  const selected = candidatesFor(options).find(({ backend, acceptsSoftware }) => {
    const { available, exact, software } = backends.find(({ name }) => name === backend)!;
    return available && (exact || options.fast) && (acceptsSoftware || !software);
  });
  return { selected: selected?.backend ?? null, backends };
}

async function probeBackend(
  name: BackendName,
  options: EngineOptions & WaitOptions,
): Promise<BackendReport> {
  try {
    const device = await openUnlessAborted(name, options);
    try {
      const [arithmetic, rest] = await abortable(options.signal, () =>
        Promise.all([selfTest(device, { ...options, fast: false }), featuresOf(device)]),
      );
      const findings = [...arithmetic.findings, ...rest.findings];
      const exact = arithmetic.exact && rest.usable;
      const { software, adapter, features, limits, threads } = restrict(device.info, rest);
      const reason = [`${exact ? 'passed' : 'failed'} the self-test`, ...findings].join('; ');
      return {
        name,
        available: rest.usable,
        exact,
        software,
        reason,
        adapter,
        features,
        limits,
        threads,
      };
    } finally {
      await device.dispose();
    }
  } catch (error) {
    checkSignal(options.signal);
    return {
      name,
      available: false,
      exact: false,
      software: false,
      reason: (error as Error).message,
    };
  }
}
