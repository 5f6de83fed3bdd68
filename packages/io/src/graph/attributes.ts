/** The nodes' attributes that the user asks for by name. */
import { labelsIn, type Attribute, type NamedGraph } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { quote, quoteAll } from '@isobit/tables';

/** `others` are the flag's further choices. */
export function nodeAttribute(
  { nodeAttributes }: NamedGraph,
  flag: string,
  name: string,
  others: readonly string[] = [],
): Attribute {
  const found =
    nodeAttributes.find((attribute) => attribute.name === name) ??
    nodeAttributes.find((attribute) => attribute.name.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const choices = [...others, ...nodeAttributes.map((attribute) => attribute.name)];
  throw new InputError(
    `${flag}: the nodes have no attribute ${quote(name)}; ` +
      (choices.length > 0 ? `choose from ${quoteAll(choices)}` : '--nodes joins a table of them'),
  );
}

export function namesOf(graph: NamedGraph, nameBy: string | undefined): Attribute | undefined {
  return nameBy === undefined
    ? labelsIn(graph.nodeAttributes)
    : nodeAttribute(graph, '--name-by', nameBy);
}
