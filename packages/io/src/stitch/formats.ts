/** The formats that files' names ask for. */
import type { MosaicFormat, PositionFormat } from '@isobit/stitch';

export const mosaicFormatOf = (name: string): MosaicFormat =>
  /\.png$/i.test(name) ? 'png' : /\.ome\.tiff?$/i.test(name) ? 'ome-tiff' : 'tiff';

export function positionFormatOf(name: string): PositionFormat {
  if (!/\.txt$/i.test(name)) return 'csv';
  return /tile.?config|fiji/i.test(name) ? 'fiji' : 'mist';
}
