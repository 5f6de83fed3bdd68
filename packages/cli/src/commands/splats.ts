import type { Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import {
  buildGrid,
  MOST_LODS,
  openScene,
  writePly,
  writeTiles,
  type SplatFile,
  type SplatGrid,
  type SplatRanges,
  type SplatScene,
  type WriteOptions,
} from '@isobit/splats';
import { LCC_NOTICE, openLcc, writeLcc } from '@isobit/splats/lcc';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { mkdir } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { wholeNumber } from '../flags.ts';
import { addJobFlags, runJob, timed, type JobFlags, type JobResult } from '../job.ts';
import { checkOutput, writeOutput } from '../output-file.ts';
import { formatBytes, note, showProgress } from '../terminal.ts';

interface SplatsFlags extends JobFlags {
  readonly out: string;
  readonly outFormat?: 'lcc' | 'ply';
  readonly cell?: [number, number];
  readonly lod?: string[];
  readonly findLods: boolean;
  readonly lods?: number;
  readonly seed?: number;
  readonly environment?: string;
  readonly sh: boolean;
  readonly keepAxes?: boolean;
  readonly name?: string;
  readonly level?: number;
  readonly chunk?: number;
  readonly png?: string;
}

/** The grid is on the host, so an attempt after a fault starts from it. */
interface Kept {
  grid?: SplatGrid;
}

/** Reading and writing take most of the time, so a GPU repays its start only on the largest scenes. */
const SMALL_SCENE_SPLATS = 16_000_000;
const PHASES = { survey: 'finding ranges', count: 'counting cells', write: 'writing' };
const NOTICE = `${LCC_NOTICE.attribution}: ${LCC_NOTICE.link}`;

function cellSize(text: string): [number, number] {
  const sides = text
    .trim()
    .split(/\s*[,x×]\s*|\s+/i)
    .map(Number);
  if (sides.length <= 2 && sides.every((side) => side > 0 && side < Infinity))
    return [sides[0], sides.at(-1)!];
  throw new InvalidArgumentError('Expected one or two positive numbers, such as 30 or 30,20.');
}

export default function splats(command: Command): void {
  command
    .description('cut Gaussian splats into a grid of cells, as an LCC scene or PLY tiles')
    .argument('<file>', 'a .ply, .compressed.ply, .splat, .spz or .lcc file')
    .requiredOption(
      '--out <folder>',
      'where the scene goes; a name ending in .ply gets one PLY file',
    )
    .addOption(
      new Option('--out-format <name>', 'LCC (the default) or PLY tiles').choices(['lcc', 'ply']),
    )
    .option('--cell <x,y>', 'the size of a cell (default: 30,30)', cellSize)
    .option(
      '--lod <file>',
      'a coarser level of detail; repeat it for each, finest first',
      (file, earlier: string[] = []) => [...earlier, file],
    )
    .option('--no-find-lods', 'do not look for NAME_1.ply, NAME_2.ply and so on')
    .option(
      '--lods <count>',
      'generate levels, to have this many in all',
      wholeNumber(1, MOST_LODS),
    )
    .option('--seed <number>', 'picks the splats of generated levels', wholeNumber(0, 0xffffffff))
    .option('--environment <file>', 'a background that belongs to no cell')
    .option('--no-sh', 'leave out the spherical harmonics')
    .option('--keep-axes', 'leave SPZ in its own axes, where y and z are otherwise negated')
    .option('--name <text>', 'what LCC viewers call the scene')
    .option(
      '--level <number>',
      'the level that goes into one PLY file (default: 0)',
      wholeNumber(0),
    )
    .option('--chunk <splats>', 'how many are on the device at a time', wholeNumber(1, 1 << 20))
    .option('--png <file>', 'draw a map of the cells from above')
    .addHelpText('after', `\nLCC: ${NOTICE}\n${LCC_NOTICE.terms}`);
  addJobFlags(command).action(run);
}

async function run(file: string, flags: SplatsFlags): Promise<void> {
  const isLccInput = /\.lcc$/i.test(file);
  const isOneFile = /\.ply$/i.test(flags.out);
  checkFlags(flags, isLccInput, isOneFile);
  const scene = isLccInput
    ? await openLcc(file)
    : await openScene(file, {
        lods: flags.lod ?? (flags.findLods && (!isOneFile || flags.level) ? undefined : []),
        environment: flags.environment,
        keepAxes: flags.keepAxes,
      });
  const inputs = [...scene.lods, scene.environment ?? []].flat();
  // A picture may go into the scene's folder before that is there.
  if (flags.png && resolve(dirname(flags.png)) === resolve(flags.out))
    await mkdir(flags.out, { recursive: true }).catch(() => {});
  await checkOutput(flags.png, file, ...inputs.map(({ name }) => name));

  const total = inputs.reduce((sum, { count }) => sum + count, 0);
  const usesLcc = isLccInput || (!isOneFile && flags.outFormat !== 'ply');
  const kept: Kept = {};
  await runJob(flags, total <= SMALL_SCENE_SPLATS, async (engine) => {
    const result = await interruptible((signal) =>
      (isOneFile ? toOneFile : toCells)(
        engine,
        scene,
        flags,
        {
          signal,
          sh: flags.sh,
          chunkSize: flags.chunk,
          onProgress: ({ phase, done, total }) => showProgress(PHASES[phase], done, total),
        },
        kept,
      ),
    ).finally(() => showProgress('', 0, 0));
    if (!usesLcc) return result;
    if (flags.json) console.error(NOTICE);
    const keys = { ...result.keys, notice: NOTICE };
    return { ...result, keys, summary: [...result.summary, ['LCC', NOTICE]] };
  });
}

function checkFlags(flags: SplatsFlags, isLccInput: boolean, isOneFile: boolean): void {
  const refuse = (names: readonly (keyof SplatsFlags)[], why: string): void => {
    const given = names.find((name) => flags[name] !== undefined);
    if (given) throw new InputError(`--${given} ${why}`);
  };
  if (isLccInput) refuse(['lod', 'environment'], 'cannot be added to an LCC scene');
  if (!isOneFile) return refuse(['level'], 'needs an --out that ends in .ply');
  const why = `needs --out to be a folder, and ${flags.out} names one PLY file`;
  refuse(['cell', 'lods', 'environment', 'png'], why);
  if (flags.outFormat === 'lcc') throw new InputError(`--out-format lcc ${why}`);
}

/** Lets `work` clear up after an interrupt, and then dies of it. */
async function interruptible<R>(work: (signal: AbortSignal) => Promise<R>): Promise<R> {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  const controller = new AbortController();
  const interrupt = (name: NodeJS.Signals): void => controller.abort(name);
  for (const name of signals) process.once(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of signals) process.off(name, interrupt);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}

function warn(warnings: readonly string[] = []): void {
  showProgress('', 0, 0);
  for (const warning of warnings) note(warning, 'isobit: warning: ');
}

/** In the input's own axes. */
function boundsOf(
  { turned }: SplatFile,
  { position: { min, max } }: SplatRanges,
): Record<'boundsMin' | 'boundsMax', readonly number[]> {
  if (!turned) return { boundsMin: min, boundsMax: max };
  return { boundsMin: [min[0], -max[1], -max[2]], boundsMax: [max[0], -min[1], -min[2]] };
}

const showBounds = ({ boundsMin, boundsMax }: ReturnType<typeof boundsOf>): string =>
  [boundsMin, boundsMax]
    .map((corner) => corner.map((value) => Number(value.toPrecision(6))).join(', '))
    .join(' to ');

async function toCells(
  engine: Engine,
  scene: SplatScene,
  flags: SplatsFlags,
  options: WriteOptions,
  kept: Kept,
): Promise<JobResult> {
  const { out, cell: cellSize, lods: lodCount, seed, name, outFormat: format = 'lcc' } = flags;
  const [[grid, { digest, files }], computeMs] = await timed(async () => {
    const built =
      kept.grid ?? (await buildGrid(engine, scene, { ...options, cellSize, lodCount, seed }));
    if (!kept.grid) warn(built.warnings);
    kept.grid = built;
    const write = format === 'lcc' ? writeLcc : writeTiles;
    return [built, await write(engine, built, out, { ...options, name })] as const;
  });
  if (flags.png)
    await writeOutput(flags.png, (await import('../splats/cell-map.ts')).cellMap(grid));

  const bounds = boundsOf(scene.lods[0], grid.ranges);
  const bytes = files.reduce((total, { size }) => total + size, 0);
  const keys = {
    splats: scene.lods[0].count,
    dropped: [...grid.lods, grid.environment].reduce((all, each) => all + (each?.dropped ?? 0), 0),
    shDegree: grid.shDegree,
    cells: grid.cells.length,
    lods: grid.lods.length,
    ...bounds,
    lodSplats: grid.lods.map(({ count }) => count),
    environmentSplats: grid.environment?.count,
    cellSize: grid.cellSize,
    format,
    bytes,
  };
  const summary = [
    ...levelRows(grid),
    ['dropped', keys.dropped],
    ['SH degree', `${grid.shDegree}${flags.sh ? '' : ', not written'}`],
    ['bounds', showBounds(bounds)],
    ['cells', `${keys.cells}, each ${grid.cellSize.join(' by ')}`],
    ['written', `${files.length} files, ${formatBytes(bytes)}, in ${out}`],
  ];
  return { digest, computeMs, keys, summary };
}

function levelRows({ scene, lods, environment }: SplatGrid): string[][] {
  const origin = (file?: SplatFile): string =>
    file ? `from ${file.name}${file.turned ? ', with y and z negated' : ''}` : 'sampled';
  const rows = lods.map(({ count }, lod) => [
    `LOD ${lod}`,
    `${count} splats ${origin(scene.lods[lod])}`,
  ]);
  if (environment)
    rows.push(['environment', `${environment.count} splats ${origin(scene.environment)}`]);
  return rows;
}

async function toOneFile(
  engine: Engine,
  scene: SplatScene,
  { out, level = 0 }: SplatsFlags,
  options: WriteOptions,
): Promise<JobResult> {
  const file = scene.lods[level];
  if (!file) throw new InputError(`--level ${level}: the last level is ${scene.lods.length - 1}`);
  warn([...(scene.warnings ?? []), ...(file.warnings ?? [])]);
  const [{ digest, count, dropped, ranges }, computeMs] = await timed(() =>
    writePly(engine, file, dirname(out), basename(out), options),
  );
  const bounds = boundsOf(file, ranges);
  const { shDegree } = file;
  return {
    digest,
    computeMs,
    keys: { splats: file.count, dropped, shDegree, cells: 1, lods: 1, ...bounds, format: 'ply' },
    summary: [
      [`LOD ${level}`, `${count} splats, in ${out}`],
      ['dropped', dropped],
      ['SH degree', shDegree],
      ['bounds', showBounds(bounds)],
    ],
  };
}
