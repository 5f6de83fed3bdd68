import type { Attribute } from '../attributes/attribute.ts';
import { lines, withOwnNames, type Output } from './output.ts';
import { builtInOf, XML_DECLARATION, XML_TYPES, xmlPairs, xmlText } from './xml.ts';

export function* graphml(output: Output): Iterable<string> {
  const { graph, edges, edgeAttributes } = output;
  const { nodeCount, nodeId, sources, targets } = graph;
  const [id, directed] = ['id', 'directed'].map((name) => builtInOf(edgeAttributes, name));
  const keys = {
    graph: withOwnNames(graph.graphAttributes),
    node: withOwnNames([...output.axes, ...output.nodeAttributes]),
    edge: withOwnNames([
      output.weight,
      ...edgeAttributes.filter((each) => each !== id && each !== directed),
    ]),
  };
  const data = (kind: keyof typeof keys, index: number): string =>
    keys[kind]
      .map(({ at }: Attribute, key) => {
        const value = at(index);
        return value === undefined ? '' : `<data key="${kind[0]}${key}">${xmlText(value)}</data>`;
      })
      .join('');

  yield `${XML_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n`;
  for (const [kind, attributes] of Object.entries(keys)) {
    yield* lines(attributes.length, (key) => {
      const { name, type } = attributes[key];
      return `  <key${xmlPairs({ id: kind[0] + key, for: kind, 'attr.name': name, 'attr.type': XML_TYPES[type] })}/>`;
    });
  }
  yield `  <graph edgedefault="${output.directed ? '' : 'un'}directed">${data('graph', 0)}\n`;
  yield* lines(
    nodeCount,
    (node) => `    <node${xmlPairs({ id: nodeId(node) })}>${data('node', node)}</node>`,
  );
  yield* lines(edges.length, (k) => {
    const edge = edges[k];
    const [source, target] = [nodeId(sources[edge]), nodeId(targets[edge])];
    return `    <edge${xmlPairs({ id: id?.at(edge), source, target, directed: directed?.at(edge) })}>${data('edge', edge)}</edge>`;
  });
  yield '  </graph>\n</graphml>\n';
}
