import * as Reflect from '#wgsl-reflect';
import { WgslError } from '../errors.ts';
import { asOurs, Parser } from './parser.ts';
import { locator, tokenise } from './tokens.ts';
import type {
  Assertion,
  Attribute,
  Block,
  Declaration,
  Definition,
  Expression,
  Field,
  Name,
  Statement,
} from './tree.ts';

type Node = Reflect.Statement | Reflect.Statement[];
type Places = ReadonlyMap<object, string>;

/** A shader's declarations and assertions, in order. Directives change nothing, and are left out. */
export function parse(source: string, file: string): (Declaration | Assertion)[] {
  const locate = locator(file, source);
  const parser = new Parser(locate);
  const nodes = parser.parse(tokenise(source, locate));
  return nodes.flatMap((node) => declarationOf(node, parser.places) ?? []);
}

function declarationOf(node: Node, places: Places): Declaration | Assertion | undefined {
  const at = places.get(node)!;
  if (node instanceof Reflect.Function) {
    return {
      kind: 'function',
      at,
      name: node.name,
      parameters: node.args.map(fieldOf),
      result: asOurs(node.returnType ?? undefined),
      body: node.body.map((inner) => statementOf(inner, places)),
      attributes: asOurs(node.attributes),
    };
  }
  if (node instanceof Reflect.Struct) {
    return { kind: 'struct', at, name: node.name, members: node.members.map(fieldOf) };
  }
  if (node instanceof Reflect.Alias) {
    return { kind: 'alias', at, name: node.name, type: asOurs(node.type) };
  }
  if (node instanceof Reflect.Let)
    throw new WgslError(at, 'outside a function, use const, not let');
  return definitionOf(node, at);
}

function fieldOf({ name, type, attributes }: Reflect.Member): Field {
  return { at: asOurs<Name>(type).at, name, type: asOurs(type), attributes: asOurs(attributes) };
}

function definitionOf(node: Node, at: string): Definition | Assertion | undefined {
  if (node instanceof Reflect.StaticAssert) {
    return { kind: 'assert', at, condition: asOurs(node.expression) };
  }
  const kind = (node as Reflect.Statement).astNodeType;
  if (kind !== 'var' && kind !== 'let' && kind !== 'const' && kind !== 'override') return undefined;
  const { name, type, value, storage, access, attributes } = node as Reflect.Var;
  return {
    kind,
    at,
    name,
    type: asOurs(type ?? undefined),
    value: asOurs(value ?? undefined),
    space: storage ?? undefined,
    access: access ?? undefined,
    attributes: asOurs<Attribute[] | null>(attributes) ?? [],
  };
}

function statementOf(node: Node, places: Places, inContinuing = false): Statement {
  const at = places.get(node)!;
  const block = (nodes: Node[]): Block => nodes.map((inner) => statementOf(inner, places));
  const optional = (inner: Node | null): Statement | undefined =>
    inner ? statementOf(inner, places) : undefined;

  if (Array.isArray(node)) return { kind: 'block', at, body: block(node) };
  if (node instanceof Reflect.Assign) {
    const operator = node.operator.slice(0, -1) || undefined;
    const [target, value] = [asOurs(node.variable), asOurs(node.value)];
    return { kind: 'assign', at, target, operator, value };
  }
  if (node instanceof Reflect.Increment) {
    const value: Expression = { kind: 'literal', at, text: '1' };
    return { kind: 'assign', at, target: asOurs(node.variable), operator: node.operator[0], value };
  }
  if (node instanceof Reflect.Call) {
    const callee: Name = { kind: 'name', at, name: node.name, template: [] };
    return { kind: 'call', at, callee, args: asOurs(node.args) };
  }
  if (node instanceof Reflect.If) {
    const branch = (reject: Block, { condition, body }: Reflect.ElseIf): Block => [
      { kind: 'if', at, condition: asOurs(condition), accept: block(body), reject },
    ];
    return [node, ...(node.elseif ?? [])].reduceRight(branch, block(node.else ?? []))[0];
  }
  if (node instanceof Reflect.For || node instanceof Reflect.While) {
    const { init, increment } = node as Reflect.For;
    const [start, update] = [optional(init), optional(increment)];
    const condition = asOurs(node.condition ?? undefined);
    return { kind: 'loop', at, start, condition, update, body: block(node.body) };
  }
  if (node instanceof Reflect.Loop) {
    const last = node.body.at(-1);
    if (!(last instanceof Reflect.Continuing)) return { kind: 'loop', at, body: block(node.body) };
    const continuing = last.body.map((inner) =>
      statementOf(inner, places, inner === last.body.at(-1)),
    );
    return { kind: 'loop', at, body: block(node.body.slice(0, -1)), continuing };
  }
  if (node instanceof Reflect.Switch) {
    const cases = node.cases.map((each) => {
      const selectors = each instanceof Reflect.Case ? each.selectors : [];
      const values = selectors.filter((value) => !(value instanceof Reflect.DefaultSelector));
      const isDefault = each instanceof Reflect.Default || values.length < selectors.length;
      return { values: asOurs<Expression[]>(values), isDefault, body: block(each.body) };
    });
    return { kind: 'switch', at, selector: asOurs(node.condition), cases };
  }
  if (node instanceof Reflect.Break) {
    const jump: Statement = { kind: 'break', at };
    if (!node.condition) return jump;
    if (!inContinuing) throw new WgslError(at, 'break if can only end a continuing block');
    return { kind: 'if', at, condition: asOurs(node.condition), accept: [jump], reject: [] };
  }
  if (node instanceof Reflect.Return) return { kind: 'return', at, value: asOurs(node.value) };
  if (node instanceof Reflect.Continue) return { kind: 'continue', at };
  if (node instanceof Reflect.Discard) return { kind: 'discard', at };
  const definition = definitionOf(node, at);
  if (definition) return definition;
  throw new WgslError(at, 'a continuing block can only end a loop');
}
