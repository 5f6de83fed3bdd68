import { fork } from 'node:child_process';
import { tmpdir } from 'node:os';
import type { Configuration } from './configurations.ts';

type Outcome<R> = { readonly value: R } | { readonly error: string };

/** Runs this script again with a configuration's environment, where `serveParent` takes the job. */
export function inChild<R>({ env }: Configuration, job: object, signal?: AbortSignal): Promise<R> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = fork(process.argv[1], {
      env: { XDG_RUNTIME_DIR: tmpdir(), ...process.env, ...env, ISOBIT_JOB: JSON.stringify(job) },
      serialization: 'advanced',
      signal,
      killSignal: 'SIGKILL',
    });
    let outcome: Outcome<R> | undefined;
    child.on('message', (message) => (outcome = message as Outcome<R>));
    child.on('error', reject);
    child.on('close', (code, killer) => {
      if (outcome && 'value' in outcome) resolve(outcome.value);
      else reject(new Error(outcome?.error ?? `its process ended with ${killer ?? code}`));
    });
  });
}

/** In a process that `inChild` started, does the job and exits. Elsewhere it does nothing. */
export async function serveParent<J>(work: (job: J) => Promise<unknown>): Promise<void> {
  if (!process.env.ISOBIT_JOB) return;
  process.on('disconnect', () => process.exit(1));
  const outcome = await work(JSON.parse(process.env.ISOBIT_JOB)).then(
    (value) => ({ value }),
    (error: Error) => ({ error: error.message }),
  );
  await new Promise((sent) => process.send!(outcome, sent));
  process.exit();
}

/** Maps with at most `width` calls under way at once. */
export async function mapSome<A, B>(
  items: readonly A[],
  width: number,
  map: (item: A) => Promise<B>,
): Promise<B[]> {
  const results: B[] = [];
  const waiting = items.entries();
  const work = async (): Promise<void> => {
    for (const [position, item] of waiting) results[position] = await map(item);
  };
  await Promise.all(Array.from({ length: width }, work));
  return results;
}
