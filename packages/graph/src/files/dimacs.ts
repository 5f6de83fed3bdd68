import {
  forEachLine,
  HASH,
  PERCENT,
  plural,
  Problem,
  type Fields,
  type Input,
} from '@isobit/tables';
import { countAt, nodeAt, weightAt } from './counted-fields.ts';
import { EdgeBuffer } from './edge-buffer.ts';
import { MAX_EDGES, MAX_NODES } from './limits.ts';
import { nodesNumberedFromOne } from './node-ids.ts';
import { wrongCount } from './problem.ts';
import { NO_ATTRIBUTES, type NamedGraph, type ReadGraphOptions } from './types.ts';

const EXPECTED_PROBLEM_LINE = 'a problem line such as "p sp NODES ARCS"';
const LOWER_CASE_BIT = 32;

/** Reads `a` and `e` lines, and the bare pairs of the PACE challenges' `.gr` files. */
export async function readDimacs(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  let nodeCount = -1;
  let declared = 0;
  let needsWeights = false;
  let nodeLines = 0;
  let hasArcs = false;
  let edges: EdgeBuffer | undefined;
  let numbersPerEdge = 0;

  function readProblemLine(fields: Fields): void {
    if (nodeCount >= 0) throw fields.unexpected('only one problem line');
    if (fields.count !== 4) throw fields.unexpected(EXPECTED_PROBLEM_LINE);
    needsWeights = fields.text(1).toLowerCase() === 'sp';
    nodeCount = countAt(fields, 2, 'nodes', MAX_NODES);
    declared = countAt(fields, 3, 'edges', MAX_EDGES);
  }

  function readEdge(fields: Fields, first: number): void {
    const numbers = fields.count - first;
    // The first edge shows whether there are weights, unless it is a lone line that was cut short.
    numbersPerEdge ||= numbers > 2 || (needsWeights && declared === 1) ? 3 : 2;
    if (numbers !== numbersPerEdge) {
      throw fields.unexpected(`two nodes and ${numbersPerEdge === 3 ? 'a' : 'no'} weight`);
    }
    const weighted = numbers === 3 && options.weight !== false;
    edges ??= new EdgeBuffer(weighted);
    if (edges.count === declared) {
      throw new Problem(`more edges than the ${declared} that the header declares`, fields.line);
    }
    const weight = weighted ? weightAt(fields, first + 2) : 1;
    edges.add(nodeAt(fields, first, nodeCount), nodeAt(fields, first + 1, nodeCount), weight);
  }

  const lines = await forEachLine(input.chunks, (fields) => {
    const first = fields.firstByte();
    const letter = String.fromCharCode(first | LOWER_CASE_BIT);
    if (fields.count === 0 || letter === 'c' || first === HASH || first === PERCENT) return;
    const kind = fields.ends[0] - fields.starts[0] === 1 ? letter : '';
    hasArcs ||= kind === 'a';
    if (kind === 'p') readProblemLine(fields);
    else if (nodeCount < 0) {
      throw fields.unexpected(`${EXPECTED_PROBLEM_LINE} (--format reads another format)`);
    } else if (kind === 'a' || kind === 'e') readEdge(fields, 1);
    else if (fields.integers[0] >= 0) readEdge(fields, 0);
    else if (kind === 'n' || kind === 'v') nodeLines++;
    else throw fields.unexpected('an arc such as "a FROM TO WEIGHT"');
  });

  if (nodeCount < 0) throw new Problem(`the file ends before ${EXPECTED_PROBLEM_LINE}`, lines);
  edges ??= new EdgeBuffer(false);
  if (edges.count < declared) throw wrongCount('edges', declared, edges.count, lines);
  return {
    ...nodesNumberedFromOne(nodeCount),
    ...edges.finish(),
    ...NO_ATTRIBUTES,
    directed: hasArcs,
    symmetry: 'none',
    notes: nodeLines > 0 ? [`skipped ${plural(nodeLines, 'line')} of node data`] : [],
  };
}
