/** Parsing, and what the transform asks of a syntax tree. */
import { loadParser } from '#platform';
import type { ParserPlugin } from '@babel/parser';
import type { Function as FunctionNode, Node, Program, Statement } from '@babel/types';

export const DIRECTIVE = 'use kernel';

/** A quick test that spares most files the parser. */
export const MAY_BE_MARKED = /(?:^|[{;]|\*\/)\s*(['"])use kernel\1/m;

export function parse(code: string, file: string): Program {
  const parser = loadParser();
  const isTypeScript = /\.[cm]?tsx?$/.test(file);
  const plugins: ParserPlugin[] = ['decorators', 'decoratorAutoAccessors'];
  if (isTypeScript) plugins.push('typescript');
  if (!isTypeScript || file.endsWith('x')) plugins.push('jsx');
  try {
    return parser.parse(code, {
      sourceType: 'unambiguous',
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      attachComment: false,
      errorRecovery: true,
      plugins,
    }).program;
  } catch (cause) {
    throw new SyntaxError(`${file}: ${(cause as Error).message}`, { cause });
  }
}

const TYPE_WRAPPERS = new Set([
  'TSAsExpression',
  'TSSatisfiesExpression',
  'TSNonNullExpression',
  'TSTypeAssertion',
  'TSInstantiationExpression',
]);

export function withoutTypes(node: Node): Node {
  return TYPE_WRAPPERS.has(node.type)
    ? withoutTypes((node as { expression: Node }).expression)
    : node;
}

/** In source order, and without what is only a type. */
export function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((child): child is Node => typeof child?.type === 'string')
    .filter(({ type }) => !/^TS(?!Module|ExportAssignment)/.test(type) || TYPE_WRAPPERS.has(type))
    .sort((a, b) => a.start! - b.start!);
}

export function contains(node: Node, matches: (node: Node) => boolean): boolean {
  return matches(node) || childrenOf(node).some((child) => contains(child, matches));
}

export function isFunction(node: Node): node is FunctionNode {
  return /Function(?:Declaration|Expression)$|^(?:Object|Class|ClassPrivate)Method$/.test(
    node.type,
  );
}

/** Istanbul's `cov_x().s[3]++`, by its shape, since a minifier may have renamed it. */
export function isCoverageCounter(node: Node): boolean {
  if (node.type !== 'UpdateExpression' || node.operator !== '++') return false;
  let holder: Node = node.argument;
  if (holder.type !== 'MemberExpression' || !holder.computed) return false;
  while (holder.type === 'MemberExpression' && holder.property.type === 'NumericLiteral')
    holder = holder.object;
  if (holder.type !== 'MemberExpression' || holder.computed) return false;
  const { object, property } = holder;
  const isTable =
    object.type === 'CallExpression'
      ? object.arguments.length === 0
      : object.type === 'Identifier' && /^_*cov_/.test(object.name);
  return isTable && property.type === 'Identifier' && /^[sfb]$/.test(property.name);
}

export function isStrayDirective(node: Node): boolean {
  if (node.type !== 'ExpressionStatement') return false;
  return node.expression.type === 'StringLiteral' && node.expression.value === DIRECTIVE;
}

/** Some coverage tools put their counters before the directive, which makes it a plain string. */
export function displacedDirective(body: readonly Statement[]): Statement | undefined {
  const first = body.find(
    (each) => each.type !== 'ExpressionStatement' || !isCoverageCounter(each.expression),
  );
  return first && isStrayDirective(first) ? first : undefined;
}

export function isMarked(node: Node): node is FunctionNode {
  if (!isFunction(node) || node.body.type !== 'BlockStatement') return false;
  const { directives, body } = node.body;
  return directives.some(({ value }) => value.value === DIRECTIVE) || !!displacedDirective(body);
}

/** For `a.x` or `a[k]`, which may be a vector's lane: the `a` that assigning to it then changes. */
export function vectorIn(target: Node): Node | undefined {
  if (target.type !== 'MemberExpression') return undefined;
  const { object, property, computed } = target;
  const isLane =
    computed || (property.type === 'Identifier' && /^[xyzwrgba]{1,4}$/.test(property.name));
  return isLane ? withoutTypes(object) : undefined;
}

/** The names and members that a pattern gives values to. */
export function targetsIn(pattern: Node | null): Node[] {
  if (!pattern) return [];
  const node = withoutTypes(pattern);
  switch (node.type) {
    case 'ArrayPattern':
      return node.elements.flatMap(targetsIn);
    case 'ObjectPattern':
      return node.properties.flatMap(targetsIn);
    case 'ObjectProperty':
      return targetsIn(node.value);
    case 'AssignmentPattern':
      return targetsIn(node.left);
    case 'RestElement':
      return targetsIn(node.argument);
    default:
      return [node];
  }
}
