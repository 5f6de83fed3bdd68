import { countLineEnds, Problem, quote, type Input } from '@isobit/tables';
import { MAX_DOT_EDGES, MAX_NESTING } from '../limits.ts';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { GraphRecords } from './graph-records.ts';
import { readText, STRING } from './whole-text.ts';

/** Reads Graphviz's language. Subgraphs are flattened, and a cluster's name goes to its nodes. */
export async function readDot(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  return new DotParser(new Tokens(await readText(input, 'DOT')), options).graph();
}

const SKIPPED = String.raw`\s+|\/\/.*|#.*|\/\*[^]*?(?:\*\/|$)`;
const WORD = String.raw`-?(?:\d+\.?\d*|\.\d+)e[-+]?\d+|-?[\w.\u0080-\uffff]+`;

class Tokens {
  /** A mark or a lower-case keyword as it is, `id` for a name or a value, and '' at the end. */
  kind = '';
  text = '';
  line = 1;
  private readonly source: string;
  private readonly pattern = new RegExp(`(${SKIPPED})|(${STRING})|(${WORD})|--|->|[^]`, 'iy');
  private written = '';

  constructor(source: string) {
    this.source = source;
    this.advance();
  }

  accept(kind: string): boolean {
    if (this.kind !== kind) return false;
    this.advance();
    return true;
  }

  expect(kind: string): void {
    if (!this.accept(kind)) throw this.unexpected(kind === 'id' ? 'a name' : quote(kind));
  }

  id(): string {
    let text = '';
    do {
      text += this.text;
      this.expect('id');
    } while (this.accept('+'));
    return text;
  }

  unexpected(expected: string): Problem {
    const found = this.kind === '' ? '; is the file cut short?' : `, found ${quote(this.text)}`;
    return new Problem(`expected ${expected}${found}`, this.line);
  }

  private advance(): void {
    for (;;) {
      this.line += countLineEnds(this.written);
      const [written = '', skipped, string, word] = this.pattern.exec(this.source) ?? [];
      this.kind = this.text = this.written = written;
      if (skipped) continue;
      if (string) {
        this.kind = 'id';
        this.text = string
          .slice(1, -1)
          .replace(/\\(\r\n?|\n|[^])/g, (escape, next) =>
            next === '"' ? next : /[\r\n]/.test(next) ? '' : escape,
          );
      } else if (word) {
        this.kind = /^(strict|(di|sub)?graph|node|edge)$/i.test(word) ? word.toLowerCase() : 'id';
      } else if (written === '<') this.readHtml();
      return;
    }
  }

  private readHtml(): void {
    const { source, pattern } = this;
    const start = pattern.lastIndex;
    let end = start;
    for (let depth = 1; depth > 0 && end < source.length; end++)
      depth += source[end] === '<' ? 1 : source[end] === '>' ? -1 : 0;
    pattern.lastIndex = end;
    this.kind = 'id';
    this.text = this.written = source.slice(start, end - 1);
  }
}

type Settings = Map<string, string>;

interface Scope {
  readonly depth: number;
  readonly node: Settings;
  readonly edge: Settings;
  /** The ids that it has named. */
  readonly members: Set<string>;
}

class DotParser {
  private readonly tokens: Tokens;
  private readonly records: GraphRecords;
  /** In a strict graph, the edge between each pair of nodes. */
  private edgeOfPair: Map<string, number> | undefined;
  /** Held to the end, since a strict graph may set an edge's attribute again. */
  private readonly edges: { settings: Settings; line: number }[] = [];

  constructor(tokens: Tokens, options: ReadGraphOptions) {
    this.tokens = tokens;
    this.records = new GraphRecords(options);
  }

  graph(): NamedGraph {
    const { tokens, records } = this;
    if (tokens.accept('strict')) this.edgeOfPair = new Map();
    records.directed = tokens.accept('digraph');
    if (!records.directed && !tokens.accept('graph'))
      throw tokens.unexpected('"graph" or "digraph"');
    if (tokens.kind === 'id') records.graphData.set(0, 'name', tokens.id() || undefined);
    this.block({ depth: 0, node: new Map(), edge: new Map(), members: new Set() });
    tokens.accept(';');
    if (tokens.kind !== '') throw tokens.unexpected('one graph, and nothing after it');
    this.edges.forEach(({ settings, line }, edge) => {
      for (const [name, text] of settings) records.edgeData.setText(edge, name, text, line);
    });
    return records.finish();
  }

