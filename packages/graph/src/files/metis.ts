import { forEachLine, HASH, PERCENT, Problem, type Fields, type Input } from '@isobit/tables';
import { countAt, nodeAt, weightAt } from './counted-fields.ts';
import { EdgeBuffer, type Edges } from './edge-buffer.ts';
import { MAX_EDGES, MAX_NODES } from './limits.ts';
import { nodesNumberedFromOne } from './node-ids.ts';
import { wrongCount } from './problem.ts';
import { NO_ATTRIBUTES, type NamedGraph, type ReadGraphOptions } from './types.ts';

const EXPECTED_HEADER = 'a METIS header, "nodes edges [format [constraints]]"';
const BLANK_LINES = 'in METIS, a blank line is a node with no neighbours';

interface Header {
  readonly line: number;
  readonly nodeCount: number;
  readonly edgeCount: number;
  /** The node's size and weights, which come before its neighbours. */
  readonly nodeFields: number;
  readonly hasWeights: boolean;
}

export async function readMetis(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  let header: Header | undefined;
  let buffer = new EdgeBuffer(false);
  let weighted = false;
  let node = 0;
  let loops = 0;

  function readNode(fields: Fields, { nodeCount, nodeFields, hasWeights }: Header): void {
    const step = hasWeights ? 2 : 1;
    if (fields.count < nodeFields) throw fields.unexpected("the node's size or weights");
    if ((fields.count - nodeFields) % step !== 0) {
      throw fields.unexpected('a weight after each neighbour');
    }
    for (let field = nodeFields; field < fields.count; field += step) {
      const neighbour = nodeAt(fields, field, nodeCount);
      if (neighbour === node) loops++;
      buffer.add(node, neighbour, weighted ? weightAt(fields, field + 1) : 1);
    }
    node++;
  }

  const lines = await forEachLine(input.chunks, (fields) => {
    const first = fields.firstByte();
    if (first === PERCENT || first === HASH) return;
    if (header && node < header.nodeCount) return readNode(fields, header);
    if (fields.count === 0) return;
    if (header) {
      throw new Problem(
        `more nodes than the ${header.nodeCount} that the header declares (${BLANK_LINES})`,
        fields.line,
      );
    }
    header = parseHeader(fields);
    weighted = header.hasWeights && options.weight !== false;
    buffer = new EdgeBuffer(weighted);
  });

  if (!header) throw new Problem(`the file ends before ${EXPECTED_HEADER}`, lines);
  const { nodeCount, edgeCount } = header;
  if (node < nodeCount) throw wrongCount(`nodes (${BLANK_LINES})`, nodeCount, node, lines);
  // Writers disagree on whether a self-loop is listed once or twice.
  if (buffer.count !== 2 * edgeCount && buffer.count + loops !== 2 * edgeCount) {
    throw new Problem(
      `the header declares ${edgeCount} edges, so ${2 * edgeCount} neighbours, ` +
        `but the file has ${buffer.count}`,
      header.line,
    );
  }
  const edges = buffer.finish();
  requireBothDirections(nodeCount, edges);
  return {
    ...nodesNumberedFromOne(nodeCount),
    ...edges,
    ...NO_ATTRIBUTES,
    directed: false,
    symmetry: 'both-directions',
    notes: [
      'METIS lists each edge from both ends, so each counts twice',
      ...(header.nodeFields > 0 ? ["skipped the nodes' sizes and weights"] : []),
    ],
  };
}

function parseHeader(fields: Fields): Header {
  const format = fields.text(2).padStart(3, '0');
  if (fields.count < 2 || fields.count > 4 || !/^[01]{3}$/.test(format)) {
    throw fields.unexpected(`${EXPECTED_HEADER} (--format reads another format)`);
  }
  const constraints = fields.count === 4 ? countAt(fields, 3, 'constraints', 1000) : 1;
  return {
    line: fields.line,
    nodeCount: countAt(fields, 0, 'nodes', MAX_NODES),
    edgeCount: countAt(fields, 1, 'edges', MAX_EDGES / 2),
    nodeFields: Number(format[0]) + Number(format[1]) * Math.max(constraints, 1),
    hasWeights: format[2] === '1',
  };
}

/** A lost or added line shifts every later node. Checksums of each node's in- and out-neighbours show it. */
function requireBothDirections(nodeCount: number, { sources, targets }: Edges): void {
  const balance = new Int32Array(nodeCount);
  for (let edge = 0; edge < sources.length; edge++) {
    balance[sources[edge]] += scramble(targets[edge]);
    balance[targets[edge]] -= scramble(sources[edge]);
  }
  const node = balance.findIndex((sum) => sum !== 0);
  if (node < 0) return;
  throw new Problem(
    `expected each edge to be listed from both ends, but the neighbours of node ${node + 1} ` +
      `are not the nodes that list it (${BLANK_LINES})`,
  );
}

function scramble(node: number): number {
  const mixed = Math.imul(node + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}
