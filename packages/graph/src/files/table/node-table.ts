/** Joins a table with a row for each node to a graph. */
import {
  decodeExactly,
  filledCount,
  plural,
  Problem,
  quote,
  quoteAll,
  type Fields,
  type Input,
  type SampleRow,
} from '@isobit/tables';
import { labelAt, labelsIn } from '../attributes/appearance.ts';
import { isNumeric, reindexed, type Attribute } from '../attributes/attribute.ts';
import { MAX_NODE_RECORDS } from '../limits.ts';
import { nodesWithIds } from '../node-ids.ts';
import type { NamedGraph } from '../types.ts';
import { findName } from '../weight-names.ts';
import { isIdName } from './column-names.ts';
import { MAX_TITLE_ROWS } from './header.ts';
import { KeptColumns } from './kept-columns.ts';
import { noteLookalikeIds } from './lookalike-ids.ts';
import { areDistinct, cellsOf } from './sampled-column.ts';
import { noteTitles, openTable } from './scan.ts';

/** A name that several nodes have. */
const SHARED = -1;

interface Key {
  readonly column: number;
  readonly nodes: ReadonlyMap<string, number>;
  readonly by: 'id' | 'label';
  /** What a two-mode graph has put before the column's ids. */
  readonly prefix: string;
}

function nodesBy(
  nodeCount: number,
  nameOf: (node: number) => string | undefined,
): Map<string, number> {
  const nodes = new Map<string, number>();
  for (let node = 0; node < nodeCount; node++) {
    const name = nameOf(node);
    if (name !== undefined) nodes.set(name, nodes.has(name) ? SHARED : node);
  }
  return nodes;
}

/** The titles, the names of the columns, and the rows of nodes. */
function splitRows(
  rows: readonly SampleRow[],
  isKnown: (cell: string) => boolean,
): [SampleRow[], readonly string[], SampleRow[]] {
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const width = Math.max(...rows.slice(rows.length >> 1).map(({ cells }) => cells.length));
  const isFull = ({ cells }: SampleRow): boolean => cells.length >= Math.min(width, 2);
  const known = top.findIndex((row) => isFull(row) && row.cells.some(isKnown));
  const above = top.slice(0, known < 0 ? undefined : known);
  const named = above.findLastIndex(
    (row) => isFull(row) && row.cells.length >= width - 1 && row.cells.some(isIdName),
  );
  const header =
    named >= 0
      ? named
      : above.findIndex(({ cells }) => cells.length >= Math.max(width - 1, Math.min(width, 2)));
  if (header >= 0) {
    const { cells } = rows[header];
    const data = rows.slice(header + 1);
    const hasRowNames = data.every((row) => row.cells.length === cells.length + 1);
    return [rows.slice(0, header), hasRowNames ? ['', ...cells] : cells, data];
  }
  const data = rows.slice(above.length === top.length ? 0 : above.length);
  const { comment } = data[0];
  return [
    rows.slice(0, rows.length - data.length),
    comment?.length === width ? comment : Array(width).fill(''),
    data,
  ];
}

function requestedColumn(names: readonly string[], wanted: string | number): number {
  const named = typeof wanted === 'string' ? findName(names, wanted) : -1;
  const column = named >= 0 ? named : Number(wanted) - 1;
  if (column in names) return column;
  throw new Problem(
    `--node-id: there is no column ${quote(String(wanted))} among ${quoteAll(names)}`,
  );
}

/** A column that is named as an id wins over one that only matches more nodes. */
function bestKey(
  keys: readonly Key[],
  names: readonly string[],
  data: readonly SampleRow[],
): Key | undefined {
  const merits = keys.map(({ column, nodes, prefix, by }) => {
    const cells = cellsOf(data, column);
    const share = cells.filter((cell) => nodes.has(prefix + cell)).length / cells.length;
    const isNamed = prefix !== '' || isIdName(names[column]);
    return share > 0
      ? share + (isNamed ? 2 : 0) + (areDistinct(cells) ? 1 : 0) + (by === 'id' ? 1e-6 : 0)
      : 0;
  });
  const best = merits.reduce((a, b) => Math.max(a, b), 0);
  return best > 0 ? keys[merits.indexOf(best)] : keys.find(({ column }) => isIdName(names[column]));
}

