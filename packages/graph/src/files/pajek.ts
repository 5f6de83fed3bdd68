import {
  decodeExactly,
  forEachLine,
  Problem,
  quote,
  type Fields,
  type Input,
} from '@isobit/tables';
import { AttributeTable } from './attributes/attribute-table.ts';
import { countAt, nodeAt, weightAt } from './counted-fields.ts';
import { EdgeAttributes } from './document/edge-attributes.ts';
import { EdgeBuffer } from './edge-buffer.ts';
import { MAX_NODES } from './limits.ts';
import { nodesNumberedFromOne } from './node-ids.ts';
import { wrongCount } from './problem.ts';
import type { NamedGraph, ReadGraphOptions } from './types.ts';
import { modeAttribute } from './two-mode.ts';

const SHAPE = /^(ellipse|box|diamond|triangle|cross|empty|house|man|woman)$/i;
const NUMBER = /^[-+]?(\.?\d|nan$|na$|inf)/i;
/** Pajek's short names for what other formats have too. */
const PARAMETERS = new Map([
  ['ic', 'color'],
  ['c', 'color'],
  ['l', 'label'],
]);

export async function readPajek(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const reader = new PajekReader(options);
  return reader.finish(await forEachLine(input.chunks, (fields) => reader.readLine(fields)));
}

/** The line's words, where one in quotes may hold blanks. */
function wordsOf({ bytes, starts, ends, count, line }: Fields, first: number): string[] {
  if (first >= count) return [];
  const text = decodeExactly(bytes.subarray(starts[first], ends[count - 1]), line);
  return Array.from(
    text.matchAll(/"(.*?)(?<!\\)"|\S+/g),
    ([word, quoted]) => quoted?.replaceAll('\\"', '"') ?? word,
  );
}

function parametersOf(words: readonly string[]): [name: string, text: string][] {
  return words.flatMap((name, at) =>
    at % 2 === 0 && at + 1 < words.length ? [[PARAMETERS.get(name) ?? name, words[at + 1]]] : [],
  );
}

class PajekReader {
  private readonly edges = new EdgeBuffer(false);
  private readonly edgeData: EdgeAttributes;
  private readonly nodeData: AttributeTable;
  private readonly graphData: AttributeTable;
  private nodeCount = -1;
  /** In a two-mode network, the nodes of the first mode. */
  private firstMode = 0;
  private section = '';
  private relation: string | undefined;
  /** The name of a partition or vector. */
  private listName = '';
  /** The values that a matrix, partition or vector has given so far. */
  private values = 0;

  constructor(options: ReadGraphOptions) {
    this.edgeData = new EdgeAttributes(options);
    this.nodeData = new AttributeTable(options.attributes);
    this.graphData = new AttributeTable(options.attributes);
  }

  readLine(fields: Fields): void {
    const first = String.fromCharCode(fields.firstByte());
    if (fields.count === 0 || first === '%' || first === '#') return;
    if (first === '*') return this.startSection(fields);
    switch (this.section) {
      case 'vertices':
        return this.readVertex(fields);
      case 'arcs':
      case 'edges':
        return this.readEdge(fields);
      case 'arcslist':
      case 'edgeslist':
        for (let field = 1; field < fields.count; field++)
          this.addEdge(nodeAt(fields, 0, this.nodeCount), nodeAt(fields, field, this.nodeCount));
        return;
      case 'matrix':
        return this.readMatrixValues(fields);
      case 'partition':
      case 'vector':
        return this.nodeData.setText(this.values++, this.listName, fields.text(0));
      case '':
        // Pajek skips what comes before the first section.
        return;
      default:
        throw fields.unexpected('"*Vertices" and their number');
    }
  }

  finish(lastLine: number): NamedGraph {
    const { nodeCount, firstMode } = this;
    if (nodeCount < 0) throw new Problem('the file ends before "*Vertices"', lastLine);
    this.endSection(lastLine);
    const modes = firstMode > 0 ? [modeAttribute((node) => node >= firstMode)] : [];
    return {
      ...nodesNumberedFromOne(nodeCount),
      ...this.edgeData.finish({ nodeCount, ...this.edges.finish() }, false),
      nodeAttributes: [...this.nodeData.finish(), ...modes],
      graphAttributes: this.graphData.finish(),
      symmetry: 'none',
    };
  }

