/** What the command is to compute, for each kind of input. */
import type { Engine } from '@isobit/engine';
import { IMAGE_NAME } from '@isobit/io/stitch/tile-names';
import { InputError } from '@isobit/ir';
import {
  fileNamesOfTiles,
  holdsPositions,
  placeTiles,
  readPositions,
  readShiftTable,
  stitchImages,
  withOtherPlanes,
  type ReadShiftsOptions,
  type Stitching,
  type StitchOptions,
  type StitchProgress,
  type TilePosition,
} from '@isobit/stitch';
import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { note, showProgress } from '../terminal.ts';
import { nameOf, readListFile, unreadable } from './input.ts';
import { TileFolder } from './tile-folder.ts';

export interface InputFlags extends Omit<StitchOptions, 'columns' | 'positions'> {
  readonly cols?: number;
  readonly positions?: string;
  readonly images?: string;
  readonly decimal?: ReadShiftsOptions['decimal'];
}

export interface Task {
  readonly folder: TileFolder;
  /** The images that are read. */
  readonly names: readonly string[];
  /** For shifts, which are all measured, and too many to make objects of only to count them. */
  readonly pairCount?: number;
  stitch(engine: Engine): Promise<Stitching>;
}

const GRID_FLAGS = ['rows', 'cols', 'order', 'snake', 'start', 'pattern', 'overlap'] as const;

export const onProgress = ({ phase, done, total }: StitchProgress): void =>
  showProgress(phase, done, total);

function noteUnused(input: string, flags: InputFlags, names: readonly (keyof InputFlags)[]): void {
  const unused = names.filter((flag) => flags[flag] !== undefined);
  if (unused.length > 0) note(`a file of ${input} has no use for --${unused.join(', --')}`);
}

export async function taskFor(
  input: string,
  flags: InputFlags,
  needsImages: boolean,
): Promise<Task> {
  const isFolder = input !== '-' && (await stat(input).catch(unreadable(input))).isDirectory();
  if (isFolder || IMAGE_NAME.test(input)) {
    const folder = new TileFolder(isFolder ? input : dirname(input));
    if (flags.positions !== undefined && flags.positions !== 'stage')
      return positionTask(folder, flags.positions, await readListFile(flags.positions), flags);
    await (isFolder ? folder.list(flags.pattern) : folder.listSeries(basename(input)));
    return imageTask(folder, flags);
  }
  if (flags.positions !== undefined)
    throw new InputError(
      `--positions needs the folder of tiles as the input, and ${input} is none`,
    );
  const [folder, content] = [
    new TileFolder(flags.images ?? dirname(input)),
    await readListFile(input),
  ];
  return holdsPositions(content)
    ? positionTask(folder, input, content, flags)
    : shiftTask(folder, input, content, flags, needsImages);
}

function imageTask(folder: TileFolder, flags: InputFlags): Task {
  const { rows, cols: columns, order, snake, start, pattern, overlap, refine, channel } = flags;
  const positions = flags.positions === undefined ? undefined : 'stage';
  const options = {
    rows,
    columns,
    order,
    snake,
    start,
    pattern,
    overlap,
    refine,
    channel,
    positions,
    onProgress,
  } as const;
  return {
    folder,
    names: fileNamesOfTiles(folder.names, options),
    stitch: (engine) => stitchImages(engine, folder, options),
  };
}

async function positionTask(
  folder: TileFolder,
  path: string,
  content: Uint8Array,
  flags: InputFlags,
): Promise<Task> {
  const { decimal, refine, channel } = flags;
  const listed: TilePosition[] = [];
  for (const position of readPositions(content, { name: nameOf(path), decimal })) {
    const name = await folder.find(position.name);
    if (name === undefined) {
      throw new InputError(
        `${nameOf(path)} lists ${folder.pathOf(position.name)}, which is missing; give the folder of tiles as the input, and this file as --positions`,
      );
    }
    listed.push({ ...position, name });
  }
  // The folder is searched only if it is the input.
  const isSearched = flags.positions !== undefined;
  const names = isSearched ? await folder.namesBeside(listed.map(({ name }) => name)) : [];
  const positions = withOtherPlanes(listed, names, flags.pattern);
  noteUnused(
    'positions',
    flags,
    GRID_FLAGS.filter((flag) => !isSearched || flag !== 'pattern'),
  );
  return {
    folder,
    names: positions.map(({ name }) => name),
    stitch: (engine) => stitchImages(engine, folder, { positions, refine, channel, onProgress }),
  };
}

async function shiftTask(
  folder: TileFolder,
  path: string,
  content: Uint8Array,
  flags: InputFlags,
  needsImages: boolean,
): Promise<Task> {
  const table = readShiftTable(content, { name: nameOf(path), decimal: flags.decimal });
  noteUnused('shifts', flags, [...GRID_FLAGS, 'channel']);
  const names = needsImages ? table.names : [];
  for (const tile of names.map((name) => folder.pathOf(name))) {
    await stat(tile).catch(() => {
      throw new InputError(`--mosaic needs the tile ${tile}; --images names the folder of tiles`);
    });
  }
  return {
    folder,
    names,
    pairCount: table.from.length,
    stitch: (engine) => placeTiles(engine, table),
  };
}
