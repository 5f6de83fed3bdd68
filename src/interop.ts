// Copies to and from a renderer's buffers and textures. See docs/interop.md.
export {
  exportBuffer,
  exportImage,
  exportTexture,
  importBuffer,
  importImage,
  importTexture,
  textureShape,
  type ExportBufferOptions,
  type ExportTextureOptions,
  type ImportBufferOptions,
  type ImportImageOptions,
  type ImportOptions,
  type SizedTexture,
  type TextureSource,
} from '@isobit/engine';
export type { TextureShape } from '@isobit/ir';
