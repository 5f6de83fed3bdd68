import { Problem, type Input } from '@isobit/tables';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { GraphRecords } from './graph-records.ts';
import { visitXml, type XmlElement } from './xml.ts';

/** The nodes and edges of nested graphs join the outer graph. */
export async function readGraphml(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const records = new GraphRecords(options);
  const keyNames = new Map<string | undefined, string>();
  const openEdges: number[] = [];
  let graphs = 0;

  function open({ name, attributes, line, parent }: XmlElement): void {
    if (parent?.name === 'graphml') {
      if (name === 'key')
        keyNames.set(attributes.id, attributes['attr.name'] ?? attributes.id ?? '');
      if (name === 'graph' && ++graphs > 1)
        throw new Problem('expected one graph, found a second', line);
    } else if (parent?.name === 'graph') {
      if (name === 'node') records.addNode(attributes.id, line);
      if (name === 'hyperedge')
        throw new Problem('expected edges with two ends, found a hyperedge', line);
      if (name !== 'edge') return;
      const edge = records.addEdge(attributes.source, attributes.target, line);
      openEdges.push(edge);
      if (attributes.weight !== undefined)
        records.attributes.set(edge, 'weight', attributes.weight, line);
    }
  }

  function close({ name, attributes, line, parent, text }: XmlElement): void {
    if (name === 'edge' && parent?.name === 'graph') {
      openEdges.pop();
    } else if (name === 'data' && parent?.name === 'edge' && openEdges.length > 0) {
      const attribute = keyNames.get(attributes.key) ?? attributes.key ?? '';
      records.attributes.set(openEdges.at(-1)!, attribute, text, line);
    } else if (name === 'default' && parent?.name === 'key') {
      const { id, for: domain = 'all' } = parent.attributes;
      if (domain === 'edge' || domain === 'all')
        records.attributes.setDefault(keyNames.get(id) ?? '', text, line);
    }
  }

  await visitXml(input, 'graphml', { open, close });
  if (graphs === 0) throw new Problem('expected a <graph> element');
  return records.finish();
}
