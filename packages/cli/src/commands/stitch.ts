import { digest, type Engine } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import {
  positionFormats,
  startCorners,
  stitchImages,
  stitchShifts,
  tileNames,
  tileOrders,
  type ReadShiftsOptions,
  type Stitching,
  type StitchOptions,
  type StitchProgress,
} from '@isobit/stitch';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { addJobFlags, runJob, timed, type JobFlags, type JobResult } from '../job.ts';
import { checkOutput } from '../output-file.ts';
import { readShiftFile, TileFolder, unreadable } from '../stitch/input.ts';
import { checkOutputs, outputsOf, writeOutputs, type OutputFlags } from '../stitch/outputs.ts';
import { note, showProgress } from '../terminal.ts';

const GRID_FLAGS = ['rows', 'cols', 'order', 'snake', 'start', 'pattern', 'overlap'] as const;

interface StitchFlags extends JobFlags, OutputFlags, Omit<StitchOptions, 'columns'> {
  readonly cols?: number;
  readonly images?: string;
  readonly decimal?: ReadShiftsOptions['decimal'];
}

/** What to compute, and where its tiles are. */
interface Task {
  readonly folder: TileFolder;
  readonly names: readonly string[];
  stitch(engine: Engine): Promise<Stitching>;
}

/** The CPU is done with this much before a GPU has compiled its shaders. */
const SMALL_FOLDER_BYTES = 0x10000000;

export default function stitch(command: Command): void {
  command
    .description('place overlapping tiles, from their images or from pairwise shifts')
    .argument('<input>', "a folder of TIFF or PNG tiles, or a file of shifts: CSV or MIST's")
    .option('--out <file>', "write the positions: .csv, TileConfiguration.txt, or MIST's .txt")
    .addOption(
      new Option('--out-format <name>', 'the format of --out, whatever its name').choices(
        positionFormats,
      ),
    )
    .option('--mosaic <file>', 'write the blended picture: .tif or .png')
    .option('--report <file.csv>', 'write how each tile was placed')
    .option('--pairs <file.csv>', "write each pair's shift and quality")
    .optionsGroup('The grid of a folder (each is otherwise found from the names and images):')
    .option('--rows <count>', 'the number of rows', wholeNumber(1))
    .option('--cols <count>', 'the number of columns', wholeNumber(1))
    .addOption(new Option('--order <name>', 'what successive tiles run along').choices(tileOrders))
    .option('--snake', 'every other row or column runs backwards')
    .option('--no-snake', 'all run the same way')
    .addOption(new Option('--start <corner>', 'where the first tile lies').choices(startCorners))
    .option('--pattern <name>', "the tiles' names, with {row} and {col}, {index}, or *")
    .option('--overlap <percent>', 'the nominal overlap', percentage)
    .optionsGroup('A file of shifts:')
    .option('--images <folder>', 'where its tiles are, for --mosaic (default: beside the file)')
    .addOption(new Option('--decimal <mark>', 'its decimal mark').choices(['point', 'comma']))
    .optionsGroup('Options:');
  addJobFlags(command).action(run);
}

function percentage(text: string): number {
  const value = finiteNumber(text.replace(/%$/, ''));
  if (value === 0 || (value >= 1 && value < 100)) return value;
  throw new InvalidArgumentError('Expected a percentage from 1 to 99, such as 10.');
}

const onProgress = ({ phase, done, total }: StitchProgress): void =>
  showProgress(phase, done, total);

async function imageTask(input: string, flags: StitchFlags): Promise<Task> {
  const { rows, cols: columns, order, snake, start, pattern, overlap } = flags;
  const options = { rows, columns, order, snake, start, pattern, overlap, onProgress };
  const folder = new TileFolder(input);
  await folder.list();
  return {
    folder,
    names: tileNames(folder.names, options),
    stitch: (engine) => stitchImages(engine, folder, options),
  };
}

async function shiftTask(input: string, flags: StitchFlags): Promise<Task> {
  const shifts = await readShiftFile(input, flags.decimal);
  const unused = GRID_FLAGS.filter((flag) => flags[flag] !== undefined);
  if (unused.length > 0) note(`a file of shifts has no use for --${unused.join(', --')}`);
  const folder = new TileFolder(flags.images ?? dirname(input));
  const names = flags.mosaic ? [...new Set(shifts.flatMap(({ from, to }) => [from, to]))] : [];
  for (const path of names.map((name) => folder.pathOf(name))) {
    await stat(path).catch(() => {
      throw new InputError(`--mosaic needs the tile ${path}; --images names the folder of tiles`);
    });
  }
  return { folder, names, stitch: (engine) => stitchShifts(engine, shifts) };
}

async function run(input: string, flags: StitchFlags): Promise<void> {
  await checkOutputs(flags, input);
  const isFolder = input !== '-' && (await stat(input).catch(unreadable(input))).isDirectory();
  const task = await (isFolder ? imageTask : shiftTask)(input, flags);
  const { folder, names } = task;
  if (flags.mosaic) await checkOutput(flags.mosaic, ...names.map((name) => folder.pathOf(name)));

  await runJob(flags, folder.bytes <= SMALL_FOLDER_BYTES, async (engine) => {
    folder.readingMs = 0;
    const [stitching, totalMs] = await timed(() => task.stitch(engine));
    const computeMs = Math.round(100 * (totalMs - folder.readingMs)) / 100;
    for (const text of stitching.notes) note(text);
    await writeOutputs(flags, stitching, folder, { onProgress });
    return { computeMs, ...(await resultOf(stitching, outputsOf(flags).length === 0)) };
  }).finally(() => showProgress('', 0, 0));
}

async function resultOf(
  { tiles, shifts }: Stitching,
  listsTiles: boolean,
): Promise<Omit<JobResult, 'computeMs'>> {
  const [modelled, unconnected] = ['model', 'unconnected'].map((kind) =>
    tiles.filter(({ placement }) => placement === kind).map(({ name }) => name),
  );
  const [rows, columns] = (['row', 'column'] as const).map((line) =>
    tiles.reduce((count, tile) => Math.max(count, tile[line] + 1), 0),
  );
  const measuredPairs = shifts.filter((shift) => !shift.modelled).length;
  const listing = [
    ['file', 'x', 'y', 'placement'],
    ...tiles.map(({ name, x, y, placement }) => [name, x, y, placement]),
    [],
  ];
  return {
    digest: await digest(Float64Array.from(tiles.flatMap(({ x, y }) => [x, y]))),
    keys: {
      tiles: tiles.length,
      rows,
      columns,
      pairs: shifts.length,
      measuredPairs,
      modelled,
      unconnected,
      positions: tiles.map(({ name, ...rest }) => ({ file: name, ...rest })),
    },
    summary: [
      ...(listsTiles ? listing : []),
      ['tiles', `${tiles.length}, in ${rows} × ${columns} places`],
      ['measured pairs', `${measuredPairs} of ${shifts.length}`],
      ['placed by the model alone', modelled.length],
      ['not connected', unconnected.length],
    ],
  };
}
