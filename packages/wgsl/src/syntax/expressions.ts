/** The grammar of expressions, types and attributes. */
import type { Cursor } from './cursor.ts';
import { LITERAL, NAME, TEMPLATE_END, TEMPLATE_START } from './tokens.ts';
import type { Attribute, Expression, Name } from './tree.ts';

const PREFIXES = ['-', '!', '~', '*', '&'];
/**
 * The loosest first. The specification wants parentheses in mixtures such as `a * b >> c`, but
 * shaders written for wgpu leave them out, and mean this order. `a--b` subtracts `-b`.
 */
// prettier-ignore
const PRECEDENCE = [
  ['||'], ['&&'], ['|'], ['^'], ['&'], ['==', '!='], ['<', '>', '<=', '>='], ['<<', '>>'],
  ['+', '-', '--'], ['*', '/', '%'],
];

/** Each attribute, with the fewest and the most arguments that it takes. */
// prettier-ignore
const ATTRIBUTES: Record<string, readonly [number, number]> = {
  align: [1, 1], binding: [1, 1], blend_src: [1, 1], builtin: [1, 1], compute: [0, 0],
  diagnostic: [2, 2], fragment: [0, 0], group: [1, 1], id: [1, 1], interpolate: [1, 2],
  invariant: [0, 0], location: [1, 1], must_use: [0, 0], size: [1, 1], subgroup_size: [1, 1],
  vertex: [0, 0], workgroup_size: [1, 3],
};

const precedenceAt = (cursor: Cursor): number =>
  PRECEDENCE.findIndex((kinds) => cursor.sees(...kinds));

/** Reads as far as the first operator that binds less tightly than `loosest`. */
export function expression(cursor: Cursor, loosest = 0): Expression {
  const first = unary(cursor);
  return cursor.nested(() => {
    let left = first;
    for (let level; (level = precedenceAt(cursor)) >= loosest; cursor.deepen()) {
      const { at } = cursor;
      const operator = cursor.sees('--') ? cursor.takeHalf() : cursor.next().text;
      left = { kind: 'binary', at, operator, left, right: expression(cursor, level + 1) };
    }
    return left;
  });
}

/** Also the target of an assignment, which the translator requires to be a reference. */
export function unary(cursor: Cursor): Expression {
  return cursor.nested(() => {
    const { at } = cursor;
    if (cursor.sees('++', '--')) {
      cursor.refuse(`'${cursor.peek().text}' follows a variable, as a statement of its own`);
    }
    if (!cursor.sees(...PREFIXES)) return withAccesses(cursor, primary(cursor));
    return { kind: 'unary', at, operator: cursor.next().text, operand: unary(cursor) };
  });
}

function primary(cursor: Cursor): Expression {
  const { at } = cursor;
  if (cursor.sees(LITERAL)) return { kind: 'literal', at, text: cursor.next().text };
  if (cursor.takes('(')) {
    const inner = expression(cursor);
    cursor.expect(')');
    return inner;
  }
  const callee = templatedName(cursor, 'an expression');
  return cursor.sees('(') ? { kind: 'call', at, callee, args: argumentList(cursor) } : callee;
}

function withAccesses(cursor: Cursor, whole: Expression): Expression {
  for (let base = whole; ; cursor.deepen()) {
    if (cursor.takes('.')) {
      base = { kind: 'member', at: cursor.at, base, member: cursor.name('a member') };
    } else if (cursor.takes('[')) {
      base = { kind: 'index', at: base.at, base, index: expression(cursor) };
      cursor.expect(']');
    } else return base;
  }
}

function argumentList(cursor: Cursor): Expression[] {
  return cursor.takes('(') ? cursor.listUntil(')', () => expression(cursor)) : [];
}

export function templateList(cursor: Cursor): Expression[] {
  if (!cursor.takes(TEMPLATE_START)) return [];
  if (cursor.sees(TEMPLATE_END)) cursor.expected('a template argument');
  return cursor.listUntil(TEMPLATE_END, () => expression(cursor), '>');
}

function templatedName(cursor: Cursor, what: string): Name {
  return { kind: 'name', at: cursor.at, name: cursor.name(what), template: templateList(cursor) };
}

export function type(cursor: Cursor): Name {
  const name = templatedName(cursor, 'a type');
  return cursor.sees('<') ? cursor.refuse("this '<' has no matching '>'") : name;
}

export function attributes(cursor: Cursor): Attribute[] {
  const all: Attribute[] = [];
  for (let { at } = cursor; cursor.takes('@'); { at } = cursor) {
    const name = cursor.expect(
      cursor.sees('diagnostic') ? 'diagnostic' : NAME,
      'an attribute',
    ).text;
    if (!Object.hasOwn(ATTRIBUTES, name)) cursor.refuse(`WGSL has no attribute @${name}`, at);
    if (name !== 'diagnostic' && all.some((earlier) => earlier.name === name)) {
      cursor.refuse(`@${name} is given twice`, at);
    }
    const args = argumentList(cursor);
    const [fewest, most] = ATTRIBUTES[name];
    if (args.length < fewest || args.length > most) {
      const wanted = fewest < most ? `${fewest} to ${most}` : most || 'no';
      cursor.refuse(`@${name} takes ${wanted} argument${most === 1 ? '' : 's'}`, at);
    }
    all.push({ at, name, args });
  }
  return all;
}
