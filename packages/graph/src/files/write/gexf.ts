import { coloursIn, labelsIn, parseColour, sizesIn } from '../attributes/appearance.ts';
import { findAttribute, type Attribute } from '../attributes/attribute.ts';
import { lines, withOwnNames, type Output } from './output.ts';
import { builtInOf, XML_DECLARATION, XML_TYPES, xmlPairs, xmlText } from './xml.ts';

const SHAPE = /^(disc|square|triangle|diamond|solid|dotted|dashed|double)$/;

/** What GEXF has a place of its own for, and the other attributes. */
class Items {
  readonly labels: Attribute | undefined;
  private readonly values: readonly Attribute[];
  private readonly looks: readonly (readonly [element: string, attribute: Attribute])[];
  private readonly colourAt: ReturnType<typeof coloursIn>;
  private readonly kind: 'node' | 'edge';

  constructor(kind: 'node' | 'edge', attributes: readonly Attribute[], count: number) {
    const holdsOnly = (name: string, test: (value: unknown) => unknown): Attribute | undefined => {
      const attribute = builtInOf(attributes, name);
      for (let index = 0; attribute && index < count; index++)
        if (attribute.at(index) !== undefined && !test(attribute.at(index))) return undefined;
      return attribute;
    };
    const shape = holdsOnly('shape', (value) => SHAPE.test(String(value)));
    const looks =
      kind === 'node'
        ? { size: sizesIn(attributes), shape }
        : { thickness: builtInOf(attributes, 'thickness'), shape };
    this.kind = kind;
    this.labels = kind === 'node' ? labelsIn(attributes) : findAttribute(attributes, 'label');
    this.looks = Object.entries(looks).filter((look): look is [string, Attribute] => !!look[1]);
    this.colourAt = coloursIn(attributes);
    const placed = [
      ...this.looks.map(([, attribute]) => attribute).filter(({ builtIn }) => builtIn),
      ...['id', 'directed'].map((name) => builtInOf(attributes, name)),
      holdsOnly('color', parseColour),
      /^label$/i.test(this.labels?.name ?? '') ? this.labels : undefined,
    ];
    // Gephi and networkx have columns of their own by these names.
    const reserved = kind === 'node' ? ['id', 'label'] : ['id', 'label', 'weight'];
    this.values = withOwnNames(
      attributes.filter((attribute) => !placed.includes(attribute)),
      ...reserved,
    );
  }

  declarations(): string {
    const list = this.values.map(
      ({ name, type }, id) =>
        `      <attribute${xmlPairs({ id, title: name, type: XML_TYPES[type] })}/>\n`,
    );
    return list.length > 0
      ? `    <attributes class="${this.kind}">\n${list.join('')}    </attributes>\n`
      : '';
  }

  content(index: number): string {
    let text = '';
    this.values.forEach(({ at }, id) => {
      const value = at(index);
      if (value !== undefined) text += `<attvalue${xmlPairs({ for: id, value })}/>`;
    });
    text &&= `<attvalues>${text}</attvalues>`;
    const [r, g, b, a] = this.colourAt(index) ?? [];
    if (a !== undefined) text += `<viz:color${xmlPairs({ r, g, b, a: a < 1 ? a : undefined })}/>`;
    for (const [element, { at }] of this.looks) {
      const value = at(index);
      if (value !== undefined) text += `<viz:${element}${xmlPairs({ value })}/>`;
    }
    return text;
  }
}

export function* gexf(output: Output): Iterable<string> {
  const { graph, edges, axes, weight, edgeAttributes } = output;
  const { nodeCount, nodeId, sources, targets, graphAttributes } = graph;
  const ofNodes = new Items('node', output.nodeAttributes, nodeCount);
  const ofEdges = new Items('edge', edgeAttributes, sources.length);
  const [ids, directed] = ['id', 'directed'].map((name) => builtInOf(edgeAttributes, name));
  const typeOf = (isDirected: unknown): string => (isDirected ? 'directed' : 'undirected');
  const about = (name: string): unknown => findAttribute(graphAttributes, name)?.at(0);
  const meta = ['description', 'keywords']
    .filter(about)
    .map((name) => `<${name}>${xmlText(about(name)!)}</${name}>`);

  yield `${XML_DECLARATION}<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">\n`;
  if (meta.length > 0) yield `  <meta>${meta.join('')}</meta>\n`;
  yield `  <graph${xmlPairs({ defaultedgetype: typeOf(output.directed), name: about('name') as string })}>\n`;
  yield `${ofNodes.declarations()}${ofEdges.declarations()}    <nodes>\n`;
  yield* lines(nodeCount, (node) => {
    const [x, y, z = 0] = axes.map(({ at }) => at(node));
    const position =
      x === undefined || y === undefined ? '' : `<viz:position${xmlPairs({ x, y, z })}/>`;
    const id = nodeId(node);
    return `      <node${xmlPairs({ id, label: ofNodes.labels?.at(node) ?? id })}>${ofNodes.content(node)}${position}</node>`;
  });
  yield '    </nodes>\n    <edges>\n';
  yield* lines(edges.length, (k) => {
    const edge = edges[k];
    const pairs = xmlPairs({
      id: ids?.at(edge) ?? (ids ? `edge ${k}` : k),
      source: nodeId(sources[edge]),
      target: nodeId(targets[edge]),
      type: directed?.at(edge) === undefined ? undefined : typeOf(directed.at(edge)),
      label: ofEdges.labels?.at(edge),
      weight: weight?.at(edge),
    });
    const content = ofEdges.content(edge);
    return `      <edge${pairs}${content ? `>${content}</edge>` : '/>'}`;
  });
  yield '    </edges>\n  </graph>\n</gexf>\n';
}
