/** The grammar of expressions, types and attributes. */
import type { Cursor } from './cursor.ts';
import { LITERAL, NAME, TEMPLATE_END, TEMPLATE_START } from './tokens.ts';
import type { Attribute, Expression, Name } from './tree.ts';

const PREFIXES = ['-', '!', '~', '*', '&'];
const MULTIPLICATIVE = ['*', '/', '%'];
/** `a--b` subtracts `-b`. */
const ADDITIVE = ['+', '-', '--'];
const SHIFTS = ['<<', '>>'];
const COMPARISONS = ['<', '>', '<=', '>=', '==', '!='];
const BITWISE = ['&', '|', '^'];
const LOGICAL = ['&&', '||'];
const BINARY = [...MULTIPLICATIVE, ...ADDITIVE, ...SHIFTS, ...COMPARISONS, ...BITWISE, ...LOGICAL];

/** Each attribute, with the fewest and the most arguments that it takes. */
// prettier-ignore
const ATTRIBUTES: Record<string, readonly [number, number]> = {
  align: [1, 1], binding: [1, 1], blend_src: [1, 1], builtin: [1, 1], compute: [0, 0],
  diagnostic: [2, 2], fragment: [0, 0], group: [1, 1], id: [1, 1], interpolate: [1, 2],
  invariant: [0, 0], location: [1, 1], must_use: [0, 0], size: [1, 1], subgroup_size: [1, 1],
  vertex: [0, 0], workgroup_size: [1, 3],
};

/** Unlike C, WGSL gives many pairs of operators no precedence: they need parentheses. */
export function expression(cursor: Cursor): Expression {
  const first = unary(cursor);
  const left = cursor.sees(...BITWISE)
    ? chain(cursor, first, [cursor.peek().kind], unary)
    : logical(cursor, comparison(cursor, first));
  if (!cursor.sees(...BINARY)) return left;
  const earlier = left.kind === 'binary' ? left.operator : '';
  return cursor.refuse(`'${cursor.peek().text}' after '${earlier}' needs parentheses`);
}

function logical(cursor: Cursor, first: Expression): Expression {
  if (!cursor.sees(...LOGICAL)) return first;
  return chain(cursor, first, [cursor.peek().kind], () => comparison(cursor, unary(cursor)));
}

function comparison(cursor: Cursor, first: Expression): Expression {
  const left = shift(cursor, first);
  if (!cursor.sees(...COMPARISONS)) return left;
  return binary(cursor, left, () => shift(cursor, unary(cursor)));
}

function shift(cursor: Cursor, first: Expression): Expression {
  if (cursor.sees(...SHIFTS)) return binary(cursor, first, unary);
  const product = (left: Expression): Expression => chain(cursor, left, MULTIPLICATIVE, unary);
  return chain(cursor, product(first), ADDITIVE, () => product(unary(cursor)));
}

type Rule = (cursor: Cursor) => Expression;

function chain(cursor: Cursor, first: Expression, kinds: string[], operand: Rule): Expression {
  if (!cursor.sees(...kinds)) return first;
  return cursor.nested(() => {
    let left = first;
    for (; cursor.sees(...kinds); cursor.deepen()) left = binary(cursor, left, operand);
    return left;
  });
}

function binary(cursor: Cursor, left: Expression, operand: Rule): Expression {
  const { at } = cursor;
  const operator = cursor.sees('--') ? cursor.takeHalf() : cursor.next().text;
  return { kind: 'binary', at, operator, left, right: operand(cursor) };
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
