import { mosaicFormatOf, positionFormatOf } from '@isobit/io/stitch/formats';
import { pairReport, tileReport } from '@isobit/io/stitch/reports';
import { IMAGE_NAME } from '@isobit/io/stitch/tile-names';
import { inPieces } from '@isobit/io/text';
import { InputError } from '@isobit/ir';
import {
  blendMosaic,
  encodeMosaic,
  positionLines,
  type PositionFormat,
  type StitchControls,
  type Stitching,
  type TileSource,
} from '@isobit/stitch';
import { basename, resolve } from 'node:path';
import { checkOutput, writeOutput } from '../output-file.ts';

export interface OutputFlags {
  readonly out?: string;
  readonly outFormat?: PositionFormat;
  readonly mosaic?: string;
  readonly flatField?: boolean;
  readonly report?: string;
  readonly pairs?: string;
}

export const outputsOf = ({ out, mosaic, report, pairs }: OutputFlags): string[] =>
  [out, mosaic, report, pairs].filter((path) => path !== undefined);

export async function checkOutputs(flags: OutputFlags, ...inputs: string[]): Promise<void> {
  const paths = outputsOf(flags);
  for (const path of paths) await checkOutput(path, ...inputs);
  if (new Set(paths.map((path) => resolve(path))).size < paths.length)
    throw new InputError('two of the outputs name the same file');
  if (flags.mosaic !== undefined && !/\.(tiff?|png)$/i.test(flags.mosaic))
    throw new InputError(`--mosaic must end in .tif, .tiff or .png, unlike ${flags.mosaic}`);
  const misnamed = paths.find((path) => path !== flags.mosaic && IMAGE_NAME.test(path));
  if (misnamed) throw new InputError(`${misnamed} would hold text; --mosaic writes the picture`);
  if (flags.outFormat && !flags.out) throw new InputError('--out-format needs --out');
  if (flags.flatField && !flags.mosaic) throw new InputError('--flat-field needs --mosaic');
}

export async function writeOutputs(
  { out, outFormat, mosaic, flatField, report, pairs }: OutputFlags,
  stitching: Stitching,
  source: TileSource,
  controls: StitchControls,
): Promise<void> {
  if (out)
    await writeOutput(
      out,
      inPieces(positionLines(stitching, outFormat ?? positionFormatOf(basename(out))), '\n'),
    );
  if (report) await writeOutput(report, tileReport(stitching));
  if (pairs) await writeOutput(pairs, pairReport(stitching));
  if (mosaic) {
    const blended = await blendMosaic(source, stitching.tiles, { ...controls, flatField });
    await writeOutput(mosaic, encodeMosaic(blended, mosaicFormatOf(mosaic)));
  }
}
