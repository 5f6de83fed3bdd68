import { digest } from '@isobit/engine';
import {
  createLayout,
  DEFAULT_ITERATIONS,
  resumeLayout,
  weighsDistances,
  type Attribute,
  type LayoutOptions,
  type LayoutProgress,
} from '@isobit/graph';
import { byAmount, lookOf, USUAL_PICTURE_SIZE, type LookFlags } from '@isobit/io/graph/look';
import { InputError } from '@isobit/ir';
import { Option, type Command } from 'commander';
import { extname } from 'node:path';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { loadFont } from '../font-file.ts';
import { addGraphInput, readGraphInput, type GraphFlags } from '../graph-input.ts';
import { checkOutputs, documentFormatOf, saveGraph } from '../graph-output.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { writeOutput } from '../output-file.ts';
import { note, showProgress } from '../terminal.ts';

interface LayoutFlags extends JobFlags, GraphFlags, LookFlags {
  readonly dim: 2 | 3;
  readonly iterations?: number;
  readonly tolerance?: number;
  readonly seed?: number;
  readonly out?: string;
  readonly outEdges?: string;
  readonly png?: string;
  readonly svg?: string;
  readonly font?: string;
  readonly pngSize: number;
  readonly distances?: boolean;
  readonly scaling?: number;
  readonly gravity?: number;
  readonly strongGravity?: boolean;
  readonly weightInfluence?: number;
  readonly dissuadeHubs?: boolean;
  readonly linlog?: boolean;
  readonly nodeSize?: number;
  readonly theta?: number;
  readonly integrator?: 'adaptive' | 'kdk';
  readonly edgeFraction?: number;
  readonly multilevel: boolean;
}

const WORD = 0xffffffff;
/** The CPU is done with this many before a GPU has compiled its shaders. */
const SMALL_GRAPH_NODES = 20_000;

export default function layout(command: Command): void {
  command
    .description('lay out a graph with ForceAtlas2')
    .option('--dim <2|3>', 'the number of dimensions', wholeNumber(2, 3), 2)
    .option(
      '--iterations <count>',
      `take this many steps (default: ${DEFAULT_ITERATIONS}, or fewer on convergence)`,
      wholeNumber(0, WORD),
    )
    .option(
      '--tolerance <share>',
      "stop once the mean move is below this share of the layout's radius",
      finiteNumber,
    )
    .option('--seed <number>', 'picks the start (default: 1)', wholeNumber(0, WORD))
    .option(
      '--out <file>',
      'write the nodes as .csv, or the whole graph as .gexf, .graphml or .json',
    )
    .option('--out-edges <file.csv>', 'write the edges and their attributes')
    .optionsGroup('Pictures:')
    .option('--png <file>', 'draw the graph')
    .option('--svg <file>', 'draw the graph')
    .option(
      '--png-size <pixels>',
      "a picture's longer side",
      wholeNumber(64, 8192),
      USUAL_PICTURE_SIZE,
    )
    .option(
      '--colour <by>',
      "an attribute, cluster, degree, direction or shards (default: the file's colours, or cluster)",
    )
    .option(
      '--size-by <attribute>',
      "an attribute of numbers, or degree (default: the file's sizes, or degree)",
    )
    .option(
      '--max-names <count>',
      'name this many of the largest nodes (default: 80)',
      wholeNumber(0, 5000),
    )
    .option('--font <file>', "a .ttf, .otf or .woff font for the PNG's text")
    .optionsGroup('Forces:')
    .option('--scaling <ratio>', 'the strength of repulsion', finiteNumber)
    .option('--gravity <strength>', 'the pull towards the origin', finiteNumber)
    .option('--strong-gravity', 'gravity grows with distance (default, unless --gravity is given)')
    .option('--no-strong-gravity', 'gravity is the same at any distance')
    .option(
      '--weight-influence <power>',
      'edges pull with this power of their weight',
      finiteNumber,
    )
    .option(
      '--distances',
      'a larger weight makes a longer edge (default, if it is named a distance)',
    )
    .option('--no-distances', 'a larger weight pulls harder')
    .option('--dissuade-hubs', "divide an edge's pull by its source's mass")
    .option('--linlog', 'edges pull with the logarithm of their length')
    .option('--node-size <radius>', 'keep discs of this radius from overlapping', finiteNumber)
    .option('--theta <ratio>', 'the Barnes-Hut opening angle; 0 is exact', finiteNumber)
    .addOption(new Option('--integrator <name>', 'how nodes move').choices(['adaptive', 'kdk']))
    .option('--edge-fraction <share>', 'use a seeded share of the edges in each step', finiteNumber)
    .option('--no-multilevel', 'start at random, and not from a coarser graph')
    .optionsGroup('Options:');
  addGraphInput(addJobFlags(command)).action(run);
}

