/** Seeded textures and samplers for a shader that nothing is known about. */
import { createTexture, seededRandom, type DeviceTexture, type Engine } from '@isobit/engine';
import { TEXTURE_FORMATS, type Sampler } from '@isobit/ir';
import type { WgslSampler, WgslTexture } from '@isobit/wgsl';

/** Sides are odd, so that they are no multiple of a workgroup's. */
const SIZES = {
  '1d': [37],
  '2d': [21, 13],
  '2d-array': [13, 11, 3],
  '3d': [11, 9, 7],
  cube: [5, 5, 6],
  'cube-array': [5, 5, 12],
};
const FORMATS = {
  f32: 'rgba16float',
  i32: 'rgba32sint',
  u32: 'rgba32uint',
  depth: 'depth32float',
} as const;

export function textureFor(engine: Engine, declared: WgslTexture): DeviceTexture {
  const { dimension, group = 0, binding = 0 } = declared;
  const random = seededRandom(1 + group * 64 + binding);
  const format = declared.kind === 'storage' ? declared.format : FORMATS[declared.sampleType];
  const mipLevelCount = declared.kind === 'storage' ? 1 : 3;
  const texture = createTexture(engine, {
    format,
    dimension,
    size: SIZES[dimension],
    mipLevelCount,
  });
  const { scalar, bits, bytes } = TEXTURE_FORMATS[format];
  for (let mipLevel = 0; mipLevel < mipLevelCount; mipLevel++) {
    const { width, height, depthOrArrayLayers } = texture.view({ baseMipLevel: mipLevel });
    const texels = width * height * depthOrArrayLayers;
    const smallByte = (_: number, at: number): number =>
      at % (bits[0] / 8) < 1 ? 16 * random() : 0;
    const data =
      scalar === 'f32'
        ? new Float32Array(texels * bits.length).map(random)
        : new Uint8Array(texels * bytes).map(smallByte);
    texture.write(data, { mipLevel });
  }
  return texture;
}

export const samplerFor = ({ isComparison }: WgslSampler): Sampler => ({
  magFilter: 'linear',
  minFilter: 'linear',
  addressModeU: 'repeat',
  compare: isComparison ? 'less' : undefined,
});
