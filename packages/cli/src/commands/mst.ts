import { digest } from '@isobit/engine';
import { labelAt, singleLinkage, spanningForest } from '@isobit/graph';
import { namesOf } from '@isobit/io/graph/attributes';
import { edgeTable, forestOf, nodeTable, withParts } from '@isobit/io/graph/forest';
import { withDirection } from '@isobit/io/graph/write';
import { InputError } from '@isobit/ir';
import { Option, type Command } from 'commander';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { addGraphInput, readGraphInput, type GraphFlags } from '../graph-input.ts';
import { checkOutputs, documentFormatOf, saveGraph } from '../graph-output.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { note } from '../terminal.ts';

interface MstFlags extends JobFlags, GraphFlags {
  readonly max?: boolean;
  readonly out?: string;
  readonly labels?: string;
  readonly names?: boolean;
  readonly clusters?: number;
  readonly threshold?: number;
}

/** The CPU is done with this many before a GPU has compiled its shaders. */
const SMALL_GRAPH_EDGES = 8_000_000;

export default function mst(command: Command): void {
  command
    .description('find the minimum or maximum spanning forest of a graph')
    .option('--max', 'the maximum forest')
    .option(
      '--out <file>',
      "write the forest's edges as .csv, or the forest as .gexf, .graphml or .json",
    )
    .option('--labels <file.csv>', "write each node's component, or its cluster")
    .option('--names', "write the nodes' names in CSV files, in place of their ids")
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
  const { out, labels } = flags;
  await checkOutputs({ '--out': out, '--labels': labels }, file, flags.nodes);
  const graph = await readGraphInput(file, flags, !!(out || labels));
  const names = out || labels ? namesOf(graph, flags.nameBy) : undefined;
  if (flags.names && (out || labels) && !names)
    throw new InputError(
      '--names: the nodes have no label or name; choose an attribute with --name-by, or join a table with --nodes',
    );
  const nameOf = (node: number): string => labelAt(names, node) ?? graph.nodeId(node);
  const inTables = flags.names ? { ...graph, nodeId: nameOf } : graph;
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
    const parts = (cut ?? forest).labels;
    const partName = cut ? 'cluster' : 'component';
    const format = documentFormatOf(out ?? '');
    if (out && format)
      await saveGraph(
        out,
        forestOf(withParts(withDirection(graph, note), partName, parts), forest.edges),
        { format },
      );
    else if (out)
      await saveGraph(out, edgeTable(inTables, forest.edges, flags.names ? undefined : names), {
        format: 'edges',
      });
    if (labels)
      await saveGraph(labels, nodeTable(withParts(inTables, partName, parts)), { format: 'nodes' });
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