function optionsOf(flags: LayoutFlags): LayoutOptions {
  const { nodeSize } = flags;
  return {
    dimensions: flags.dim,
    seed: flags.seed,
    scalingRatio: flags.scaling,
    gravity: flags.gravity,
    strongGravityMode: flags.strongGravity,
    edgeWeightInfluence: flags.weightInfluence,
    outboundAttractionDistribution: flags.dissuadeHubs,
    linLogMode: flags.linlog,
    adjustSizes: nodeSize !== undefined,
    sizes: nodeSize,
    distances: flags.distances,
    barnesHutTheta: flags.theta,
    integrator: flags.integrator,
    edgeFraction: flags.edgeFraction,
    multilevel: flags.multilevel,
  };
}

function onProgress({ phase, done, total }: LayoutProgress): void {
  showProgress(phase === 'start' ? 'coarse levels' : 'steps', done, total);
}

async function run(file: string, flags: LayoutFlags): Promise<void> {
  const {
    out,
    outEdges,
    png,
    svg,
    iterations: steps,
    tolerance = steps === undefined ? undefined : 0,
  } = flags;
  await checkOutputs(
    { '--out': out, '--out-edges': outEdges, '--png': png, '--svg': svg },
    file,
    flags.nodes,
    flags.font,
  );
  const format = documentFormatOf(out ?? '') ?? 'nodes';
  // A name with no extension, such as a pipe's, gets CSV.
  if (out && format === 'nodes' && !/^(\.csv)?$/i.test(extname(out)))
    throw new InputError(
      `cannot write ${out}: --out takes a .csv, .gexf, .graphml or .json file, and --png or --svg a picture`,
    );
  const isDrawn = !!(png || svg);
  const isKept = isDrawn || !!(out || outEdges);
  const font = isDrawn ? await loadFont(flags.font) : undefined;
  const graph = await readGraphInput(file, flags, isKept);
  const look: ReturnType<typeof lookOf> =
    isDrawn || flags.colour !== undefined ? lookOf(graph, flags) : {};
  const clusters = flags.colour === 'cluster' ? look.clusters : undefined;
  const found: Attribute[] = clusters
    ? [{ name: 'cluster', type: 'integer', at: (node) => clusters[node] }]
    : [];
  if (flags.distances === undefined && weighsDistances(graph, optionsOf(flags)))
    note(
      'the weights are taken as distances, so a larger one makes a longer edge (--no-distances changes that)',
    );
  const [nodes, edges] = [graph.nodeCount, graph.sources.length];

  await runJob(flags, nodes <= SMALL_GRAPH_NODES, async (engine, { checkpoint, onCheckpoint }) => {
    const [{ positions, shards, iterations, converged }, computeMs] = await timed(async () => {
      const laid = await (checkpoint
        ? resumeLayout(engine, checkpoint)
        : createLayout(engine, graph, { ...optionsOf(flags), onProgress }));
      if (checkpoint) note(`resuming from step ${laid.iteration}`, 'isobit: ');
      const left = (steps ?? DEFAULT_ITERATIONS) - laid.iteration;
      const outcome = await laid.run({ iterations: left, tolerance, onProgress, onCheckpoint });
      const result = { positions: await laid.readPositions(), shards: laid.shardsPerNode() };
      laid.dispose();
      return { ...outcome, ...result, iterations: laid.iteration };
    }).finally(() => showProgress('', 0, 0));
    if (out)
      await saveGraph(
        out,
        { ...graph, nodeAttributes: [...graph.nodeAttributes, ...found] },
        { format, positions },
      );
    if (outEdges) await saveGraph(outEdges, graph, { format: 'edges' });
    const drawing = {
      ...look,
      ...(flags.colour === 'shards' && byAmount('shards', shards)),
      size: flags.pngSize,
      font,
      note,
    };
    for (const [format, path] of [
      ['png', png],
      ['svg', svg],
    ] as const) {
      if (!path) continue;
      const { drawLayout } = await import('@isobit/io/graph/draw');
      await writeOutput(path, drawLayout(graph, positions, { ...drawing, format }));
    }
    if (!isKept && !flags.json) console.error('Add --out, --png or --svg to keep the layout.');
    return {
      digest: await digest(positions),
      computeMs,
      keys: { nodes, edges, iterations, converged },
      summary: [
        ['nodes', nodes],
        ['edges', edges],
        ['iterations', `${iterations}${converged ? ' (converged)' : ''}`],
      ],
    };
  });
}
