import type { Context } from 'node:vm';
import { builtin } from '@isobit/cpu/node-builtins';
import { urgeCollection } from './urge-collection.ts';

let context: Context | undefined;

/** A context of our own gets V8's `gc`, and the program's globals stay as they are. */
function contextWithCollector(): Context {
  const create = (): Context => builtin('vm').createContext({}, { microtaskMode: 'afterEvaluate' });
  if (globalThis.gc) return create();
  const v8 = builtin('v8');
  v8.setFlagsFromString('--expose-gc');
  const created = create();
  v8.setFlagsFromString('--no-expose-gc');
  return created;
}

/** Collects now, even inside a loop that never yields. Where it cannot, it gives what to wait for. */
export function collectGarbage(): Promise<void> | undefined {
  if (process.versions.deno || process.versions.bun) return urgeCollection();
  // The microtask checkpoint after this script lets go of what weak references hold for the job.
  const collect = builtin('vm').runInContext('globalThis.gc', (context ??= contextWithCollector()));
  if (!collect) return urgeCollection();
  collect();
  return undefined;
}
