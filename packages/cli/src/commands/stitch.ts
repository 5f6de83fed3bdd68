import { digest } from '@isobit/engine';
import {
  positionFormats,
  startCorners,
  tileListOf,
  tileOrders,
  type Stitching,
} from '@isobit/stitch';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { finiteNumber, wholeNumber } from '../flags.ts';
import { addJobFlags, runJob, timed, type JobFlags, type JobResult } from '../job.ts';
import { checkOutput } from '../output-file.ts';
import { checkOutputs, outputsOf, writeOutputs, type OutputFlags } from '../stitch/outputs.ts';
import { onProgress, taskFor, type InputFlags } from '../stitch/tasks.ts';
import { LongList, note, showProgress } from '../terminal.ts';

interface StitchFlags extends JobFlags, OutputFlags, InputFlags {}

/** The CPU is done with this much before a GPU has compiled its shaders. */
const SMALL_FOLDER_BYTES = 0x10000000;

export default function stitch(command: Command): void {
  command
    .description('place overlapping tiles, from their images or from pairwise shifts')
    .argument(
      '<input>',
      'a folder of tiles, an OME-TIFF of several, or a file of shifts or positions',
    )
    .option('--out <file>', "write the positions: .csv, TileConfiguration.txt, or MIST's .txt")
    .addOption(
      new Option('--out-format <name>', 'the format of --out, whatever its name').choices(
        positionFormats,
      ),
    )
    .option('--mosaic <file>', 'write the blended picture: .tif, .ome.tif or .png')
    .option('--flat-field', 'divide the shading and dust that the tiles share out of it')
    .option('--report <file.csv>', 'write how each tile was placed')
    .option('--pairs <file.csv>', "write each pair's shift and quality")
    .optionsGroup('The grid of a folder (each is otherwise found from the names and images):')
    .option('--rows <count>', 'the number of rows', wholeNumber(1))
    .option('--cols <count>', 'the number of columns', wholeNumber(1))
    .addOption(new Option('--order <name>', 'what successive tiles run along').choices(tileOrders))
    .option('--snake', 'every other row or column runs backwards')
    .option('--no-snake', 'all run the same way')
    .addOption(new Option('--start <corner>', 'where the first tile lies').choices(startCorners))
    .option(
      '--pattern <name>',
      "the tiles' names, with {row} and {col}, {index}, {channel}, {z} or *",
    )
    .option('--overlap <percent>', 'the nominal overlap', percentage)
    .optionsGroup('Matching:')
    .option(
      '--positions <file>',
      "start from these: CSV, Fiji's, MIST's, or `stage` for OME-TIFF's",
    )
    .option('--no-refine', 'match nothing: apply the positions, or the grid and --overlap')
    .option(
      '--channel <name>',
      'the channel to match on, or its number (default: the most detailed)',
    )
    .optionsGroup('A file of shifts or positions:')
    .option('--images <folder>', 'where its tiles are (default: beside the file)')
    .addOption(new Option('--decimal <mark>', 'its decimal mark').choices(['point', 'comma']))
    .optionsGroup('Options:');
  addJobFlags(command).action(run);
}

function percentage(text: string): number {
  const value = finiteNumber(text.replace(/%$/, ''));
  if (value === 0 || (value >= 1 && value < 100)) return value;
  throw new InvalidArgumentError('Expected a percentage from 1 to 99, such as 10.');
}

async function run(input: string, flags: StitchFlags): Promise<void> {
  await checkOutputs(flags, input, flags.positions ?? input);
  const {
    folder,
    names,
    pairCount,
    stitch: place,
  } = await taskFor(input, flags, flags.mosaic !== undefined);
  if (flags.mosaic) await checkOutput(flags.mosaic, ...names.map((name) => folder.pathOf(name)));
  const isSmall =
    pairCount !== undefined || !flags.refine || (await folder.bytesIn(names)) <= SMALL_FOLDER_BYTES;

  await runJob(flags, isSmall, async (engine) => {
    folder.readingMs = 0;
    const [stitching, totalMs] = await timed(() => place(engine));
    const computeMs = Math.round(100 * (totalMs - folder.readingMs)) / 100;
    for (const text of stitching.notes) note(text);
    await writeOutputs(flags, stitching, folder, { onProgress });
    return {
      computeMs,
      ...(await resultOf(stitching, !flags.json && outputsOf(flags).length === 0, pairCount)),
    };
  }).finally(() => showProgress('', 0, 0));
}

async function resultOf(
  stitching: Stitching,
  listsTiles: boolean,
  pairCount?: number,
): Promise<Omit<JobResult, 'computeMs'>> {
  const tiles = tileListOf(stitching);
  const [modelled, unconnected] = ['model', 'unconnected'].map((kind) =>
    tiles.namesWhere(({ placement }) => placement === kind),
  );
  let [rows, columns] = [0, 0];
  for (const { row, column } of tiles) {
    rows = Math.max(rows, row + 1);
    columns = Math.max(columns, column + 1);
  }
  const pairs = pairCount ?? stitching.shifts.length;
  const measuredPairs = pairCount ?? stitching.shifts.filter((shift) => !shift.modelled).length;
  const corners = new Float64Array(2 * tiles.length).map(
    (_, at) => tiles.at(at >> 1)[at % 2 ? 'y' : 'x'],
  );
  return {
    digest: await digest(corners),
    keys: {
      tiles: tiles.length,
      rows,
      columns,
      pairs,
      measuredPairs,
      modelled,
      unconnected,
      positions: new LongList(tiles.length, (at) => {
        const { name, ...rest } = tiles.at(at);
        return { file: name, ...rest };
      }),
    },
    listing: listsTiles
      ? new LongList(tiles.length + 1, (at) => {
          if (at === 0) return ['file', 'x', 'y', 'placement'];
          const { name, x, y, placement } = tiles.at(at - 1);
          return [name, x, y, placement];
        })
      : undefined,
    summary: [
      ['tiles', `${tiles.length}, in ${rows} × ${columns} places`],
      ['measured pairs', `${measuredPairs} of ${pairs}`],
      ['placed by the model alone', modelled.length],
      ['not connected', unconnected.length],
    ],
  };
}
