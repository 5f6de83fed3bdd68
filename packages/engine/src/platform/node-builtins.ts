import { createRequire } from 'node:module';

interface Builtins {
  fs: typeof import('node:fs');
  v8: typeof import('node:v8');
  vm: typeof import('node:vm');
}

/** An `import` of one would load it, and all that its getters lead to, in every program. */
export const builtin = <N extends keyof Builtins>(name: N): Builtins[N] =>
  createRequire(process.execPath)(`node:${name}`);
