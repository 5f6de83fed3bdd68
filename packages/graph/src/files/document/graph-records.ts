import { Problem, quote } from '@isobit/tables';
import { AttributeTable } from '../attributes/attribute-table.ts';
import { EdgeBuffer } from '../edge-buffer.ts';
import { MAX_NODE_RECORDS } from '../limits.ts';
import { nodesWithIds } from '../node-ids.ts';
import type { EdgeColumns, NamedGraph } from '../types.ts';
import { EdgeAttributes } from './edge-attributes.ts';

const UNDECLARED = -1;

/** Builds a graph from node and edge records in any order. Nodes keep the order of their records. */
export class GraphRecords {
  readonly edgeData: EdgeAttributes;
  readonly nodeData: AttributeTable;
  readonly graphData: AttributeTable;
  directed: boolean | undefined;
  private readonly edges = new EdgeBuffer(false);
  private readonly ids: string[] = [];
  /** Edges hold mentions until the end, since a node's record may come after its edges. */
  private readonly mentions = new Map<string, number>();
  private readonly nodeOfMention: number[] = [];
  private readonly lineOfMention: (number | undefined)[] = [];

  constructor(columns: EdgeColumns) {
    this.edgeData = new EdgeAttributes(columns);
    this.nodeData = new AttributeTable(columns.attributes);
    this.graphData = new AttributeTable(columns.attributes);
  }

  get nodeCount(): number {
    return this.ids.length;
  }

  get edgeCount(): number {
    return this.edges.count;
  }

  /** The node with this id, which is added if it is new. */
  nodeFor(id: string, line?: number): number {
    const node = this.nodeOfMention[this.mention(id, line)];
    return node === UNDECLARED ? this.addNode(id, line) : node;
  }

  /** Returns the node's index. */
  addNode(id: string | undefined, line?: number): number {
    if (id === undefined) throw new Problem('expected the node to have an id', line);
    const mention = this.mention(id, line);
    if (this.nodeOfMention[mention] !== UNDECLARED) {
      throw new Problem(`two nodes have the id ${quote(id)}`, line);
    }
    return (this.nodeOfMention[mention] = this.ids.push(id) - 1);
  }

  /** Returns the edge's index. */
  addEdge(source: string | undefined, target: string | undefined, line?: number): number {
    if (source === undefined || target === undefined) {
      throw new Problem(
        `expected the edge to have a ${source === undefined ? 'source' : 'target'}`,
        line,
      );
    }
    this.edges.add(this.mention(source, line), this.mention(target, line));
    return this.edges.count - 1;
  }

  finish(): NamedGraph {
    const { ids, nodeOfMention } = this;
    for (const [id, mention] of this.mentions) {
      if (nodeOfMention[mention] !== UNDECLARED) continue;
      throw new Problem(
        `the edge names the node ${quote(id)}, which is not among the nodes`,
        this.lineOfMention[mention],
      );
    }
    const { sources, targets } = this.edges.finish();
    for (let edge = 0; edge < sources.length; edge++) {
      sources[edge] = nodeOfMention[sources[edge]];
      targets[edge] = nodeOfMention[targets[edge]];
    }
    return {
      ...nodesWithIds(ids.length, lookUpIn(ids)),
      ...this.edgeData.finish({ nodeCount: ids.length, sources, targets }, this.directed),
      nodeAttributes: this.nodeData.finish(),
      graphAttributes: this.graphData.finish(),
      symmetry: 'none',
    };
  }

  private mention(id: string, line?: number): number {
    let mention = this.mentions.get(id);
    if (mention === undefined) {
      mention = this.mentions.size;
      if (mention === MAX_NODE_RECORDS) {
        throw new Problem(
          `more nodes than this format's limit of ${MAX_NODE_RECORDS}; use an edge list`,
          line,
        );
      }
      this.mentions.set(id, mention);
      this.nodeOfMention.push(UNDECLARED);
      this.lineOfMention.push(line);
    }
    return mention;
  }
}

function lookUpIn(ids: readonly string[]): (node: number) => string {
  return (node) => ids[node];
}
