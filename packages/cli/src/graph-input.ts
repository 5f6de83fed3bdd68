import { graphFormats, readGraph, type GraphFile, type ReadGraphOptions } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { Option, type Command } from 'commander';
import { note } from './terminal.ts';

export interface GraphFlags extends Omit<
  ReadGraphOptions,
  'name' | 'source' | 'target' | 'weight' | 'nodes' | 'signal'
> {
  readonly nodes?: string;
  readonly nameBy?: string;
  readonly source?: string;
  readonly target?: string;
  readonly weight?: string | false;
}

const PASSED_ON = [
  'format',
  'source',
  'target',
  'weight',
  'header',
  'delimiter',
  'decimal',
  'comments',
  'rowNames',
  'twoMode',
  'directed',
  'skipMissing',
  'nodes',
  'nodeId',
] as const;

/** Adds the file argument, and the flags that decide what a file leaves open. */
export function addGraphInput(command: Command): Command {
  return command
    .argument('<file>', 'a graph file, gzipped or not, or - for standard input')
    .optionsGroup('Data:')
    .option('--nodes <file>', 'join a table with a row for each node')
    .option('--node-id <column>', "that table's column of ids")
    .option('--name-by <attribute>', 'what names the nodes (default: label, or name)')
    .option('--skip-missing', 'skip the edges whose weight is blank, NA or the like')
    .option('--no-attributes', 'leave the attributes out of the results')
    .optionsGroup('Reading the file (each is otherwise found from it):')
    .addOption(new Option('--format <name>', 'the file format').choices(graphFormats))
    .option('--source <column>', "the column of an edge's first node: a name, or a position from 1")
    .option('--target <column>', "the column of an edge's second node")
    .option('--weight <column>', 'the column or attribute that holds the weights')
    .option('--no-weight', 'give every edge the weight 1')
    .option('--header', 'the table starts with column names')
    .option('--no-header', 'the table starts with an edge')
    .option('--delimiter <character>', 'what separates columns: a character, tab or space')
    .addOption(
      new Option('--decimal <mark>', "the weights' decimal mark").choices(['point', 'comma']),
    )
    .option('--comments', 'lines that start with # or % are comments')
    .option('--no-comments', 'such lines are edges')
    .option('--row-names', 'each row starts with a name or number, as R writes')
    .option('--no-row-names', 'the rows have no names')
    .option('--two-mode', 'sources and targets, or rows and columns, are different kinds of node')
    .option('--no-two-mode', 'an id is the same node in either column')
    .option('--directed', 'edges run from source to target')
    .option('--no-directed', 'edges have no direction')
    .optionsGroup('Options:');
}

/** Reads the file, and says on stderr which columns were used and what was skipped. Attributes are kept if `isWritten`. */
export async function readGraphInput(
  file: string,
  flags: GraphFlags,
  isWritten: boolean,
): Promise<GraphFile> {
  if (file === '-' && flags.nodes === '-')
    throw new InputError('only one file can be standard input');
  const graph = await readGraph(file, {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, flags[name]])),
    attributes: flags.attributes && (isWritten || flags.nodes !== undefined),
  });
  for (const text of graph.notes) note(text);
  return graph;
}
