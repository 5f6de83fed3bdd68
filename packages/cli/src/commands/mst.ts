import { digest } from '@isobit/engine';
import { singleLinkage, spanningForest, type GraphFile, type SpanningForest } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { csvField } from '@isobit/tables';
import { Option, type Command } from 'commander';
import { resolve } from 'node:path';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { addGraphInput, readGraphInput, type GraphFlags } from '../graph-input.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { checkOutput, textLines, writeOutput } from '../output-file.ts';

interface MstFlags extends JobFlags, GraphFlags {
  readonly max?: boolean;
  readonly out?: string;
  readonly labels?: string;
  readonly clusters?: number;
  readonly threshold?: number;
}

/** The CPU is done with this many before a GPU has compiled its shaders. */
const SMALL_GRAPH_EDGES = 8_000_000;

export default function mst(command: Command): void {
  command
    .description('find the minimum or maximum spanning forest of a graph')
    .option('--max', 'the maximum forest')
    .option('--out <file.csv>', "write the forest's edges: source,target,weight,edge")
    .option('--labels <file.csv>', "write each node's component, or its cluster")
    .option(
      '--clusters <count>',
      'cut the forest into this many single-linkage clusters',
      wholeNumber(1),
    )
    .addOption(
      new Option('--threshold <weight>', 'cut the edges above this weight (below it, with --max)')
        .argParser(finiteNumber)
        .conflicts('clusters'),
    );
  addGraphInput(addJobFlags(command)).action(run);
}

async function run(file: string, flags: MstFlags): Promise<void> {
  for (const path of [flags.out, flags.labels]) await checkOutput(path, file);
  if (flags.out && flags.labels && resolve(flags.out) === resolve(flags.labels)) {
    throw new InputError('--out and --labels name the same file');
  }
  const graph = await readGraphInput(file, flags);
  const [nodes, edges] = [graph.nodeCount, graph.sources.length];

  await runJob(flags, edges <= SMALL_GRAPH_EDGES, async (engine) => {
    const [forest, computeMs] = await timed(() =>
      spanningForest(engine, graph, { maximum: flags.max }),
    );
    const { components, totalWeight } = forest;
    const { clusters: count, threshold } = flags;
    const cut =
      (count ?? threshold) === undefined
        ? undefined
        : await singleLinkage(engine, graph, forest, { count, threshold });
    if (flags.out) await writeOutput(flags.out, edgeLines(graph, forest));
    if (flags.labels)
      await writeOutput(
        flags.labels,
        labelLines(graph, cut ? 'cluster' : 'component', (cut ?? forest).labels),
      );
    return {
      digest: await digest(forest.edges, forest.labels),
      computeMs,
      keys: {
        nodes,
        edges,
        components,
        treeEdges: forest.edges.length,
        totalWeight,
        clusters: cut?.count,
      },
      summary: [
        ['nodes', nodes],
        ['edges', edges],
        ['components', components],
        ...(cut ? [['clusters', cut.count]] : []),
        ['tree edges', forest.edges.length],
        [`total weight (${flags.max ? 'maximum' : 'minimum'})`, totalWeight],
      ],
    };
  });
}

function edgeLines(
  { sources, targets, weights, nodeId }: GraphFile,
  { edges }: SpanningForest,
): Iterable<string> {
  return textLines('source,target,weight,edge', edges.length, (row) => {
    const edge = edges[row];
    return `${csvField(nodeId(sources[edge]))},${csvField(nodeId(targets[edge]))},${weights?.[edge] ?? 1},${edge}`;
  });
}

function labelLines({ nodeId }: GraphFile, column: string, labels: Uint32Array): Iterable<string> {
  return textLines(
    `id,${column}`,
    labels.length,
    (node) => `${csvField(nodeId(node))},${csvField(nodeId(labels[node]))}`,
  );
}
