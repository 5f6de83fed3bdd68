import { microscopeTiles } from '@isobit/samples';
import { InputError } from 'isobit';
import {
  blendMosaic,
  decodeImage,
  formatPositions,
  stitchImages,
  type Mosaic,
  type Stitching,
  type StitchProgress,
  type TileSource,
} from 'isobit/stitch';
import { middleRange } from '../percentiles.ts';
import { measured, withEngine, type JobInput, type JobResult, type Progress } from './job.ts';

export interface StitchInput extends JobInput {
  /** For files. Without it, the grid is found from their names and contents. */
  readonly columns?: number;
}

export interface StitchResult extends JobResult, Stitching {
  readonly tileSize: readonly [number, number];
  readonly preview: ImageData;
  /** The mosaic's pixels along the side of one in the preview. */
  readonly shrink: number;
  readonly csv: string;
}

const PREVIEW_SIDE = 2048;
const PHASES: Record<StitchProgress['phase'], string> = {
  layout: 'Finding the grid…',
  search: 'Matching neighbours…',
  refine: 'Refining the matches…',
  mosaic: 'Blending…',
};

function tilesIn(files: readonly File[]): TileSource {
  const images = files.filter(({ name }) => /^[^.].*\.(tiff?|png|jpe?g|bmp)$/is.test(name));
  if (images.length === 0)
    throw new InputError(
      `expected .tif, .png, .jpg or .bmp tiles, found only others, such as ${files[0].name}`,
    );
  const byName = new Map(images.map((file) => [file.name, file]));
  if (byName.size < images.length)
    throw new InputError('two tiles have the same name: drop one folder at a time');
  return {
    names: [...byName.keys()],
    read: async (name) => decodeImage(new Uint8Array(await byName.get(name)!.arrayBuffer()), name),
  };
}

/** Every `shrink`th pixel, with the contrast stretched. What no tile covers is clear. */
async function previewOf(mosaic: Mosaic, shrink: number): Promise<ImageData> {
  const [width, height] = [mosaic.width, mosaic.height].map((side) => Math.ceil(side / shrink));
  const { channels } = mosaic;
  const levels = new Float32Array(width * height * channels);
  let [row, filled] = [0, 0];
  for await (const band of mosaic.bands()) {
    for (let y = 0; y < band.height; y++) {
      if (row++ % shrink > 0) continue;
      for (let x = 0; x < band.width; x += shrink)
        for (let k = 0; k < channels; k++)
          levels[filled++] = band.data[(y * band.width + x) * channels + k];
    }
  }
  const [dark, bright] = middleRange(levels.filter(Boolean), 0.002);
  const preview = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let k = 0; k < 3; k++) {
      const level = levels[pixel * channels + (k % channels)];
      preview.data[4 * pixel + k] = (255 * (level - dark)) / (bright - dark || 1);
      if (level !== 0) preview.data[4 * pixel + 3] = 255;
    }
  }
  return preview;
}

export function stitch(
  { backend, files, columns }: StitchInput,
  progress: Progress,
): Promise<StitchResult> {
  const { source, ...grid } =
    files.length > 0 ? { source: tilesIn(files), columns } : microscopeTiles();
  const onProgress = ({ phase, done, total }: StitchProgress): void =>
    progress(PHASES[phase], done / total);
  return withEngine({ backend }, async (engine) => {
    const [stitching, measurement] = await measured(
      engine,
      () => stitchImages(engine, source, { ...grid, onProgress }),
      ({ tiles }) => [Float64Array.from(tiles.flatMap(({ x, y }) => [x, y]))],
    );
    const { tiles } = stitching;
    const mosaic = await blendMosaic(source, tiles, { onProgress });
    const shrink = Math.ceil(Math.max(mosaic.width, mosaic.height) / PREVIEW_SIDE);
    const { width, height } = await source.read(tiles[0].name);
    const guessed = tiles.filter(({ placement }) => placement !== 'measured').length;
    return {
      ...measurement,
      ...stitching,
      summary: `${tiles.length} tiles in ${mosaic.width} × ${mosaic.height} pixels, ${guessed} placed without a match`,
      tileSize: [width, height],
      preview: await previewOf(mosaic, shrink),
      shrink,
      csv: formatPositions(stitching, 'csv'),
    };
  });
}
