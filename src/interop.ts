export {
  exportBuffer,
  exportTexture,
  importBuffer,
  importTexture,
  type ExportBufferOptions,
  type ExportTextureOptions,
  type ImportBufferOptions,
  type ImportOptions,
  type SizedTexture,
  type TextureSource,
} from '@isobit/engine';
