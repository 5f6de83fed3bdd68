import { graphFormats, readGraph, type GraphFile, type ReadGraphOptions } from '@isobit/graph';
import { Option, type Command } from 'commander';
import { note } from './terminal.ts';

export interface GraphFlags extends Omit<
  ReadGraphOptions,
  'name' | 'source' | 'target' | 'weight'
> {
  readonly source?: string;
  readonly target?: string;
  readonly weight?: string | false;
}

/** Adds the file argument, and the flags that settle what a file leaves open. */
export function addGraphInput(command: Command): Command {
  return command
    .argument('<file>', 'a graph file, gzipped or not, or - for standard input')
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
    .optionsGroup('Options:');
}

/** Reads the file, and says on stderr which columns were used and what was skipped. */
export async function readGraphInput(file: string, flags: GraphFlags): Promise<GraphFile> {
  const { format, source, target, weight, header, delimiter, decimal, comments } = flags;
  const graph = await readGraph(file, {
    format,
    source,
    target,
    weight,
    header,
    delimiter,
    decimal,
    comments,
  });
  for (const text of graph.notes) note(text);
  return graph;
}
