import { parseDecimalText, Problem, quote } from '@isobit/tables';
import type { EdgeAttributes } from '../document/edge-attributes.ts';

const TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*'?|"[^"\\]*(?:\\.[^"\\]*)*"?|[[\](){},:]/g;

const CONSTANTS = new Map([
  ['True', true],
  ['False', false],
  ['None', null],
]);

/** Lists, tuples and dictionaries stay as their text. */
function valueOf(literal: string): unknown {
  const quoted = /^u?(['"])(.*)\1$/.exec(literal);
  if (quoted) return quoted[2].replace(/\\(['"\\])/g, '$1');
  if (CONSTANTS.has(literal)) return CONSTANTS.get(literal);
  const number = parseDecimalText(literal);
  return Number.isNaN(number) ? literal : number;
}

/** Reads an edge's attributes as Python prints them: `{'weight': 3, 'kind': 'road'}`. */
export function readDictionary(
  text: string,
  attributes: EdgeAttributes,
  edge: number,
  line: number,
): void {
  let depth = 0;
  let start = 1;
  let key: string | undefined;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (depth === 1 && ':,}'.includes(token)) {
      const part = text
        .slice(start, index)
        .trim()
        .replace(/^(?:np|numpy)\.\w+\((.*)\)$/, '$1');
      if (token !== ':' && key !== undefined) attributes.set(edge, key, valueOf(part), line);
      key = token === ':' ? String(valueOf(part)) : undefined;
      start = index + 1;
    }
    if ('[({'.includes(token)) depth++;
    if ('])}'.includes(token)) depth--;
  }
  if (depth !== 0 || start !== text.length || !text.startsWith('{')) {
    throw new Problem(`expected attributes such as {'weight': 3}, found ${quote(text)}`, line);
  }
}