  private block(scope: Scope): void {
    const { tokens } = this;
    tokens.expect('{');
    while (!tokens.accept('}')) if (!tokens.accept(';')) this.statement(scope);
  }

  private statement(scope: Scope): void {
    const { tokens } = this;
    const { kind, line } = tokens;
    if (kind === 'node' || kind === 'edge' || kind === 'graph') {
      tokens.expect(kind);
      for (const [name, text] of this.settings()) {
        if (kind === 'graph') this.setOnGraph(scope, name, text);
        else scope[kind].set(name, text);
      }
      return;
    }
    const first = kind === 'id' ? tokens.id() : undefined;
    if (first !== undefined && tokens.accept('='))
      return this.setOnGraph(scope, first, tokens.id());

    const chain = [this.end(scope, first)];
    const [arrow, wrongArrow] = this.records.directed ? ['->', '--'] : ['--', '->'];
    while (tokens.accept(arrow)) chain.push(this.end(scope));
    if (tokens.kind === wrongArrow)
      throw tokens.unexpected(`${quote(arrow)} in this kind of graph`);
    const settings = this.settings();
    if (chain.length === 1) for (const id of chain[0]) this.setOnNode(id, settings);
    const withDefaults = new Map([...scope.edge, ...settings]);
    for (let link = 1; link < chain.length; link++) {
      if (this.edges.length + chain[link - 1].length * chain[link].length > MAX_DOT_EDGES)
        throw new Problem(`more edges than this format's limit of ${MAX_DOT_EDGES}`, line);
      for (const source of chain[link - 1])
        for (const target of chain[link])
          this.addEdge(source, target, settings, withDefaults, line);
    }
  }

  /** The nodes at one end of an edge: a list, or all of a subgraph. */
  private end(scope: Scope, first?: string): string[] {
    const { tokens, records } = this;
    if (first === undefined && (tokens.kind === 'subgraph' || tokens.kind === '{'))
      return this.subgraph(scope);
    const ids: string[] = [];
    do {
      const id = ids.length === 0 && first !== undefined ? first : tokens.id();
      while (tokens.accept(':')) tokens.id();
      const { nodeCount } = records;
      if (records.nodeFor(id, tokens.line) === nodeCount) this.setOnNode(id, scope.node);
      if (scope.depth > 0) scope.members.add(id);
      ids.push(id);
    } while (tokens.accept(','));
    return ids;
  }

  private subgraph(outer: Scope): string[] {
    const { tokens } = this;
    const name = tokens.accept('subgraph') && tokens.kind === 'id' ? tokens.id() : '';
    if (outer.depth === MAX_NESTING)
      throw new Problem(`subgraphs nest deeper than the limit of ${MAX_NESTING}`, tokens.line);
    const scope: Scope = {
      depth: outer.depth + 1,
      node: new Map(outer.node),
      edge: new Map(outer.edge),
      members: new Set(),
    };
    if (name.startsWith('cluster')) scope.node.set('cluster', name);
    this.block(scope);
    for (const id of scope.members) outer.members.add(id);
    return [...scope.members];
  }

  private settings(): Settings {
    const { tokens } = this;
    const settings: Settings = new Map();
    while (tokens.accept('[')) {
      while (!tokens.accept(']')) {
        settings.set(tokens.id(), tokens.accept('=') ? tokens.id() : 'true');
        if (!tokens.accept(',')) tokens.accept(';');
      }
    }
    return settings;
  }

  private setOnGraph({ depth }: Scope, name: string, text: string): void {
    if (depth === 0) this.records.graphData.setText(0, name, text);
  }

  private setOnNode(id: string, settings: Settings): void {
    const node = this.records.nodeFor(id);
    for (const [name, text] of settings)
      this.records.nodeData.setText(
        node,
        name,
        name === 'label' ? text.split('\\N').join(id) : text,
      );
  }

  private addEdge(
    source: string,
    target: string,
    own: Settings,
    all: Settings,
    line: number,
  ): void {
    const { edgeOfPair, edges, records } = this;
    if (edgeOfPair) {
      const ends = [source, target].map((id) => records.nodeFor(id));
      const pair = String(records.directed ? ends : ends.sort());
      const earlier = edges[edgeOfPair.get(pair) ?? -1];
      if (earlier) return void (earlier.settings = new Map([...earlier.settings, ...own]));
      edgeOfPair.set(pair, edges.length);
    }
    records.addEdge(source, target, line);
    edges.push({ settings: all, line });
  }
}
