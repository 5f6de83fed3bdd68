import { createRequire } from 'node:module';
import { createContext, runInContext, type Context } from 'node:vm';
import { urgeCollection } from './urge-collection.ts';

let context: Context | undefined;

/** A context of our own gets V8's `gc`, and the program's globals stay as they are. */
function contextWithCollector(): Context {
  const create = (): Context => createContext({}, { microtaskMode: 'afterEvaluate' });
  if (globalThis.gc) return create();
  // Loading this takes milliseconds, which most programs need not spend.
  const v8 = createRequire(process.execPath)('node:v8') as typeof import('node:v8');
  v8.setFlagsFromString('--expose-gc');
  const created = create();
  v8.setFlagsFromString('--no-expose-gc');
  return created;
}

/** Collects now, even inside a loop that never yields. Where it cannot, it gives what to wait for. */
export function collectGarbage(): Promise<void> | undefined {
  if (process.versions.deno || process.versions.bun) return urgeCollection();
  // The microtask checkpoint after this script lets go of what weak references hold for the job.
  const collect = runInContext('globalThis.gc', (context ??= contextWithCollector()));
  if (!collect) return urgeCollection();
  collect();
  return undefined;
}
