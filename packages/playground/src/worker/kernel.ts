import { runOnArrays } from '@isobit/conformance/testing';
import { translators } from '@isobit/engine';
import { proxy, type ProxyMarked } from 'comlink';
import type { BackendName, HostArray } from 'isobit';
import { measured, withEngine, type Measurement } from './job.ts';
import { launchIn, type Launch } from './script.ts';

export interface KernelRun extends Measurement {
  /** `milliseconds` is of the first run, which compiles. This is the quickest of the later ones. */
  readonly bestMilliseconds: number;
  readonly outputs: Record<string, HostArray>;
}

export interface LoadedKernel {
  /** A language that cannot express the kernel has the reason as a comment. */
  translate(): Promise<Record<'WGSL' | 'GLSL', string>>;
  run(backend: BackendName): Promise<KernelRun>;
}

const [MOST_REPEATS, REPEAT_FOR_MS] = [5, 500];

const refusal = ({ message }: Error): string => message.replace(/^/gm, '// ');

function joined(passes: readonly string[]): string {
  if (passes.length === 1) return passes[0];
  return passes.map((code, pass) => `// Pass ${pass + 1} of ${passes.length}\n${code}`).join('\n');
}

function runOn(
  backend: BackendName,
  { kernel, count, args }: Launch,
  fast: boolean,
): Promise<KernelRun> {
  return withEngine({ backend, fast }, async (engine) => {
    const once = (): Promise<[KernelRun['outputs'], Measurement]> =>
      measured(engine, () => runOnArrays(engine, kernel, count, args), Object.values);
    const [outputs, first] = await once();
    const [times, deadline]: [number[], number] = [[], performance.now() + REPEAT_FOR_MS];
    do times.push((await once())[1].milliseconds);
    while (times.length < MOST_REPEATS && performance.now() < deadline);
    return { ...first, bestMilliseconds: Math.min(...times), outputs };
  });
}

/** The text is evaluated once, so that every back end gets the same input even if it is random. */
export async function loadKernel(
  source: string,
  fast: boolean,
): Promise<LoadedKernel & ProxyMarked> {
  const launch = launchIn(source);
  return proxy<LoadedKernel>({
    translate: async () => ({
      WGSL: await translators.wgsl(launch.kernel, { fast }).then(joined, refusal),
      GLSL: await translators.glsl(launch.kernel, { fast }).then(joined, refusal),
    }),
    run: (backend) => runOn(backend, launch, fast),
  });
}
