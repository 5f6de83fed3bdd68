import * as ir from '@isobit/ir';
import { legalised } from '../builder.ts';

export {
  copyBufferToTexture,
  copyTextureToBuffer,
  copyTextureToTexture,
  type TexelsInBuffer,
  type TexelsInTexture,
} from './copies.ts';
export { createTexture, type TextureOptions } from './create-texture.ts';
export type { TextureExtent, TextureRegion } from './geometry.ts';
export type { TexelArray, TexelData, TexelLayout } from './host-data.ts';
export { SAMPLER_CHOICES } from './samplers.ts';
export { DeviceTexture, type TextureViewOptions } from './texture.ts';

export const storageTexture: typeof ir.storageTexture = /* @__PURE__ */ legalised(
  ir.storageTexture,
);
