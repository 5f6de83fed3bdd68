export { transformScene, UP_AXES, type TransformOptions, type UpAxis } from './edit/transform.ts';
export {
  openScene,
  openSplats,
  type OpenSceneOptions,
  type OpenSplatsOptions,
} from './files/open-splats.ts';
export {
  C0,
  colourCoefficient,
  counted,
  packedLayout,
  type RowLayout,
  type ShDegree,
  type SplatFile,
  type SplatScene,
  type SplatSource,
  type SplatTags,
  type Triple,
} from './files/splat-file.ts';
export {
  buildGrid,
  MOST_LODS,
  readCells,
  type CellChunk,
  type GridLevel,
  type GridOptions,
  type SplatGrid,
} from './grid/build-grid.ts';
export type { Cell } from './grid/cell-counts.ts';
export { splatOperations, type PassOptions, type SplatProgress } from './grid/passes.ts';
export { NO_CELL } from './grid/rows.ts';
export type { Range, SplatRanges } from './grid/survey.ts';
export type { SceneOutput } from './output/drafts.ts';
export type { Clamped } from './output/losses.ts';
export type { WriteOptions, WrittenScene } from './output/scene-files.ts';
export { writeTiles } from './output/tiles.ts';
export {
  formatOfName,
  writePly,
  writeSplats,
  type FileFormat,
  type WrittenPly,
} from './output/write-splats.ts';
export { MOST_PALETTE, type SogOptions } from './sog/options.ts';
export { writeStreamedSog } from './sog/write-streamed.ts';
