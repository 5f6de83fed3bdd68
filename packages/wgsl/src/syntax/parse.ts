/** The grammar of a whole shader. The parser descends recursively, and evaluates nothing. */
import { Cursor } from './cursor.ts';
import { attributes, type } from './expressions.ts';
import { assertion, block, definition } from './statements.ts';
import { END } from './tokens.ts';
import type { Assertion, Declaration, Field } from './tree.ts';

const DIRECTIVES = ['enable', 'requires', 'diagnostic'];
const SEVERITIES = ['error', 'warning', 'info', 'off'];

/** A shader's declarations and assertions, in order. Directives change nothing, and are left out. */
export function parse(source: string, file: string): (Declaration | Assertion)[] {
  const cursor = new Cursor(source, file);
  while (cursor.sees(...DIRECTIVES)) directive(cursor);
  const nodes: (Declaration | Assertion)[] = [];
  while (!cursor.sees(END)) if (!cursor.takes(';')) nodes.push(declaration(cursor));
  return nodes;
}

function directive(cursor: Cursor): void {
  if (cursor.next().kind !== 'diagnostic') {
    if (cursor.sees(';')) cursor.expected('an extension');
    cursor.listUntil(';', () => cursor.name('an extension'));
    return;
  }
  cursor.expect('(');
  if (!SEVERITIES.includes(cursor.peek().text)) cursor.expected(`one of ${SEVERITIES.join(', ')}`);
  cursor.next();
  cursor.expect(',');
  cursor.name('a rule');
  if (cursor.takes('.')) cursor.name('a rule');
  cursor.takes(',');
  cursor.expect(')');
  cursor.expect(';');
}

function declaration(cursor: Cursor): Declaration | Assertion {
  const { at } = cursor;
  const given = attributes(cursor);
  const ended = <T>(node: T): T => (cursor.expect(';'), node);
  if (cursor.sees('var', 'override')) return ended(definition(cursor, at, given));
  if (cursor.takes('fn')) {
    const name = cursor.name();
    cursor.expect('(');
    const parameters = cursor.listUntil(')', () => field(cursor));
    const result = cursor.takes('->') ? (attributes(cursor), type(cursor)) : undefined;
    const body = block(cursor);
    return { kind: 'function', at, name, parameters, result, body, attributes: given };
  }
  if (given.length > 0) cursor.expected("'fn', 'var' or 'override' after an attribute");
  if (cursor.sees('const')) return ended(definition(cursor, at, []));
  if (cursor.sees('const_assert')) return ended(assertion(cursor));
  if (cursor.takes('struct')) {
    const name = cursor.name();
    cursor.expect('{');
    if (cursor.sees('}')) cursor.refuse('a struct needs a member');
    return { kind: 'struct', at, name, members: cursor.listUntil('}', () => field(cursor)) };
  }
  if (cursor.takes('alias')) {
    const name = cursor.name();
    cursor.expect('=');
    return ended({ kind: 'alias', at, name, type: type(cursor) });
  }
  if (cursor.sees('let')) cursor.refuse('outside a function, use const, not let');
  if (cursor.sees(...DIRECTIVES)) cursor.refuse('directives come before every declaration');
  return cursor.expected('a declaration');
}

function field(cursor: Cursor): Field {
  const given = attributes(cursor);
  const { at } = cursor;
  const name = cursor.name();
  cursor.expect(':');
  return { at, name, type: type(cursor), attributes: given };
}
