import {
  decode,
  findDialect,
  lineBlocks,
  quote,
  RowSplitter,
  sampleRows,
  type Input,
} from '@isobit/tables';
import { EdgeBuffer } from '../edge-buffer.ts';
import { nodesNumberedFromOne } from '../node-ids.ts';
import type { GraphFile, NamedGraph, ReadGraphOptions } from '../types.ts';
import { commentOrId, CommentLog } from './comments.ts';
import { findTableStart, unclearHeader, type TableStart } from './header.ts';
import { TableEdges } from './table-edges.ts';

/** Fewer edges than this say too little about whether the first is like the others. */
const ENOUGH_EDGES = 8;

/** Reads edge lists, CSV and TSV: finds the layout from the first rows, then streams them all. */
export async function readTable(input: Input, options: ReadGraphOptions): Promise<GraphFile> {
  const head = decode(input.head);
  const dialect = findDialect(head, options);
  const isCsv = dialect.delimiter === ',' || dialect.delimiter === ';';
  const format = isCsv ? 'csv' : (options.format ?? 'edgelist');
  const rows = await sampleRows(input, dialect);
  const comments = new CommentLog();
  const start = findTableStart(rows, options);
  const table =
    start.header || start.data.length > 0
      ? new TableEdges(start, dialect, comments, options)
      : undefined;

  const splitter = new RowSplitter(
    dialect,
    table ?? { row() {}, comment: (fields) => comments.add(fields, false) },
  );
  for await (const block of lineBlocks(input.chunks)) await splitter.split(block);
  splitter.finish();

  const graph = table?.finish() ?? graphOfComments(head, options);
  const notes = [
    ...graph.notes,
    ...start.titles.map(
      ({ line, cells }) => `skipped line ${line} as a title: ${quote(cells.join(' '))}`,
    ),
    ...comments.finish(graph, dialect, options.comments),
  ];
  if (!start.header && options.header === undefined) requireFirstRowIsEdge(graph, start);
  return { ...graph, format, notes };
}

function graphOfComments(head: string, { comments }: ReadGraphOptions): NamedGraph {
  const id = /^[#%][^\s#%][^\s,;]*(?=[\s,;]+\S)/m.exec(head)?.[0];
  if (id && comments === undefined) throw commentOrId(id);
  const notes = ['the file holds only comments'];
  return { ...nodesNumberedFromOne(0), ...new EdgeBuffer(false).finish(), symmetry: 'none', notes };
}

/** Two kinds of header look like an edge, and show only against the whole graph. */
function requireFirstRowIsEdge(graph: NamedGraph, { data }: TableStart): void {
  const { nodeCount, sources, targets, weights } = graph;
  if (sources.length < ENOUGH_EDGES) return;
  const [first, second, third] = data[0].cells;
  const rest = sources.length - 1;
  const countsNodes = Number(first) >= nodeCount - 2 && Number(first) <= nodeCount;
  if (
    countsNodes &&
    (third === undefined ? Number(second) === rest : first === second && Number(third) === rest)
  ) {
    throw unclearHeader(data[0], 'the counts of nodes and edges');
  }
  if (weights || ![first, second].every((id) => /^\D{2,}$/.test(id ?? ''))) return;

  // Column names would be the only two nodes that are joined to nothing but each other.
  const degrees = new Uint32Array(nodeCount);
  for (const ends of [sources, targets]) for (const node of ends) degrees[node]++;
  const isIsland = (edge: number): boolean =>
    degrees[sources[edge]] === 1 && degrees[targets[edge]] === 1;
  if (isIsland(0) && !sources.some((_, edge) => edge > 0 && isIsland(edge))) {
    throw unclearHeader(data[0], 'a title or the names of the columns');
  }
}
