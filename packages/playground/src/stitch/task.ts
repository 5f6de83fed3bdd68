import { blendMosaic, stitchImages, type Stitching } from '@isobit/stitch';
import { counted } from '../state/phrases.ts';
import {
  measured,
  withEngine,
  type JobResult,
  type Progress,
  type Request,
} from '../worker/job.ts';
import type { StitchSettings } from './fields.ts';
import { previewOf } from './preview.ts';
import { reporter } from './progress.ts';
import { tilesOf } from './tiles.ts';

export interface StitchResult extends JobResult {
  readonly stitching: Stitching;
  readonly tileSize: readonly [number, number];
  readonly preview: ImageData;
  /** The mosaic's pixels along the side of one in the preview. */
  readonly shrink: number;
}

const PREVIEW_SIDE = 2048;

export async function stitch(
  request: Request<StitchSettings>,
  progress: Progress,
): Promise<StitchResult> {
  const {
    backend,
    settings: { flatField },
  } = request;
  const [notes, onProgress] = [[] as string[], reporter(progress)];
  const { source, options } = await tilesOf(request, (text) => void notes.push(text));
  const [stitching, measurement] = await withEngine({ backend }, (engine) =>
    measured(
      engine,
      () => stitchImages(engine, source, { ...options, onProgress }),
      ({ tiles }) => [Float64Array.from(tiles.flatMap(({ x, y }) => [x, y]))],
    ),
  );
  const { tiles } = stitching;
  const mosaic = await blendMosaic(source, tiles, { flatField, onProgress });
  const shrink = Math.ceil(Math.max(mosaic.width, mosaic.height) / PREVIEW_SIDE);
  const { width, height } = await source.read(tiles[0].name);
  const guessed = tiles.filter(({ placement }) => placement !== 'measured').length;
  return {
    ...measurement,
    summary: `${counted(tiles.length, 'tile')} in ${mosaic.width} × ${mosaic.height} pixels, ${guessed} placed without a match`,
    notes: [...notes, ...stitching.notes],
    stitching,
    tileSize: [width, height],
    preview: await previewOf(mosaic, shrink),
    shrink,
  };
}
