import { Problem, type Input } from '@isobit/tables';
import type { AttributeTable } from '../attributes/attribute-table.ts';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { GraphRecords } from './graph-records.ts';
import { declaredType, visitXml, type XmlElement } from './xml.ts';

/** The nodes and edges of nested graphs join the outer graph. */
export async function readGraphml(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const records = new GraphRecords(options);
  const { nodeData, edgeData, graphData } = records;
  const tables = { node: nodeData, edge: edgeData.table, graph: graphData };
  const keyNames = new Map<string | undefined, string>();
  /** yEd's keys, which hold drawings and no values. */
  const drawingKeys = new Set<string | undefined>();
  /** The open nodes and edges, the innermost last. */
  const items: { kind: 'node' | 'edge'; index: number; id?: string }[] = [];
  let graphs = 0;

  const kindsOf = ({ attributes }: XmlElement): (keyof typeof tables)[] =>
    (['node', 'edge', 'graph'] as const).filter((kind) =>
      [kind, 'all'].includes(attributes.for ?? 'all'),
    );

  function open(element: XmlElement): void {
    const { name, attributes, line, parent } = element;
    const { id } = attributes;
    if (parent?.name === 'graphml' && name === 'key') {
      keyNames.set(id, attributes['attr.name'] ?? id ?? '');
      if ('yfiles.type' in attributes) drawingKeys.add(id);
      for (const kind of kindsOf(element))
        tables[kind].declare(keyNames.get(id)!, declaredType(attributes['attr.type']));
    } else if (parent?.name === 'graphml' && name === 'graph') {
      if (++graphs > 1) throw new Problem('expected one graph, found a second', line);
      if (attributes.edgedefault) records.directed = /^directed$/i.test(attributes.edgedefault);
    } else if (parent?.name === 'graph' && name === 'node') {
      const index = records.addNode(id, line);
      nodeData.set(index, 'parent', items.at(-1)?.id);
      items.push({ kind: name, index, id });
    } else if (parent?.name === 'graph' && name === 'edge') {
      const index = records.addEdge(attributes.source, attributes.target, line);
      edgeData.table.setBuiltIn(index, 'id', id);
      edgeData.table.setBuiltIn(index, 'label', attributes.label);
      edgeData.setText(index, 'weight', attributes.weight, line);
      if (attributes.directed) edgeData.setDirected(index, /^(true|1)$/i.test(attributes.directed));
      items.push({ kind: name, index });
    } else if (parent?.name === 'graph' && name === 'hyperedge') {
      throw new Problem('expected edges with two ends, found a hyperedge', line);
    }
  }

  function close(element: XmlElement): void {
    const { name, attributes, line, parent, text } = element;
    const item = items.at(-1);
    if (parent?.name === 'graph' && (name === 'node' || name === 'edge')) items.pop();
    else if (name === 'default' && parent?.name === 'key' && parent.parent?.name === 'graphml') {
      for (const kind of kindsOf(parent)) {
        const data = kind === 'edge' ? edgeData : tables[kind];
        data.setDefault(keyNames.get(parent.attributes.id)!, text, line);
      }
    } else if ((name === 'data' && !drawingKeys.has(attributes.key)) || name === 'desc') {
      const key =
        name === 'desc' ? 'description' : (keyNames.get(attributes.key) ?? attributes.key ?? '');
      if (!item) graphData.setText(0, key, text);
      else if (parent?.name === item.kind)
        (item.kind === 'edge' ? edgeData : nodeData).setText(item.index, key, text, line);
    } else if (item) readDrawing(element, tables[item.kind], item.index);
  }

  await visitXml(input, 'graphml', { open, close });
  if (graphs === 0) throw new Problem('expected a <graph> element');
  return records.finish();
}

/** The label, colour and size in yEd's description of a shape or a line. */
function readDrawing(
  { name, attributes, text }: XmlElement,
  table: AttributeTable,
  index: number,
): void {
  if (/:(NodeLabel|EdgeLabel|Label\.Text)$/.test(name))
    table.setBuiltIn(index, 'label', text.trim() || undefined);
  else if (/:(Fill|LineStyle)$/.test(name)) table.setBuiltIn(index, 'color', attributes.color);
  else if (name.endsWith(':Geometry')) table.setBuiltIn(index, 'size', Number(attributes.width));
}