/** A row for a node that the graph lacks adds it, unless rows are matched by label. */
export async function joinNodeTable(
  graph: NamedGraph,
  input: Input,
  wanted?: string | number,
): Promise<NamedGraph> {
  const { nodeCount, nodeId } = graph;
  if (nodeCount > MAX_NODE_RECORDS)
    throw new Problem(`a node table joins at most ${MAX_NODE_RECORDS} nodes`);
  const table = await openTable(input, {});
  if (table.rows.length === 0) throw new Problem('expected a row for each node');
  const labels = labelsIn(graph.nodeAttributes);
  const byId = nodesBy(nodeCount, nodeId);
  const byLabel = nodesBy(labels ? nodeCount : 0, (node) => labelAt(labels, node));
  const [titles, names, data] = splitRows(
    table.rows,
    (cell) => !isIdName(cell) && (byId.has(cell) || byLabel.has(cell)),
  );
  const columns = wanted === undefined ? [...names.keys()] : [requestedColumn(names, wanted)];
  const keys = columns.flatMap((column): Key[] => [
    { column, nodes: byId, by: 'id', prefix: '' },
    { column, nodes: byId, by: 'id', prefix: `${names[column]}:` },
    { column, nodes: byLabel, by: 'label', prefix: '' },
  ]);
  const key = bestKey(keys, names, data) ?? keys[0];
  const kept = new KeptColumns(
    [...names.keys()].filter((column) => column !== key.column && (column > 0 || names[0] !== '')),
  );
  const rowOfNode: number[] = Array(nodeCount).fill(-1);
  const lastHeaderLine = table.rows[table.rows.length - data.length - 1]?.line ?? 0;
  const added: string[] = [];
  let [rows, matched] = [0, 0];

  function row(fields: Fields): void {
    const { bytes, starts, ends, line } = fields;
    if (line <= lastHeaderLine || filledCount(fields) === 0) return;
    if (filledCount(fields) > names.length) throw fields.unexpected(`${names.length} columns`);
    if (fields.text(key.column) === '')
      throw fields.unexpected(`an id in column ${key.column + 1}`);
    const id =
      key.prefix + decodeExactly(bytes.subarray(starts[key.column], ends[key.column]), line);
    let node = key.nodes.get(id);
    if (node === SHARED)
      throw new Problem(`several nodes have the label ${quote(id)}; join by id`, line);
    if (node !== undefined && rowOfNode[node] >= 0)
      throw new Problem(`a second row has the ${key.by} ${quote(id)}`, line);
    if (node !== undefined) matched++;
    else if (key.by === 'id') byId.set(id, (node = nodeCount + added.push(id) - 1));
    if (node !== undefined) rowOfNode[node] = rows;
    kept.add(fields);
    rows++;
  }
  // An id may start as a comment does.
  const comment = (fields: Fields): unknown =>
    key.nodes.has(fields.text(key.column)) && fields.count > 1 && row(fields);
  await table.scan({ row, comment });
  if (matched === 0 && nodeCount > 0)
    throw new Problem(
      `no row names a node of the graph, such as ${quote(nodeId(0))}; choose the column with --node-id`,
    );

  const nodes = nodesWithIds(nodeCount + added.length, (node) =>
    node < nodeCount ? nodeId(node) : added[node - nodeCount],
  );
  const joined = kept
    .finish(names, table.dialect.delimiter === ';')
    .map((attribute) => reindexed(attribute, rowOfNode));
  const column = names[key.column] ? quote(names[key.column]) : `column ${key.column + 1}`;
  const notes = [
    `node table: ${column} gave the ${key.by} of ${matched} of the graph's ${plural(nodeCount, 'node')}`,
    ...(rows > matched
      ? [
          `${plural(rows - matched, 'other row')} ${key.by === 'id' ? 'became nodes with no edges' : 'matched no node'}`,
        ]
      : []),
    ...(added.length > 0 ? noteLookalikeIds(nodes) : []),
    ...noteTitles(titles),
  ];
  const own = graph.nodeAttributes.map((attribute): Attribute => ({
    ...attribute,
    at: (node) => (node < nodeCount ? attribute.at(node) : undefined),
  }));
  return {
    ...graph,
    ...nodes,
    nodeAttributes: merged(own, joined),
    notes: [...graph.notes, ...notes],
  };
}

/** Where both have an attribute, the table's values win. */
function merged(own: readonly Attribute[], joined: readonly Attribute[]): Attribute[] {
  const left = new Set(joined);
  const updated = own.map((old): Attribute => {
    const twin = [...left].find(({ name }) => name.toLowerCase() === old.name.toLowerCase());
    if (!twin) return old;
    left.delete(twin);
    const areNumbers = [old, twin].every(isNumeric);
    const type = old.type === twin.type ? old.type : areNumbers ? 'double' : 'json';
    return { ...old, type, at: (node) => twin.at(node) ?? old.at(node) };
  });
  return [...updated, ...left];
}
