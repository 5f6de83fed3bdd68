export {
  exportBuffer,
  exportTexture,
  importBuffer,
  importTexture,
  textureShape,
  type ExportBufferOptions,
  type ExportTextureOptions,
  type ImportBufferOptions,
  type ImportOptions,
  type SizedTexture,
  type TextureSource,
} from '@isobit/engine';
export type { TextureShape } from '@isobit/ir';
