/** The grammar of statements. Their attributes only steer diagnostics, and are dropped. */
import type { Cursor } from './cursor.ts';
import { attributes, expression, templateList, type, unary } from './expressions.ts';
import { END, NAME } from './tokens.ts';
import {
  spaceNamed,
  type Assertion,
  type Attribute,
  type Block,
  type Definition,
  type Expression,
  type If,
  type Loop,
  type Statement,
  type Switch,
} from './tree.ts';

const ASSIGNMENTS = ['=', '+=', '-=', '*=', '/=', '%=', '&=', '|=', '^=', '<<=', '>>='];

export function block(cursor: Cursor): Block {
  const body = openBlock(cursor, () => false);
  cursor.expect('}');
  return body;
}

/** A `{`, and the statements up to its `}` or to the clause that `isAtClause` sees. */
function openBlock(cursor: Cursor, isAtClause: () => boolean): Statement[] {
  attributes(cursor);
  cursor.expect('{');
  const body: Statement[] = [];
  while (!cursor.sees('}', END) && !isAtClause()) {
    if (!cursor.takes(';')) body.push(cursor.nested(() => statement(cursor)));
  }
  return body;
}

function statement(cursor: Cursor): Statement {
  const [attribute] = attributes(cursor);
  const { at } = cursor;
  if (cursor.sees('{')) return { kind: 'block', at, body: block(cursor) };
  if (cursor.takes('if')) return ifAfterKeyword(cursor, at);
  if (cursor.takes('switch')) return switchAfterKeyword(cursor, at);
  if (cursor.takes('loop')) return loopAfterKeyword(cursor, at);
  if (cursor.takes('for')) return forAfterKeyword(cursor, at);
  if (cursor.takes('while')) {
    return { kind: 'loop', at, condition: expression(cursor), body: block(cursor) };
  }
  if (attribute) cursor.refuse(`@${attribute.name} does not belong here`, attribute.at);
  const simple = simpleStatement(cursor);
  cursor.expect(';');
  return simple;
}

function simpleStatement(cursor: Cursor): Statement {
  const { at } = cursor;
  if (isAtBreakIf(cursor)) cursor.refuse('break if can only end a continuing block');
  if (cursor.sees('continuing')) cursor.refuse('a continuing block can only end a loop');
  if (cursor.sees('break', 'continue', 'discard'))
    return { kind: cursor.next().kind as 'break', at };
  if (cursor.takes('return')) {
    return { kind: 'return', at, value: cursor.sees(';') ? undefined : expression(cursor) };
  }
  return cursor.sees('const_assert') ? assertion(cursor) : definitionOrUpdate(cursor);
}

export function assertion(cursor: Cursor): Assertion {
  const { at } = cursor;
  cursor.expect('const_assert');
  return { kind: 'assert', at, condition: expression(cursor) };
}

function definitionOrUpdate(cursor: Cursor): Statement {
  return cursor.sees('var', 'let', 'const') ? definition(cursor, cursor.at, []) : update(cursor);
}

/** A `var`, `let`, `const` or `override`, without its `;`. */
export function definition(cursor: Cursor, at: string, given: readonly Attribute[]): Definition {
  const kind = cursor.next().kind as Definition['kind'];
  const [written, access] = templateList(cursor).map((mode, position) => {
    if (mode.kind === 'name' && position < 2) return mode.name;
    return cursor.refuse('expected an address space and an access mode', mode.at);
  });
  const name = cursor.name();
  const stated = cursor.takes(':') ? type(cursor) : undefined;
  const hasValue = kind === 'let' || kind === 'const' ? cursor.expect('=') : cursor.takes('=');
  const value = hasValue ? expression(cursor) : undefined;
  const space = written && spaceNamed(written);
  const isImmediate = space !== written;
  return { kind, at, name, type: stated, value, space, access, isImmediate, attributes: given };
}

/** An assignment, an increment or a call. */
function update(cursor: Cursor): Statement {
  const { at } = cursor;
  if (cursor.takes('_')) {
    cursor.expect('=');
    return { kind: 'evaluate', at, value: expression(cursor) };
  }
  if (!cursor.sees(NAME, '(', '*', '&', '++', '--')) cursor.expected('a statement');
  const target = unary(cursor);
  if (cursor.sees('++', '--')) {
    const value: Expression = { kind: 'literal', at, text: '1' };
    return { kind: 'assign', at, target, operator: cursor.next().text[0], value };
  }
  if (!cursor.sees(...ASSIGNMENTS)) {
    return target.kind === 'call' ? target : cursor.expected("'=' or another assignment");
  }
  const operator = cursor.next().text.slice(0, -1) || undefined;
  return { kind: 'assign', at, target, operator, value: expression(cursor) };
}

function ifAfterKeyword(cursor: Cursor, at: string): If {
  const [condition, accept] = [expression(cursor), block(cursor)];
  if (!cursor.takes('else')) return { kind: 'if', at, condition, accept, reject: [] };
  const reject = cursor.sees('if') ? [cursor.nested(() => statement(cursor))] : block(cursor);
  return { kind: 'if', at, condition, accept, reject };
}

function switchAfterKeyword(cursor: Cursor, at: string): Switch {
  const selector = expression(cursor);
  attributes(cursor);
  cursor.expect('{');
  const cases: Switch['cases'][number][] = [];
  let hasDefault = false;
  const takesDefault = (): boolean => {
    if (!cursor.sees('default')) return false;
    if (hasDefault) cursor.refuse('a switch has one default');
    return (hasDefault = cursor.takes('default'));
  };
  do {
    const values: Expression[] = [];
    let isDefault = takesDefault();
    if (!isDefault) {
      cursor.expect('case', "'case' or 'default'");
      do {
        if (takesDefault()) isDefault = true;
        else values.push(expression(cursor));
      } while (cursor.takes(',') && !cursor.sees(':', '{', '@'));
    }
    cursor.takes(':');
    cases.push({ values, isDefault, body: block(cursor) });
  } while (!cursor.takes('}'));
  return { kind: 'switch', at, selector, cases };
}

const isAtBreakIf = (cursor: Cursor): boolean =>
  cursor.sees('break') && cursor.peek(1).kind === 'if';

function loopAfterKeyword(cursor: Cursor, at: string): Loop {
  const body = openBlock(cursor, () => cursor.sees('continuing'));
  const continuing = cursor.takes('continuing') ? continuingBlock(cursor) : undefined;
  cursor.expect('}');
  return { kind: 'loop', at, body, continuing };
}

function continuingBlock(cursor: Cursor): Block {
  const body = openBlock(cursor, () => isAtBreakIf(cursor));
  const { at } = cursor;
  if (cursor.takes('break') && cursor.takes('if')) {
    const accept: Block = [{ kind: 'break', at }];
    body.push({ kind: 'if', at, condition: expression(cursor), accept, reject: [] });
    cursor.expect(';');
  }
  cursor.expect('}');
  return body;
}

function forAfterKeyword(cursor: Cursor, at: string): Loop {
  const until = <T>(end: string, rule: (cursor: Cursor) => T): T | undefined => {
    const part = cursor.sees(end) ? undefined : rule(cursor);
    cursor.expect(end);
    return part;
  };
  cursor.expect('(');
  return {
    kind: 'loop',
    at,
    start: until(';', definitionOrUpdate),
    condition: until(';', expression),
    update: until(')', update),
    body: block(cursor),
  };
}
