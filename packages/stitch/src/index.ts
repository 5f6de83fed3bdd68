export type { FileBytes } from './files/file-bytes.ts';
export { decodeImage, openImage } from './files/open-image.ts';
export {
  formatPositions,
  positionFormats,
  positionLines,
  type PositionFormat,
} from './files/positions.ts';
export {
  holdsPositions,
  readPositions,
  type ReadPositionsOptions,
} from './files/read-positions.ts';
export { readShifts, readShiftTable, type ReadShiftsOptions } from './files/read-shifts.ts';
export type { SampleFormat } from './files/samples.ts';
export { MOST_TEXT_BYTES, type ReadTextOptions } from './files/text-table.ts';
export { fileNamesOfTiles } from './layout/numbering.ts';
export { startCorners, tileOrders, type StitchOptions } from './layout/options.ts';
export { withOtherPlanes } from './layout/other-planes.ts';
export { blendMosaic, type Mosaic, type MosaicOptions } from './mosaic/blend.ts';
export { encodeMosaic, type MosaicFormat } from './mosaic/encode.ts';
export { Thumbnails } from './neighbours/thumbnails.ts';
export { listOf } from './names.ts';
export { placeTiles, stitchShifts, type StitchShiftsOptions } from './place/place-tiles.ts';
export { tileListOf } from './place/tile-list.ts';
export { stitchImages } from './stitch-images.ts';
export { cellCulture, photograph, type Exposure, type Specimen } from './synthetic.ts';
export type {
  Channel,
  ImageFile,
  PlacedShift,
  PlacedTile,
  Point,
  Samples,
  Shift,
  Size,
  Stack,
  StitchControls,
  Stitching,
  StitchProgress,
  Tile,
  TileFile,
  TileImage,
  TilePosition,
  TileSource,
} from './types.ts';
