export {
  exportBuffer,
  importBuffer,
  type ExportBufferOptions,
  type ImportBufferOptions,
} from './buffers.ts';
export type { ImportOptions } from './exchange.ts';
export { exportImage, importImage, type ImportImageOptions } from './images.ts';
export {
  exportTexture,
  importTexture,
  textureShape,
  type ExportTextureOptions,
  type SizedTexture,
  type TextureSource,
} from './textures.ts';
