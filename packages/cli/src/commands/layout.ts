import { digest } from '@isobit/engine';
import {
  createLayout,
  DEFAULT_ITERATIONS,
  degreesOf,
  resumeLayout,
  type LayoutOptions,
  type LayoutProgress,
} from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { Option, type Command } from 'commander';
import { resolve } from 'node:path';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { addGraphInput, readGraphInput, type GraphFlags } from '../graph-input.ts';
import { addJobFlags, runJob, timed, type JobFlags } from '../job.ts';
import { drawLayout } from '../layout/draw.ts';
import { writerFor } from '../layout/formats.ts';
import { checkOutput, writeOutput } from '../output-file.ts';
import { note, showProgress } from '../terminal.ts';

interface LayoutFlags extends JobFlags, GraphFlags {
  readonly dim: 2 | 3;
  readonly iterations?: number;
  readonly tolerance?: number;
  readonly seed?: number;
  readonly out?: string;
  readonly png?: string;
  readonly pngSize: number;
  readonly colour: 'direction' | 'degree' | 'shards';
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
    .option('--out <file>', 'write the positions as .csv, or the whole graph as .json or .gexf')
    .option('--png <file>', 'draw the graph')
    .option('--png-size <pixels>', "the picture's longer side", wholeNumber(64, 8192), 1600)
    .addOption(
      new Option('--colour <by>', "what the picture's colours show")
        .choices(['direction', 'degree', 'shards'])
        .default('direction'),
    )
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

function optionsOf(flags: LayoutFlags, nodeCount: number): LayoutOptions {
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
    sizes: nodeSize === undefined ? undefined : new Float64Array(nodeCount).fill(nodeSize),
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
  const { out, png, iterations: steps, tolerance = steps === undefined ? undefined : 0 } = flags;
  for (const path of [out, png]) await checkOutput(path, file);
  if (out && png && resolve(out) === resolve(png))
    throw new InputError('--out and --png name the same file');
  const write = out && writerFor(out);
  const graph = await readGraphInput(file, flags);
  const [nodes, edges] = [graph.nodeCount, graph.sources.length];

  await runJob(flags, nodes <= SMALL_GRAPH_NODES, async (engine, { checkpoint, onCheckpoint }) => {
    const [{ positions, shards, iterations, converged }, computeMs] = await timed(async () => {
      const laid = await (checkpoint
        ? resumeLayout(engine, checkpoint)
        : createLayout(engine, graph, { ...optionsOf(flags, nodes), onProgress }));
      if (checkpoint) note(`resuming from step ${laid.iteration}`, 'isobit: ');
      const left = (steps ?? DEFAULT_ITERATIONS) - laid.iteration;
      const outcome = await laid.run({ iterations: left, tolerance, onProgress, onCheckpoint });
      const result = { positions: await laid.readPositions(), shards: laid.shardsPerNode() };
      laid.dispose();
      return { ...outcome, ...result, iterations: laid.iteration };
    }).finally(() => showProgress('', 0, 0));
    if (write) await writeOutput(out, write({ graph, dimensions: flags.dim, positions }));
    if (png) {
      const heat = { direction: undefined, degree: degreesOf(graph), shards }[flags.colour];
      await writeOutput(png, drawLayout(graph, positions, { size: flags.pngSize, heat }).png());
    }
    if (!out && !png && !flags.json) console.error('Add --out or --png to keep the layout.');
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
