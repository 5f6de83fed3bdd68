import { csvField } from '@isobit/tables';
import { valueText, type Attribute } from '../attributes/attribute.ts';
import { lines, withOwnNames, type Output } from './output.ts';

function* table(
  columns: readonly Attribute[],
  count: number,
  indexOf: (row: number) => number,
): Iterable<string> {
  const cell = ({ at }: Attribute, row: number): string => {
    const value = at(indexOf(row));
    return typeof value === 'number' ? String(value) : csvField(valueText(value));
  };
  yield `${columns.map(({ name }) => csvField(name)).join()}\n`;
  yield* lines(count, (row) => columns.map((column) => cell(column, row)).join());
}

export function nodeCsv({ graph, axes, nodeAttributes }: Output): Iterable<string> {
  const id: Attribute = { name: 'id', type: 'string', at: graph.nodeId };
  return table(withOwnNames([id, ...axes, ...nodeAttributes]), graph.nodeCount, (node) => node);
}

/** The direction, where the source states one, goes in a `Type` column as Gephi has it. */
export function edgeCsv({ graph, edges, weight, edgeAttributes }: Output): Iterable<string> {
  const { sources, targets, nodeId, directed } = graph;
  const own = edgeAttributes.find(({ name, builtIn }) => builtIn && name === 'directed');
  const type: Attribute = {
    name: 'Type',
    type: 'string',
    at: (edge) => ((own?.at(edge) ?? directed) ? 'Directed' : 'Undirected'),
  };
  const isTypeTaken = edgeAttributes.some(({ name }) => /^type$/i.test(name));
  const flag: Attribute = {
    name: 'directed',
    type: 'boolean',
    at: (edge) => own?.at(edge) ?? directed,
  };
  const columns = withOwnNames([
    { name: 'source', type: 'string', at: (edge) => nodeId(sources[edge]) },
    { name: 'target', type: 'string', at: (edge) => nodeId(targets[edge]) },
    weight,
    ...edgeAttributes.filter((attribute) => attribute !== own),
    directed === undefined ? undefined : isTypeTaken ? flag : type,
  ]);
  return table(columns, edges.length, (row) => edges[row]);
}
