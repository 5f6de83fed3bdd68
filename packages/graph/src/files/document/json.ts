import { countLineEnds, Problem, quote, type Input } from '@isobit/tables';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { graphFromObject, ItemProblem, type GraphObject } from './node-link.ts';
import { readText, STRING } from './whole-text.ts';

export async function readJson(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const text = quoteFragileNumbers(await readText(input, 'JSON'));
  try {
    return graphFromObject(parse(text), options);
  } catch (error) {
    if (!(error instanceof ItemProblem)) throw error;
    throw new Problem(error.message, lineOfItem(text, error));
  }
}

/** `JSON.parse` rounds ids past 2^53, and refuses the NaN that Python writes in any attribute. */
function quoteFragileNumbers(text: string): string {
  if (!/[\s:,[-](\d{16}|NaN|Infinity)/.test(text)) return text;
  const token = new RegExp(
    String.raw`${STRING}|(?<![\w.+-])-?(?:\d{16,}(?![\w.])|NaN|Infinity)`,
    'g',
  );
  return text.replace(token, (match) => (match[0] === '"' ? match : `"${match}"`));
}

function parse(text: string): GraphObject {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const end = text.trimEnd().length;
    const position = /end of (JSON|data)/.test(message) ? end : positionOfFault(text, message);
    if (position >= end) throw new Problem('the JSON is cut short', lineAt(text, end));
    if (position < 0) throw new Problem(`malformed JSON: ${quote(message)}`);
    const found = quote(text.slice(position, position + 30));
    throw new Problem(`malformed JSON near ${found}`, lineAt(text, position));
  }
}

/** V8 gives a position, or else the ten characters on either side of the fault. */
function positionOfFault(text: string, message: string): number {
  const position = /at position (\d+)/.exec(message);
  if (position) return Number(position[1]);
  const [, cutBefore, excerpt] = /, (\.\.\.)?"([^]*)"(?:\.\.\.)? is not valid/.exec(message) ?? [];
  if (excerpt === undefined) return -1;
  return cutBefore ? text.indexOf(excerpt) + 10 : 0;
}

/** Finds an item's line after the fact, so that good files pay nothing for it. */
function lineOfItem(text: string, { list, index }: ItemProblem): number | undefined {
  const open: string[] = [];
  let previous = '';
  let listDepth = -1;
  let item = 0;
  for (const match of text.matchAll(
    new RegExp(String.raw`${STRING}|[[\]{},]|[^\s:[\]{},"]+`, 'g'),
  )) {
    const [token] = match;
    if (open.length === listDepth) {
      if (token === ',') item++;
      else if (item === index) return lineAt(text, match.index);
    }
    if (token === '[' || token === '{') {
      const atTop = open.length <= 1 || (open.length === 2 && open[1] === '"graph"');
      open.push(previous);
      if (token === '[' && atTop && previous === (list && `"${list}"`)) listDepth = open.length;
    } else if (token === ']' || token === '}') open.pop();
    previous = token;
  }
  return undefined;
}

function lineAt(text: string, position: number): number {
  return 1 + countLineEnds(text.slice(0, position));
}
