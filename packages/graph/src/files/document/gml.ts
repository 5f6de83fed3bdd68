import {
  countLineEnds,
  decode,
  lineBlocks,
  MAX_LINE_BYTES,
  mebibytes,
  parseDecimalText,
  Problem,
  quote,
  type Input,
} from '@isobit/tables';
import { MAX_NESTING } from '../limits.ts';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { GraphRecords } from './graph-records.ts';

export async function readGml(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const parser = new GmlParser(options);
  // Strings may span lines, so one can be left open at the end of a block.
  let openString = '';
  let line = 1;
  for await (const { bytes } of lineBlocks(input.chunks)) {
    const text = openString + decodeGml(bytes);
    openString = '';
    for (const [token] of text.matchAll(/\r\n?|\n|#.*|"[^"]*"?|[[\]]|[^\s"[\]]+/g)) {
      const first = token[0];
      if (first === '\n' || first === '\r') line++;
      else if (first === '"' && (token.length === 1 || !token.endsWith('"'))) openString = token;
      else if (first !== '#') {
        parser.accept(token, line);
        if (first === '"') line += countLineEnds(token);
      }
    }
    if (openString.length > MAX_LINE_BYTES) {
      throw new Problem(`a string is longer than the limit of ${mebibytes(MAX_LINE_BYTES)}`, line);
    }
  }
  if (openString) throw new Problem('a string is never closed; is the file cut short?', line);
  return parser.finish(line - 1);
}

/** GML's own encoding is Latin-1, and most programs now write UTF-8. */
function decodeGml(bytes: Uint8Array): string {
  const text = decode(bytes);
  return text.includes('\uFFFD') ? new TextDecoder('latin1').decode(bytes) : text;
}

const ENTITIES: Readonly<Record<string, string>> = {
  quot: '"',
  amp: '&',
  lt: '<',
  gt: '>',
  apos: "'",
};

function unquoted(token: string): string {
  if (token[0] !== '"') return token;
  return token
    .slice(1, -1)
    .replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|(quot|amp|lt|gt|apos));/gi, (entity, code, name) => {
      if (name) return ENTITIES[name.toLowerCase()];
      return Number(`0${code}`) <= 0x10ffff ? String.fromCodePoint(Number(`0${code}`)) : entity;
    });
}

function valueOf(token: string): string | number {
  if (/^[-+]?(nan|inf)$/i.test(token)) return Number(token.replace(/inf/i, 'Infinity'));
  const number = /^[-+]?\d{16,}$/.test(token) ? NaN : parseDecimalText(token);
  return Number.isNaN(number) ? unquoted(token) : number;
}

/** The keys of a `graphics` list that other formats have too. */
const GRAPHICS = new Map([
  ['x', 'x'],
  ['y', 'y'],
  ['z', 'z'],
  ['w', 'size'],
  ['fill', 'color'],
]);

/** GML is a list of keys and values, where a value may be such a list in brackets. */
class GmlParser {
  private readonly records: GraphRecords;
  private readonly openLists: string[] = [];
  private key: string | undefined;
  private graphs = 0;
  /** The id, source and target of the node or edge that is open. */
  private ids: Record<string, string | undefined> = {};
  private recordLine = 0;

  constructor(options: ReadGraphOptions) {
    this.records = new GraphRecords(options);
    this.records.directed = false;
  }

  accept(token: string, line: number): void {
    const { key } = this;
    this.key = undefined;
    if (key === undefined) {
      if (token === ']' && this.openLists.length > 0) this.closeList();
      else if (/^[a-z_]/i.test(token)) this.key = token;
      else throw new Problem(`expected a GML key, found ${quote(token)}`, line);
    } else if (token === ']') throw new Problem(`expected a value after ${quote(key)}`, line);
    else if (token === '[') this.openList(key, line);
    else this.setValue(key, token, line);
  }

  finish(lastLine: number): NamedGraph {
    if (this.openLists.length > 0 || this.key !== undefined) {
      const expected = this.key === undefined ? '"]"' : `a value after ${quote(this.key)}`;
      throw new Problem(`expected ${expected}; is the file cut short?`, lastLine);
    }
    if (this.graphs === 0) throw new Problem('expected "graph [ … ]"');
    return this.records.finish();
  }

  private openRecord(): string | undefined {
    const { openLists } = this;
    return openLists.length === 2 && openLists[0] === 'graph' ? openLists[1] : undefined;
  }

  private openList(key: string, line: number): void {
    const depth = this.openLists.push(this.openLists.length < 2 ? key.toLowerCase() : key);
    if (depth > MAX_NESTING)
      throw new Problem(`lists nest deeper than the limit of ${MAX_NESTING}`, line);
    if (depth === 1 && this.openLists[0] === 'graph' && ++this.graphs > 1) {
      throw new Problem('expected one graph, found a second', line);
    }
    if (depth === 2) {
      this.ids = {};
      this.recordLine = line;
    }
  }

  private closeList(): void {
    const record = this.openRecord();
    if (record === 'node') this.records.addNode(this.ids.id, this.recordLine);
    if (record === 'edge') this.records.addEdge(this.ids.source, this.ids.target, this.recordLine);
    this.openLists.pop();
  }

  /** A value inside further lists is named by its path, as in `LabelGraphics.text`. */
  private setValue(key: string, token: string, line: number): void {
    const { records, openLists } = this;
    const [root, record, ...lists] = openLists;
    const lowerKey = key.toLowerCase();
    if (root !== 'graph') return;
    if (record === undefined) {
      if (lowerKey === 'directed') records.directed = unquoted(token) === '1';
      else if (lowerKey !== 'multigraph') records.graphData.append(0, key, valueOf(token));
    }
    if (record !== 'node' && record !== 'edge') return;
    const [table, index] =
      record === 'node'
        ? [records.nodeData, records.nodeCount]
        : [records.edgeData.table, records.edgeCount];
    const look = lists.join().toLowerCase() === 'graphics' && GRAPHICS.get(lowerKey);
    if (look) return table.setBuiltIn(index, look, valueOf(token));
    if (lists.length > 0) return table.append(index, [...lists, key].join('.'), valueOf(token));

    if (record === 'node' ? lowerKey === 'id' : lowerKey === 'source' || lowerKey === 'target') {
      if (lowerKey in this.ids) throw new Problem(`the ${record} has a second ${lowerKey}`, line);
      this.ids[lowerKey] = unquoted(token);
    } else if (record === 'edge' && lowerKey === 'directed') {
      records.edgeData.setDirected(index, unquoted(token) === '1');
    } else {
      table.append(index, key, valueOf(token));
      if (record === 'edge') records.edgeData.offerWeight(index, key, unquoted(token), line);
    }
  }
}
