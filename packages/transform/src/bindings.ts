/** Resolves the names within a marked function. Those from outside it have no binding. */
import type { Function as FunctionNode, Identifier, Node } from '@babel/types';
import { childrenOf, isFunction, targetsIn, vectorIn, withoutTypes } from './syntax.ts';

export interface Binding {
  readonly name: string;
  /** `new` is a `const` that is no second name for something, so a vector in it may change lanes. */
  readonly kind: 'var' | 'let' | 'parameter' | 'fixed' | 'new';
  /** The function or block that it belongs to. */
  readonly owner: Node;
  readonly uses: Identifier[];
  writes: number;
  /** What its pattern gives it in place of `undefined`. */
  fallback?: Node;
}

/** What can change is kept in a cell, so that a kernel's branch or loop can change it. */
export const isCell = ({ kind, writes, fallback }: Binding): boolean =>
  kind === 'var' || fallback !== undefined || (kind !== 'fixed' && writes > 0);

interface Scope {
  readonly owner: Node;
  readonly parent: Scope | undefined;
  readonly names: Map<string, Binding>;
}

export interface Bindings {
  readonly of: ReadonlyMap<Node, Binding>;
  readonly all: readonly Binding[];
}

const SCOPES = /^(?:(?:Block|For|ForIn|ForOf|Switch)Statement|CatchClause)$/;

const MAKES = /^(?:Call|Binary|Unary)Expression$/;

function isName(child: Node, parent: Node): boolean {
  const { key, property, label, meta, computed } = parent as unknown as Record<string, unknown>;
  return child === label || child === meta || (!computed && (child === key || child === property));
}

function defaultsIn(node: Node): [name: string, fallback: Node][] {
  if (node.type === 'ObjectProperty') return defaultsIn(node.value);
  if (node.type !== 'AssignmentPattern')
    return /Pattern$|^RestElement$/.test(node.type) ? childrenOf(node).flatMap(defaultsIn) : [];
  return node.left.type === 'Identifier' ? [[node.left.name, node.right]] : defaultsIn(node.left);
}

function writtenBy(node: Node): Node | null {
  if (node.type === 'UpdateExpression') return node.argument;
  const writes = /^(?:AssignmentExpression|For(?:In|Of)Statement)$/.test(node.type);
  return writes ? (node as { left: Node }).left : null;
}

export function bindingsIn(root: FunctionNode): Bindings {
  const all: Binding[] = [];
  const mentions: [Identifier, Scope][] = [];
  const written = new Set<Node>();
  const vectors = new Set<Node | undefined>();

  function declare(pattern: Node | null | undefined, kind: Binding['kind'], scope: Scope): void {
    for (const { name } of targetsIn(pattern ?? null) as Identifier[]) {
      const earlier = scope.names.get(name);
      if (earlier) {
        earlier.writes++;
        continue;
      }
      all.push({ name, kind, owner: scope.owner, uses: [], writes: 0 });
      scope.names.set(name, all.at(-1)!);
    }
    if (pattern && scope.owner.type !== 'CatchClause')
      for (const [name, fallback] of defaultsIn(pattern))
        scope.names.get(name)!.fallback = fallback;
  }

  function visit(node: Node, outer: Scope): void {
    const within = (parent: Scope): Scope => ({ owner: node, parent, names: new Map() });
    let scope = outer;
    if (node.type === 'Identifier') mentions.push([node, scope]);
    if (isFunction(node)) {
      if (node.type === 'FunctionDeclaration') declare(node.id, 'fixed', scope);
      if (node.type === 'FunctionExpression') declare(node.id, 'fixed', (scope = within(scope)));
      scope = within(scope);
      for (const parameter of node.params) declare(parameter, 'parameter', scope);
    } else if (SCOPES.test(node.type)) scope = within(scope);
    if (node.type === 'CatchClause') declare(node.param, 'fixed', scope);
    if (node.type === 'VariableDeclaration') {
      const kind = node.kind === 'var' || node.kind === 'let' ? node.kind : 'fixed';
      let home = scope;
      while (kind === 'var' && !isFunction(home.owner)) home = home.parent!;
      for (const { id, init } of node.declarations) {
        const isNew =
          kind === 'fixed' &&
          id.type === 'Identifier' &&
          init &&
          MAKES.test(withoutTypes(init).type);
        declare(id, isNew ? 'new' : kind, home);
      }
    }
    for (const target of targetsIn(writtenBy(node))) {
      written.add(target);
      vectors.add(vectorIn(target));
    }
    for (const child of childrenOf(node)) {
      const isOutside = node.type === 'SwitchStatement' && child === node.discriminant;
      if (!isName(child, node)) visit(child, isOutside ? outer : scope);
    }
  }
  // The root's own name is declared outside it, so this scope is never searched.
  const outside: Scope = { owner: root, parent: undefined, names: new Map() };
  visit(root, outside);

  const of = new Map<Node, Binding>();
  for (const [identifier, innermost] of mentions) {
    let scope = innermost;
    while (scope !== outside && !scope.names.has(identifier.name)) scope = scope.parent!;
    if (scope === outside) continue;
    const binding = scope.names.get(identifier.name)!;
    of.set(identifier, binding);
    binding.uses.push(identifier);
    const { kind } = binding;
    if (written.has(identifier) ? kind !== 'new' : vectors.has(identifier) && /let|new/.test(kind))
      binding.writes++;
  }
  return { of, all };
}
