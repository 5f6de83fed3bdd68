/** Finds what some declarations name, directly or through others. */
import {
  attributeOf,
  type Block,
  type Declaration,
  type Expression,
  type FunctionDeclaration,
  type Name,
  type Statement,
} from '../syntax/tree.ts';

export interface StaticUses {
  readonly declarations: ReadonlySet<Declaration>;
  /** The other variables that each is given beside in a texture function. */
  readonly companions: ReadonlyMap<Declaration, ReadonlySet<Declaration>>;
  /** The names that the shader does not declare, which should be WGSL's own. */
  readonly free: ReadonlyMap<Name, 'called' | 'named'>;
  readonly literals: readonly (Expression & { readonly kind: 'literal' })[];
}

/** A function's own names, chained by prototype. A parameter maps to the variable that it was given. */
type Locals = Record<string, Declaration | undefined>;

export function staticUsesOf(
  roots: Iterable<Declaration>,
  declared: ReadonlyMap<string, Declaration>,
): StaticUses {
  const declarations = new Set<Declaration>();
  const companions = new Map<Declaration, Set<Declaration>>();
  const free = new Map<Name, 'called' | 'named'>();
  const literals: StaticUses['literals'][number][] = [];
  const calls = new Set<string>();
  const none: Locals = Object.create(null);
  const resolve = (name: string, locals: Locals): Declaration | undefined =>
    name in locals ? locals[name] : declared.get(name);

  function use(declaration: Declaration): void {
    if (declarations.size === declarations.add(declaration).size) return;
    if (declaration.kind === 'struct') declaration.members.forEach(({ type }) => visit(type, none));
    else if (declaration.kind !== 'function') visit(declaration.type, none);
    if ('value' in declaration) visit(declaration.value, none);
  }

  function call(callee: FunctionDeclaration, given: readonly (Declaration | undefined)[]): void {
    const key = [callee.name, ...given.map((each) => each?.name)].join();
    if (calls.size === calls.add(key).size) return;
    const locals: Locals = Object.create(null);
    callee.parameters.forEach(({ name, type }, k) => {
      visit(type, none);
      locals[name] = given[k];
    });
    visit(callee.result, none);
    block(callee.body, locals);
  }

  function visit(node: Expression | undefined, locals: Locals): void {
    switch (node?.kind) {
      case 'literal':
        return void literals.push(node);
      case 'name': {
        const declaration = resolve(node.name, locals);
        if (declaration) use(declaration);
        else if (!(node.name in locals)) free.set(node, 'named');
        return node.template.forEach((each) => visit(each, locals));
      }
      case 'call': {
        for (const each of [node.callee, ...node.args]) visit(each, locals);
        if (free.has(node.callee)) free.set(node.callee, 'called');
        const handles = node.args.map((arg) => {
          const named = arg.kind === 'name' ? resolve(arg.name, locals) : undefined;
          return named?.kind === 'var' && !named.space ? named : undefined;
        });
        const callee = resolve(node.callee.name, locals);
        if (callee?.kind === 'function') return call(callee, handles);
        const [texture, sampler] = handles.filter((each) => each !== undefined);
        if (sampler) companions.set(texture, (companions.get(texture) ?? new Set()).add(sampler));
        return;
      }
      case 'unary':
        return visit(node.operand, locals);
      case 'binary':
        return [node.left, node.right].forEach((each) => visit(each, locals));
      case 'index':
        return [node.base, node.index].forEach((each) => visit(each, locals));
      case 'member':
        return visit(node.base, locals);
    }
  }

  function block(body: Block, outer: Locals): Locals {
    const locals: Locals = Object.create(outer);
    for (const each of body) statement(each, locals);
    return locals;
  }

  function statement(node: Statement, locals: Locals): void {
    switch (node.kind) {
      case 'call':
        return visit(node, locals);
      case 'block':
        return void block(node.body, locals);
      case 'assert':
        return visit(node.condition, locals);
      case 'if':
        visit(node.condition, locals);
        return [node.accept, node.reject].forEach((each) => block(each, locals));
      case 'switch':
        visit(node.selector, locals);
        return node.cases.forEach(({ body }) => block(body, locals));
      case 'loop': {
        const inner = block(node.start ? [node.start] : [], locals);
        visit(node.condition, inner);
        if (node.update) statement(node.update, inner);
        return void block(node.continuing ?? [], block(node.body, inner));
      }
    }
    if ('target' in node) visit(node.target, locals);
    if ('type' in node) visit(node.type, locals);
    if ('value' in node) visit(node.value, locals);
    if ('name' in node) locals[node.name] = undefined;
  }

  for (const root of roots) {
    use(root);
    if (root.kind !== 'function') continue;
    attributeOf(root, 'workgroup_size')?.args.forEach((each) => visit(each, none));
    call(root, []);
  }
  return { declarations, companions, free, literals };
}
