import type { GeoTIFFImage, Pool } from 'geotiff';
import { checkSize } from '../image.ts';
import { most } from '../lists.ts';
import type { TileImage } from '../types.ts';
import { withoutAlpha } from './samples.ts';

const WHITE_IS_ZERO = 0;
const BLACK_IS_ZERO = 1;
const RGB = 2;
const PALETTE = 3;
const NO_PREDICTOR = 1;
const DIFFERENCES = 2;

type Raster = Awaited<ReturnType<GeoTIFFImage['readRGB']>>[number];

export async function decodeTiff(bytes: Uint8Array, name: string): Promise<TileImage> {
  const { fromArrayBuffer } = await import('geotiff');
  const page = await (await fromArrayBuffer(new Uint8Array(bytes).buffer)).getImage();
  const size = { width: page.getWidth(), height: page.getHeight() };
  checkSize(name, size);
  await checkWhole(page, bytes.length);
  const colours = page.fileDirectory.getValue('PhotometricInterpretation') ?? BLACK_IS_ZERO;
  // A palette of more than 8 bits is only a viewer's colouring of grey levels.
  const isDirect = colours <= RGB || (colours === PALETTE && page.getBitsPerSample() > 8);
  const raster = isDirect
    ? await samplesOf(page)
    : Uint8Array.from(await page.readRGB({ interleave: true }));
  if (!(raster instanceof Uint8Array || raster instanceof Uint16Array))
    return withoutAlpha(size, new Float32Array(raster));
  if (colours === WHITE_IS_ZERO) {
    const white = (1 << page.getBitsPerSample()) - 1;
    for (let at = 0; at < raster.length; at++) raster[at] = white - raster[at];
  }
  return withoutAlpha(size, raster);
}

/** geotiff would take pixels that are missing from the file for black. */
async function checkWhole({ fileDirectory, isTiled }: GeoTIFFImage, length: number): Promise<void> {
  const starts = await fileDirectory.loadValue(isTiled ? 'TileOffsets' : 'StripOffsets');
  const sizes = await fileDirectory.loadValue(isTiled ? 'TileByteCounts' : 'StripByteCounts');
  const end = most(Array.from(starts ?? [], (start, at) => Number(start) + Number(sizes?.[at])));
  if (!(end > 0 && end <= length))
    throw new Error(`its pixels do not end within its ${length} bytes`);
}

/** geotiff undoes differences before it swaps bytes, which garbles a big-endian file. So that is done here. */
async function samplesOf(page: GeoTIFFImage): Promise<Raster> {
  const predictor = await page.fileDirectory.loadValue('Predictor');
  if (page.littleEndian || predictor === undefined || predictor === NO_PREDICTOR)
    return page.readRasters({ interleave: true });
  if (predictor !== DIFFERENCES || page.getSampleFormat() === 3)
    throw new Error('big-endian floats with a predictor');

  const { getDecoder } = await import('geotiff');
  const bindParameters: Pool['bindParameters'] = (compression, parameters) => {
    const decoder = getDecoder(compression, { ...parameters, predictor: NO_PREDICTOR });
    return { decode: async (block) => (await decoder).decode(block) };
  };
  const raster = await page.readRasters({ interleave: true, pool: { bindParameters } as Pool });
  const [width, blockWidth, channels] = [
    page.getWidth(),
    page.getTileWidth(),
    page.getSamplesPerPixel(),
  ];
  for (let at = channels; at < raster.length; at++)
    if ((Math.floor(at / channels) % width) % blockWidth > 0) raster[at] += raster[at - channels];
  return raster;
}
