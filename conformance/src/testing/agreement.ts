import {
  abortable,
  BACKENDS,
  createEngine,
  type Engine,
  type EngineOptions,
  type WaitOptions,
} from '@isobit/engine';
import {
  InputError,
  IsobitError,
  type BackendName,
  type Signature,
  type TypedKernel,
} from '@isobit/ir';
import type { Outputs } from '../suite/case.ts';
import { differencesBetween, differenceText, resultOf, type Result } from '../suite/outputs.ts';
import { runOnArrays, type ArrayArguments, type ArrayResults, type HostCount } from './arrays.ts';

/** Two back ends gave different bits. The message says where. */
export class MismatchError extends IsobitError {
  override name = 'MismatchError';
}

/** The options that are not `backends` go to `createEngine`. */
export interface AgreementOptions
  extends Omit<EngineOptions, 'backend' | 'device' | 'context'>, WaitOptions {
  /** All three by default. One that cannot start is an error, never a skip. */
  readonly backends?: readonly BackendName[];
}

function checkedResult(outputs: Outputs): Result {
  const arrays = ArrayBuffer.isView(outputs) ? [] : Object.values(outputs ?? {});
  if (arrays.length > 0 && arrays.every((array) => ArrayBuffer.isView(array)))
    return resultOf(outputs);
  throw new InputError('expected typed arrays by name to compare, as in { out: await out.read() }');
}

/** Runs `compute` on each back end, and gives its named arrays if they are the same on all. */
export async function assertSameBits<O extends Outputs>(
  compute: (engine: Engine) => Promise<O>,
  { backends = BACKENDS, ...options }: AgreementOptions = {},
): Promise<O> {
  // The CPU follows IEEE 754, so it is the one to compare with.
  const ordered = [...new Set(backends)].toSorted(
    (a, b) => Number(b === 'cpu') - Number(a === 'cpu'),
  );
  if (ordered.length < 2) throw new InputError('it takes two back ends or more to compare');

  let first: { outputs: O; result: Result } | undefined;
  const problems: string[] = [];
  for (const backend of ordered) {
    const engine = await createEngine({ ...options, backend });
    try {
      const outputs = await abortable(options.signal, async () => compute(engine));
      const result = checkedResult(outputs);
      first ??= { outputs, result };
      for (const difference of differencesBetween(first.result, result)) {
        problems.push(`${backend} differs from ${ordered[0]}: ${differenceText(difference)}`);
      }
    } finally {
      await engine.dispose();
    }
  }
  if (problems.length > 0) throw new MismatchError(problems.join('\n'));
  return first!.outputs;
}

/** Runs a kernel on typed arrays on each back end, and gives what it wrote if they all agree. */
export function assertKernelAgrees<P extends Signature>(
  kernel: TypedKernel<P>,
  count: HostCount,
  args: NoInfer<ArrayArguments<P>>,
  options?: AgreementOptions,
): Promise<ArrayResults<P>> {
  const compute = (engine: Engine): Promise<Outputs> => runOnArrays(engine, kernel, count, args);
  return assertSameBits(compute, options) as Promise<ArrayResults<P>>;
}