  private startSection(fields: Fields): void {
    const section = fields.text(0).slice(1).toLowerCase();
    const words = wordsOf(fields, 1);
    // A partition or a vector repeats the number of nodes.
    if (section === 'vertices' && /^(partition|vector)$/.test(this.section) && this.values === 0)
      return;
    this.endSection(fields.line);
    this.section = section;
    this.values = 0;
    if (section === 'network' || section === 'vertices') {
      if (this.nodeCount >= 0)
        throw new Problem('expected one network, found a second', fields.line);
      if (section === 'network') return this.graphData.set(0, 'name', words.join(' ') || undefined);
      this.nodeCount = countAt(fields, 1, 'vertices', MAX_NODES);
      if (fields.count > 2)
        this.firstMode = countAt(fields, 2, 'first-mode vertices', this.nodeCount);
    } else if (this.nodeCount < 0) throw fields.unexpected('"*Vertices" and their number');
    else if (/^((arcs|edges)(list)?|matrix)$/.test(section))
      this.relation = words[0]?.startsWith(':') ? words.at(-1) : undefined;
    else if (/^(partition|vector)$/.test(section)) this.listName = words.join(' ') || section;
    else throw new Problem(`cannot read a ${quote(fields.text(0))} section`, fields.line);
  }

  private endSection(line: number): void {
    const { section, values, nodeCount, firstMode } = this;
    const cells = (firstMode || nodeCount) * (nodeCount - firstMode);
    const expected =
      section === 'matrix' ? cells : /^(partition|vector)$/.test(section) ? nodeCount : values;
    if (values !== expected) throw wrongCount(`values of the ${section}`, expected, values, line);
  }

  private readVertex(fields: Fields): void {
    const { nodeData } = this;
    const node = nodeAt(fields, 0, this.nodeCount);
    const words = wordsOf(fields, 1);
    nodeData.setBuiltIn(node, 'label', words.shift());
    for (const axis of 'xyz')
      if (NUMBER.test(words[0] ?? '')) nodeData.setBuiltIn(node, axis, Number(words.shift()));
    if (words.length % 2 === 1 || SHAPE.test(words[0] ?? ''))
      nodeData.setText(node, 'shape', words.shift());
    for (const [name, text] of parametersOf(words)) nodeData.setText(node, name, text);
  }

  private readEdge(fields: Fields): void {
    if (fields.count < 2) throw fields.unexpected('two vertices');
    const edge = this.addEdge(nodeAt(fields, 0, this.nodeCount), nodeAt(fields, 1, this.nodeCount));
    const words = wordsOf(fields, 2);
    if (words.length % 2 === 1 || NUMBER.test(words[0] ?? ''))
      this.edgeData.setText(edge, 'weight', words.shift(), fields.line);
    for (const [name, text] of parametersOf(words)) {
      // `w` is the width of the line, and no weight.
      if (name === 'w') this.edgeData.table.setBuiltIn(edge, 'thickness', Number(text));
      else this.edgeData.setText(edge, name, text, fields.line);
    }
  }

  private readMatrixValues(fields: Fields): void {
    const { nodeCount, firstMode } = this;
    const width = nodeCount - firstMode;
    for (let field = 0; field < fields.count; field++, this.values++) {
      const weight = weightAt(fields, field);
      if (weight === 0) continue;
      const edge = this.addEdge(Math.floor(this.values / width), firstMode + (this.values % width));
      this.edgeData.set(edge, 'weight', weight, fields.line);
    }
  }

  private addEdge(source: number, target: number): number {
    const { edges, edgeData, section } = this;
    const edge = edges.count;
    edges.add(source, target);
    edgeData.setDirected(
      edge,
      section.startsWith('arcs') || (section === 'matrix' && this.firstMode === 0),
    );
    edgeData.table.set(edge, 'relation', this.relation);
    return edge;
  }
}
