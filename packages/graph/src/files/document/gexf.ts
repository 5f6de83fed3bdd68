import { Problem, type Input } from '@isobit/tables';
import { wrongCount } from '../problem.ts';
import type { NamedGraph, ReadGraphOptions } from '../types.ts';
import { GraphRecords } from './graph-records.ts';
import { visitXml, type XmlElement } from './xml.ts';

export async function readGexf(input: Input, options: ReadGraphOptions): Promise<NamedGraph> {
  const records = new GraphRecords(options);
  const titles = new Map<string | undefined, string>();
  let graphs = 0;
  let edge = -1;
  let nestedNodes = false;

  function open({ name, attributes, line, parent }: XmlElement): void {
    if (name === 'graph' && ++graphs > 1) {
      throw new Problem('expected one graph, found a second', line);
    } else if (name === 'node') {
      records.addNode(attributes.id, line);
      nestedNodes ||= parent?.parent?.name === 'node';
    } else if (name === 'edge') {
      edge = records.addEdge(attributes.source, attributes.target, line);
      if (attributes.weight !== undefined)
        records.attributes.set(edge, 'weight', attributes.weight, line);
    } else if (name === 'attribute' && parent?.attributes.class === 'edge') {
      titles.set(attributes.id, attributes.title ?? attributes.id ?? '');
    } else if (name === 'attvalue' && parent?.parent?.name === 'edge') {
      const id = attributes.for ?? attributes.id;
      records.attributes.set(edge, titles.get(id) ?? id ?? '', attributes.value ?? '', line);
    }
  }

  function close({ name, attributes, line, parent, text }: XmlElement): void {
    if (name === 'default' && parent?.parent?.attributes.class === 'edge') {
      records.attributes.setDefault(titles.get(parent.attributes.id) ?? '', text, line);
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
