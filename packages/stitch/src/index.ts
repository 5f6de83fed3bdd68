export { decodeImage } from './files/decode-image.ts';
export { startCorners, tileOrders, type StitchOptions } from './layout/options.ts';
export { stitchShifts } from './place/place-tiles.ts';
export { stitchImages } from './stitch-images.ts';
export { cellCulture, photograph, type Exposure, type Specimen } from './synthetic.ts';
export type {
  PlacedShift,
  PlacedTile,
  Shift,
  StitchControls,
  Stitching,
  StitchProgress,
  TileImage,
  TileSource,
} from './types.ts';
export { encodeMosaic } from './files/encode-mosaic.ts';
export { formatPositions, positionFormats, type PositionFormat } from './files/positions.ts';
export { MOST_SHIFT_BYTES, readShifts, type ReadShiftsOptions } from './files/read-shifts.ts';
export { blendMosaic, type Mosaic } from './mosaic.ts';
export { tileNames } from './layout/numbering.ts';
