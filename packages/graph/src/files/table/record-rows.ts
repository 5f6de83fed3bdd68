/** Tables whose rows are not all edges: Cytoscape's SIF, and Neo4j's export of a whole database. */
import { decodeExactly, filledCount, Problem, type Fields, type Input } from '@isobit/tables';
import { GraphRecords } from '../document/graph-records.ts';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { findEndColumns } from './column-names.ts';
import { openTable, type Table } from './scan.ts';

function exactCells(fields: Fields): string[] {
  const { bytes, starts, ends, line } = fields;
  return Array.from({ length: filledCount(fields) }, (_, k) =>
    decodeExactly(bytes.subarray(starts[k], ends[k]), line),
  );
}

/** A row is a node, or a node, a relation and its targets. With any tab in the file, only tabs separate. */
export async function readSif(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const hasTabs = input.head.includes(9);
  const table = await openTable(input, {
    ...options,
    delimiter: options.delimiter ?? (hasTabs ? 'tab' : undefined),
  });
  const records = new GraphRecords({ ...options, weight: false });
  const [first] = table.rows;
  const isNamed =
    /^(source|from|node ?(1|a))$/i.test(first?.cells[0]) &&
    String(findEndColumns(first.cells)) === '0,2';
  const firstLine = (first?.line ?? 0) + Number(options.header ?? isNamed);

  function row(fields: Fields): void {
    const { line } = fields;
    const [source, relation, ...targets] = exactCells(fields).filter((cell) => cell !== '');
    if (line < firstLine || source === undefined) return;
    if (relation !== undefined && targets.length === 0)
      throw fields.unexpected('a node, a relation and one or more targets');
    if (
      relation === undefined &&
      hasTabs &&
      table.rows.every(({ cells }) => cells.length === 1) &&
      source.includes(' ')
    )
      throw new Problem(
        'the file has tabs, but its rows are separated by spaces; pass --delimiter space',
        line,
      );
    records.nodeFor(source, line);
    for (const target of targets) {
      records.nodeFor(target, line);
      records.edgeData.table.set(records.addEdge(source, target, line), 'interaction', relation);
    }
  }
  await table.scan({ row, comment() {} });
  return records.finish();
}

const NEO4J_COLUMNS = ['_id', '_start', '_end'];

export function isNeo4jExport({ rows }: Table): boolean {
  return NEO4J_COLUMNS.every((name) => rows[0]?.cells.some((cell) => cell.toLowerCase() === name));
}

export async function readNeo4jExport(
  table: Table,
  options: ReadGraphOptions,
): Promise<NamedGraph> {
  const [{ cells: names, line: headerLine }] = table.rows;
  const keys = NEO4J_COLUMNS.map((key) => names.findIndex((name) => name.toLowerCase() === key));
  const records = new GraphRecords(options);
  records.directed = true;

  function row(fields: Fields): void {
    const { line } = fields;
    const cells = exactCells(fields);
    if (line <= headerLine || cells.length === 0) return;
    if (cells.length > names.length) throw fields.unexpected(`${names.length} columns`);
    const [id, start, end] = keys.map((column) => cells[column] || undefined);
    const isEdge = (start ?? end) !== undefined;
    const index = isEdge ? records.addEdge(start, end, line) : records.addNode(id, line);
    const data = isEdge ? records.edgeData : records.nodeData;
    cells.forEach((cell, column) => {
      if (cell !== '' && !keys.includes(column)) data.setText(index, names[column], cell, line);
    });
  }
  await table.scan({ row, comment() {} });
  return records.finish();
}
