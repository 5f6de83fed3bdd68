import { Problem, type Input } from '@isobit/tables';
import { colourText, parseColour } from '../attributes/appearance.ts';
import type { AttributeTable } from '../attributes/attribute-table.ts';
import { wrongCount } from '../problem.ts';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { GraphRecords } from './graph-records.ts';
import { declaredType, visitXml, type XmlElement } from './xml.ts';

type Kind = 'node' | 'edge';

const TIMES = ['start', 'end', 'startopen', 'endopen', 'timestamp', 'timestamps', 'intervals'];

export async function readGexf(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const records = new GraphRecords(options);
  const { nodeData, edgeData, graphData } = records;
  const tables = { node: nodeData, edge: edgeData.table };
  const titles = { node: new Map<unknown, string>(), edge: new Map<unknown, string>() };
  /** The open nodes and edges, the innermost last. */
  const items: { kind: Kind; index: number; id?: string }[] = [];
  let graphs = 0;
  let nestedNodes = false;

  const kindOf = (list?: XmlElement): Kind => (list?.attributes.class === 'edge' ? 'edge' : 'node');

  function openItem(kind: Kind, { attributes, line }: XmlElement): void {
    const { id, label, source, target, type, weight, pid = items.at(-1)?.id } = attributes;
    const index =
      kind === 'node' ? records.addNode(id, line) : records.addEdge(source, target, line);
    const table = tables[kind];
    if (kind === 'node') {
      nestedNodes ||= items.length > 0;
      table.setText(index, 'pid', pid);
    } else {
      table.setBuiltIn(index, 'id', id);
      table.setText(index, 'kind', attributes.kind);
      edgeData.setText(index, 'weight', weight, line);
      if (type) edgeData.setDirected(index, type.toLowerCase() === 'directed');
    }
    table.setBuiltIn(index, 'label', label);
    for (const time of TIMES) table.setText(index, time, attributes[time]);
    items.push({ kind, index, id });
  }

  function openDetail({ name, attributes, line }: XmlElement): void {
    const { kind, index } = items.at(-1)!;
    const table = tables[kind];
    if (name === 'spell') table.append(index, 'spells', { ...attributes }, true);
    else if (name === 'parent') table.append(index, 'parents', attributes.for ?? '', true);
    else if (name === 'attvalue') {
      const { for: key = attributes.id, id: _, value = '', ...times } = attributes;
      const title = titles[kind].get(key) ?? key ?? '';
      if (TIMES.some((time) => time in times))
        table.append(index, title, { value, ...times }, true);
      else table.setText(index, title, value);
      if (kind === 'edge') edgeData.offerWeight(index, title, value, line);
    } else readLook(name.slice(name.indexOf(':') + 1), attributes, table, index);
  }

  function open(element: XmlElement): void {
    const { name, attributes, line, parent } = element;
    if (name === 'graph') {
      if (++graphs > 1) throw new Problem('expected one graph, found a second', line);
      records.directed = attributes.defaultedgetype?.toLowerCase() === 'directed';
      graphData.setText(0, 'name', attributes.name || undefined);
    } else if (name === 'node' || name === 'edge') openItem(name, element);
    else if (name === 'attribute') {
      const title = attributes.title ?? attributes.id ?? '';
      titles[kindOf(parent)].set(attributes.id, title);
      tables[kindOf(parent)].declare(title, declaredType(attributes.type));
    } else if (items.length > 0) openDetail(element);
  }

  function close({ name, attributes, line, parent, text }: XmlElement): void {
    if (name === 'node' || name === 'edge') items.pop();
    else if (parent?.name === 'meta') {
      if (name !== 'creator') graphData.set(0, name, text.trim() || undefined);
    } else if (name === 'default' && parent?.name === 'attribute') {
      const kind = kindOf(parent.parent);
      const title = titles[kind].get(parent.attributes.id) ?? '';
      (kind === 'edge' ? edgeData : nodeData).setDefault(title, text, line);
    } else if (attributes.count !== undefined && parent?.name === 'graph') {
      // Writers disagree on whether nested nodes count.
      if (name !== 'edges' && (name !== 'nodes' || nestedNodes)) return;
      const found = name === 'nodes' ? records.nodeCount : records.edgeCount;
      if (Number(attributes.count) !== found)
        throw wrongCount(name, Number(attributes.count), found, line);
    }
  }

  await visitXml(input, 'gexf', { open, close });
  if (graphs === 0) throw new Problem('expected a <graph> element');
  return records.finish();
}

/** An element of the `viz` module. */
function readLook(
  name: string,
  attributes: XmlElement['attributes'],
  table: AttributeTable,
  index: number,
): void {
  const { value, r, g, b, hex, a = attributes.alpha ?? 1 } = attributes;
  if (name === 'size' || name === 'thickness') table.setBuiltIn(index, name, Number(value));
  else if (name === 'shape') table.setBuiltIn(index, name, attributes.uri ?? value);
  else if (name === 'position') {
    for (const axis of 'xyz') table.setBuiltIn(index, axis, Number(attributes[axis]));
  } else if (name === 'color') {
    const channels = parseColour(hex)?.slice(0, 3) ?? [r, g, b];
    table.setBuiltIn(index, name, colourText(channels, Number(a)));
  }
}
