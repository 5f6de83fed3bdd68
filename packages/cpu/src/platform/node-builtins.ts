import Module from 'node:module';

interface Builtins {
  child_process: typeof import('node:child_process');
  fs: typeof import('node:fs');
  os: typeof import('node:os');
  v8: typeof import('node:v8');
  vm: typeof import('node:vm');
  worker_threads: typeof import('node:worker_threads');
}

let load: NodeJS.Require | undefined;

/** An `import` of one would load it, and all that its getters lead to, in every program. */
export const builtin = <N extends keyof Builtins>(name: N): Builtins[N] =>
  // webpack warns of a `createRequire` that is imported by name.
  (load ??= Module.createRequire(process.execPath))(`node:${name}`);
