/** The files of `isobit stitch`. */
import { mosaicFormatOf, positionFormatOf } from '@isobit/io/stitch/formats';
import { pairReport, tileReport } from '@isobit/io/stitch/reports';
import { blendMosaic, encodeMosaic, formatPositions, type Stitching } from '@isobit/stitch';
import type { Progress, Request } from '../worker/job.ts';
import { saved, type Saved } from '../worker/saved.ts';
import type { STITCH_FILES, StitchSettings } from './fields.ts';
import { reporter } from './progress.ts';
import { tilesOf } from './tiles.ts';

export function saveStitching(
  request: Request<StitchSettings>,
  stitching: Stitching,
  name: keyof typeof STITCH_FILES,
  progress: Progress,
): Promise<Saved> {
  return saved(name, async () => {
    if (name === 'report.csv') return tileReport(stitching);
    if (name === 'pairs.csv') return pairReport(stitching);
    if (!name.startsWith('mosaic')) return formatPositions(stitching, positionFormatOf(name));
    const { source } = await tilesOf(request, () => {});
    const options = { flatField: request.settings.flatField, onProgress: reporter(progress) };
    return encodeMosaic(await blendMosaic(source, stitching.tiles, options), mosaicFormatOf(name));
  });
}
