/** Transforms the modules that this process loads from now on. */
import type { Program } from '@babel/types';
import Module from 'node:module';
import vm from 'node:vm';
import { transformForNode } from '../inline-map.ts';
import { childrenOf, isFunction } from '../syntax.ts';
import { byRequire, RUNTIME_EXPORT, RUNTIME_MODULE } from '../transform.ts';

type Compile = (code: string, path: string, ...rest: unknown[]) => unknown;

/** Node's hooks do not see CommonJS, which is also what tsx makes of some TypeScript. */
function hookCommonJs(): void {
  const prototype = Module.prototype as unknown as { _compile: Compile };
  const compile = prototype._compile;
  prototype._compile = function (code, path, ...rest) {
    const link = rest[0] === 'module' ? undefined : byRequire;
    return compile.call(this, transformForNode(code, path, link), path, ...rest);
  };
}

const VITE_IMPORT = '__vite_ssr_import__';

/** Vitest wraps a module in an async function, which gets its way to import as a parameter. */
function byViteImport(name: string, program: Program): { at: number; text: string } {
  const wrapper = program.body.flatMap(childrenOf).find(isFunction)!;
  const text = `const ${name} = (await ${VITE_IMPORT}("${RUNTIME_MODULE}")).${RUNTIME_EXPORT};`;
  return { at: wrapper.body.start! + 1, text };
}

/** Vitest evaluates modules itself, so they never pass through Node's loader. */
function hookVitest(): void {
  const { runInThisContext } = vm;
  vm.runInThisContext = (code, options) => {
    const path = typeof options === 'object' && code.includes(VITE_IMPORT) && options.filename;
    return runInThisContext(path ? transformForNode(code, path, byViteImport) : code, options);
  };
}

/** Jest compiles modules itself too, as the bodies of functions that get its own `require`. */
function hookJest(): void {
  const { compileFunction } = vm;
  vm.compileFunction = (code, parameters, options) => {
    const path = parameters?.includes('jest') && options?.filename;
    return compileFunction(
      path ? transformForNode(code, path, byRequire) : code,
      parameters,
      options,
    );
  };
}

const REGISTERED = Symbol.for('isobit.register');

export function register(): void {
  if (REGISTERED in globalThis) return;
  Object.defineProperty(globalThis, REGISTERED, { value: true });
  process.setSourceMapsEnabled(true);
  Module.register(new URL('../../dist/module-hooks.js', import.meta.url));
  hookCommonJs();
  hookJest();
  if (process.env.VITEST) hookVitest();
}
