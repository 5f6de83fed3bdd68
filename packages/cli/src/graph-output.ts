import {
  isDirected,
  labelsIn,
  writeGraph,
  type Attribute,
  type NamedGraph,
  type WriteGraphOptions,
} from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { quote, quoteAll } from '@isobit/tables';
import { extname, resolve } from 'node:path';
import { checkOutput, writeOutput } from './output-file.ts';
import { note } from './terminal.ts';

type Format = WriteGraphOptions['format'];

/** The format that holds a whole graph, if the file's extension names one. */
export function documentFormatOf(path: string): Format | undefined {
  return (['gexf', 'graphml', 'json'] as const).find(
    (format) => extname(path).toLowerCase() === `.${format}`,
  );
}

/** `outputs` are by flag. */
export async function checkOutputs(
  outputs: Record<string, string | undefined>,
  ...inputs: (string | undefined)[]
): Promise<void> {
  const flags = new Map<string, string>();
  for (const [flag, path] of Object.entries(outputs)) {
    if (path === undefined) continue;
    await checkOutput(path, ...inputs.filter((input) => input !== undefined));
    const earlier = flags.get(resolve(path));
    if (earlier) throw new InputError(`${earlier} and ${flag} name the same file`);
    flags.set(resolve(path), flag);
  }
}

export async function saveGraph(
  path: string,
  graph: NamedGraph,
  options: WriteGraphOptions,
): Promise<void> {
  const isDocument = options.format !== 'nodes' && options.format !== 'edges';
  await writeOutput(path, writeGraph(isDocument ? withDirection(graph) : graph, options));
}

/** Decides the direction where the file left it open, and says so. */
export function withDirection(graph: NamedGraph): NamedGraph {
  if (graph.directed !== undefined) return graph;
  const directed = isDirected(graph);
  note(
    directed
      ? 'written as directed, since some edges go both ways (--no-directed changes that)'
      : 'written as undirected, since the file does not say (--directed changes that)',
  );
  return { ...graph, directed };
}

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
