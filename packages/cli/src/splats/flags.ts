import type { GridFormat } from '@isobit/io/splats/formats';
import { MOST_LODS, MOST_PALETTE, UP_AXES, type TransformOptions } from '@isobit/splats';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { wholeNumber } from '../flags.ts';
import type { JobFlags } from '../job.ts';

export interface SplatsFlags extends JobFlags, Omit<TransformOptions, 'signal'> {
  readonly out: string;
  readonly outFormat?: GridFormat;
  readonly cell?: [number, number];
  readonly lod?: string[];
  readonly findLods: boolean;
  readonly lods?: number;
  readonly seed?: number;
  readonly environment?: string;
  readonly sh: boolean;
  readonly palette?: number;
  readonly keepAxes?: boolean;
  readonly name?: string;
  readonly level?: number;
  readonly chunk?: number;
  readonly png?: string;
}

function numbers(
  counts: readonly number[],
  expected: string,
  above = -Infinity,
): (text: string) => number[] {
  return (text) => {
    const parts = text.trim().split(/\s*[,x×]\s*|\s+/i);
    const values = parts.map((part) => (part === '' ? NaN : Number(part)));
    if (
      counts.includes(values.length) &&
      values.every((value) => value > above && value < Infinity)
    )
      return values;
    throw new InvalidArgumentError(`Expected ${expected}.`);
  };
}

function cellSize(text: string): [number, number] {
  const sides = numbers([1, 2], 'one or two positive numbers, such as 30 or 30,20', 0)(text);
  return [sides[0], sides.at(-1)!];
}

function box(text: string): Record<'min' | 'max', number[]> {
  const ends = numbers([6], 'the least x,y,z and then the greatest, such as 0,0,0,9,9,3')(text);
  return { min: ends.slice(0, 3), max: ends.slice(3) };
}

function upAxis(text: string): string {
  const axis = UP_AXES.find((each) => each === text.toLowerCase().replace(/^\+/, ''));
  if (axis) return axis;
  throw new InvalidArgumentError(`Expected one of ${UP_AXES.join(', ')}.`);
}

export function addSplatsFlags(command: Command): Command {
  const triple = numbers([3], 'three numbers, such as 90,0,0');
  return command
    .requiredOption(
      '--out <path>',
      'a folder for a grid, or a .ply, .compressed.ply, .spz, .sog, meta.json or lod-meta.json',
    )
    .addOption(
      new Option(
        '--out-format <name>',
        'for a folder: LCC (the default), PLY tiles or streamed SOG',
      ).choices(['lcc', 'ply', 'sog']),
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
    .option(
      '--seed <number>',
      'varies how splats are grouped for levels and for SOG',
      wholeNumber(0, 0xffffffff),
    )
    .option('--environment <file>', 'a background that belongs to no cell')
    .option(
      '--up <axis>',
      `which of ${UP_AXES.join(', ')} is up in the input; it is turned to z, or to -y for SOG, SPZ and compressed PLY`,
      upAxis,
    )
    .option('--rotate <x,y,z>', 'then turn about x, y and z, in degrees', triple)
    .option(
      '--scale <factor>',
      'then scale',
      (text) => numbers([1], 'a positive number', 0)(text)[0],
    )
    .option('--translate <x,y,z>', 'then move', triple)
    .option('--crop <x,y,z,X,Y,Z>', 'then keep the splats between two corners', box)
    .option('--epsg <code>', "name the result's coordinate system", (text) =>
      wholeNumber(1)(text.replace(/^epsg:/i, '')),
    )
    .option('--no-sh', 'leave out the spherical harmonics')
    .option(
      '--palette <count>',
      'the most sets of harmonics in a SOG file',
      wholeNumber(1, MOST_PALETTE),
    )
    .option('--keep-axes', "leave SPZ and glTF in their own axes, and do not turn them to PLY's")
    .option('--name <text>', 'what LCC viewers call the scene')
    .option('--level <number>', 'the level that goes into one file (default: 0)', wholeNumber(0))
    .option('--chunk <splats>', 'how many are on the device at a time', wholeNumber(1, 1 << 20))
    .option('--png <file>', 'draw a map of the cells from above');
}
