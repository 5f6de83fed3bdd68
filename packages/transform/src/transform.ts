/** Rewrites a module's `'use kernel'` functions, and leaves the rest of its text as it is. */
import type { Function as FunctionNode, Node, Program } from '@babel/types';
import { bindingsIn } from './bindings.ts';
import { Source, type Code, type SourceMap } from './source.ts';
import { FunctionWriter, MISPLACED } from './statements.ts';
import {
  childrenOf,
  DIRECTIVE,
  isMarked,
  isStrayDirective,
  MAY_BE_MARKED,
  parse,
} from './syntax.ts';
import { copyAround, TransformError } from './writer.ts';

export type { SourceMap };

export interface TransformOptions {
  /** The module's path. Its extension says whether it is TypeScript. */
  readonly path: string;
  /** What errors call the module. */
  readonly name?: string;
  /** From `code` to what the user wrote, if another tool came first. */
  readonly inputMap?: SourceMap;
  /** Whether the map that is returned includes `inputMap`. A bundler joins the two itself. */
  readonly chainsMaps?: boolean;
  /** Declares the run-time support under a name, where the module's own syntax cannot. */
  readonly link?: (name: string, program: Program) => { at: number; text: string };
}

export const RUNTIME_MODULE = 'isobit/lang';
export const RUNTIME_EXPORT = '$runtime';

export function byRequire(name: string, program: Program): { at: number; text: string } {
  const text = `const ${name} = require("${RUNTIME_MODULE}").${RUNTIME_EXPORT};`;
  return { at: program.body[0].start!, text };
}

export function byImport(name: string, program: Program): { at: number; text: string } {
  const text = `import { ${RUNTIME_EXPORT} as ${name} } from "${RUNTIME_MODULE}";`;
  return { at: program.body[0].start!, text };
}

function markedIn(node: Node, source: Source): FunctionNode[] {
  if (isMarked(node)) return [node];
  const isStray = node.type === 'Directive' && node.value.value === DIRECTIVE;
  if (isStray || isStrayDirective(node)) throw new TransformError(source, node, MISPLACED);
  return childrenOf(node).flatMap((child) => markedIn(child, source));
}

/** Gives nothing if the module marks no function. */
export function transform(
  code: string,
  { path, name = path, inputMap, chainsMaps = false, link }: TransformOptions,
): { code: string; map: SourceMap } | undefined {
  if (!MAY_BE_MARKED.test(code)) return undefined;
  const source = new Source(code, name, inputMap);
  const program = parse(code, path);
  const marked = markedIn(program, source);
  if (marked.length === 0) return undefined;

  let runtime = '$k';
  while (code.includes(runtime)) runtime += 'k';
  const isCommonJs =
    path.endsWith('.cjs') ||
    (program.sourceType === 'script' && /\brequire\(|\bexports\b/.test(code));
  const { at, text } = (link ?? (isCommonJs ? byRequire : byImport))(runtime, program);
  const rest = copyAround({ start: at, end: code.length }, marked, (node) =>
    new FunctionWriter(source, bindingsIn(node), runtime).function(node),
  );
  const whole: Code = [{ from: 0, to: at }, text, rest];
  return source.render(whole, path, chainsMaps);
}
