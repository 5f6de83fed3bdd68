import type { Input } from '@isobit/tables';
import { EdgeBuffer } from '../edge-buffer.ts';
import { nodesNumberedFromOne } from '../node-ids.ts';
import { NO_ATTRIBUTES, type GraphFile, type NamedGraph, type ReadGraphOptions } from '../types.ts';
import { requireAmounts } from './columns.ts';
import { commentOrId, CommentLog } from './comments.ts';
import { declaredKind } from './direction.ts';
import { requireEdgeList, requireNoMirroredNames, requireNoNumberedTriples } from './doubts.ts';
import { findTableStart, unclearHeader, type TableStart } from './header.ts';
import { matrixIn } from './matrix-shape.ts';
import { readMatrix } from './matrix.ts';
import { withModes } from './modes.ts';
import { isNeo4jExport, readNeo4jExport } from './record-rows.ts';
import { noteTitles, openTable } from './scan.ts';
import { TableEdges } from './table-edges.ts';

/** Fewer edges than this say too little about whether the first is like the others. */
const ENOUGH_EDGES = 8;

/** Reads edge lists, CSV and TSV: finds the layout from the first rows, then streams them all. */
export async function readTable(
  input: Input,
  options: ReadGraphOptions,
): Promise<NamedGraph & Partial<GraphFile>> {
  const table = await openTable(input, options);
  const { head, dialect } = table;
  const format =
    dialect.delimiter === ',' || dialect.delimiter === ';' ? { format: 'csv' as const } : {};
  const declared = declaredKind(head);
  const namesEnds = (options.source ?? options.target) !== undefined;
  const isGuess = !namesEnds && options.format !== 'edgelist' && declared.directed === undefined;
  if (!namesEnds && isNeo4jExport(table))
    return { ...(await readNeo4jExport(table, options)), ...format };
  const matrix = isGuess && !options.weight ? matrixIn(table, options) : undefined;
  if (matrix) return readMatrix(table, matrix, options);

  const comments = new CommentLog();
  const start = findTableStart(table, options);
  if (!start.header && start.data.length === 0) {
    await table.scan({ row() {}, comment: (fields) => comments.add(fields, false) });
    const empty = graphOfComments(head, options);
    return {
      ...empty,
      notes: [...empty.notes, ...comments.finish(empty, dialect, options.comments)],
    };
  }
  if (isGuess) requireNoMirroredNames(start);
  const edges = new TableEdges(start, dialect, comments, options);
  const { columns } = edges;
  if (isGuess && !options.twoMode) requireEdgeList(start, columns);
  if (options.weight === undefined) requireAmounts(start, columns);
  await table.scan(edges);

  const graph = edges.finish();
  const notes = [
    ...graph.notes,
    ...noteTitles(start.titles),
    ...comments.finish(graph, dialect, options.comments),
  ];
  if (!start.header && options.header === undefined) requireFirstRowIsEdge(graph, start);
  if (isGuess && options.weight === undefined) requireNoNumberedTriples(graph, start, columns);
  const names =
    start.header &&
    [columns.source, columns.target].map((column) => start.header!.cells[column] ?? '');
  const directed =
    graph.directed ?? declared.directed ?? (/:start_id/i.test(names?.[0] ?? '') || undefined);
  return {
    ...withModes(
      { ...graph, directed, notes },
      options.twoMode ?? declared.twoMode,
      names,
      start.header?.line,
    ),
    ...format,
  };
}

function graphOfComments(head: string, { comments }: ReadGraphOptions): NamedGraph {
  const id = /^[#%][^\s#%][^\s,;]*(?=[\s,;]+\S)/m.exec(head)?.[0];
  if (id && comments === undefined) throw commentOrId(id);
  const notes = ['the file holds only comments'];
  return {
    ...NO_ATTRIBUTES,
    ...nodesNumberedFromOne(0),
    ...new EdgeBuffer(false).finish(),
    symmetry: 'none',
    notes,
  };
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
