import { parse } from '@babel/parser';
import { InputError } from '@isobit/ir';
import { transform } from '@isobit/transform';
import { LEAST_UPPER_BOUND, originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { transform as stripTypes } from 'sucrase';
import { SCRIPT_FILE, SOURCE_FILE, type Places } from './places.ts';

/** An engine's own syntax errors have no line, and the transform passes over some. */
function checkSyntax(source: string): void {
  try {
    parse(source, { sourceType: 'module', plugins: ['typescript'] });
  } catch (cause) {
    const { message, loc } = cause as SyntaxError & { loc?: { line: number } };
    const problem = message.replace(/\.? \(\d+:\d+\)$/, '');
    throw new InputError(`${SOURCE_FILE}:${loc?.line ?? 1}:1: ${problem}`, { cause });
  }
}

/** Makes a module of TypeScript into a function of the names in its scope, `require` among them. */
export function compileScript(
  source: string,
  names: readonly string[],
  places: Places,
): (scope: object) => Promise<void> {
  checkSyntax(source);
  const marked = transform(source, { path: 'kernel.ts', name: SOURCE_FILE });
  // This keeps each line where it is.
  const { code } = stripTypes(marked?.code ?? source, {
    transforms: ['typescript', 'imports'],
    disableESTransforms: true,
  });
  const map = marked && new TraceMap(marked.map);
  places.add((wrappedLine, column) => {
    const line = wrappedLine - 1;
    if (!map || line < 1) return line;
    const before = originalPositionFor(map, { line, column: column - 1 });
    return (
      before.line ??
      originalPositionFor(map, { line, column, bias: LEAST_UPPER_BOUND }).line ??
      line
    );
  }, SCRIPT_FILE);
  // oxlint-disable-next-line no-eval
  return globalThis.eval(
    `'use strict'; async ({ ${names} }) => { {\n${code}\n} }\n//# sourceURL=${SCRIPT_FILE}`,
  );
}
