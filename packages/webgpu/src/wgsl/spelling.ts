import { lanesOf, parenthesised, scalarOf, type Text, type Type } from '@isobit/ir';

export const LANE_NAMES = 'xyzw';

export function typeName(type: Type): string {
  const [scalar, lanes] = [scalarOf(type), lanesOf(type)];
  if (lanes === 1) return scalar;
  return scalar === 'bool' ? `vec${lanes}<bool>` : `vec${lanes}${scalar[0]}`;
}

export function call(name: string, ...args: Text[]): Text {
  // Bare, `f(a < b, c > d)` would be read as the template `a<b, c>`.
  const texts = args.map((arg, position) =>
    position < args.length - 1 && arg.code.includes(' < ') ? parenthesised(arg) : arg.code,
  );
  return { code: `${name}(${texts.join(', ')})` };
}

/** The same bits as another type. */
export function recast(code: string, from: Type, to: Type): string {
  return from === to ? code : `bitcast<${typeName(to)}>(${code})`;
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

export function functionText(head: string, body: readonly string[]): string {
  return [`fn ${head} {`, ...indent(body), '}'].join('\n');
}
