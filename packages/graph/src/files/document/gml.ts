import {
  countLineEnds,
  decode,
  lineBlocks,
  MAX_LINE_BYTES,
  mebibytes,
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
    // GML's own encoding is Latin-1, so labels must not stop the read. Ids are checked below.
    const text = openString + decode(bytes);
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
  }

  accept(token: string, line: number): void {
    const { key } = this;
    this.key = undefined;
    if (key === undefined) {
      if (token === ']' && this.openLists.length > 0) this.closeList();
      else if (/^[a-z_]/i.test(token)) this.key = token;
      else throw new Problem(`expected a GML key, found ${quote(token)}`, line);
    } else if (token === ']') throw new Problem(`expected a value after ${quote(key)}`, line);
    else if (token === '[') this.openList(key.toLowerCase(), line);
    else this.setValue(key, token[0] === '"' ? token.slice(1, -1) : token, line);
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
    const depth = this.openLists.push(key);
    if (depth > MAX_NESTING)
      throw new Problem(`lists nest deeper than the limit of ${MAX_NESTING}`, line);
    if (depth === 1 && key === 'graph' && ++this.graphs > 1) {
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

  private setValue(key: string, value: string, line: number): void {
    const record = this.openRecord();
    if (record !== 'node' && record !== 'edge') return;
    const name = key.toLowerCase();
    if (record === 'node' ? name === 'id' : name === 'source' || name === 'target') {
      if (name in this.ids) throw new Problem(`the ${record} has a second ${name}`, line);
      if (value.includes('\uFFFD'))
        throw new Problem('expected UTF-8 text; save the file as UTF-8', line);
      this.ids[name] = value;
    } else if (record === 'edge') {
      this.records.attributes.set(this.records.edgeCount, key, value, line);
    }
  }
}
