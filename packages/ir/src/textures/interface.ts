/**
 * How textures appear in a kernel. A texture is a buffer of texels and some uniforms. A storage
 * texture's format is declared, so its accesses are ordinary loads and stores. Those of a sampled
 * texture are calls that stand in for code which is written at dispatch, when its format is known.
 */
import type { TexelScalar, TextureFormat } from './formats.ts';

export type TextureDimension = '1d' | '2d' | '2d-array' | '3d' | 'cube' | 'cube-array';
export type StorageDimension = Exclude<TextureDimension, 'cube' | 'cube-array'>;
export type StorageAccess = 'write' | 'read' | 'read_write';

export interface SampledDeclaration {
  readonly kind: 'sampled';
  readonly dimension: TextureDimension;
  /** `f32` takes depth formats too. */
  readonly sampleType: TexelScalar | 'depth';
}

export interface StorageDeclaration {
  readonly kind: 'storage';
  readonly dimension: StorageDimension;
  readonly format: TextureFormat;
  readonly access: StorageAccess;
}

export interface SamplerDeclaration {
  readonly kind: 'sampler';
  readonly isComparison: boolean;
}

export type TextureDeclaration = SampledDeclaration | StorageDeclaration | SamplerDeclaration;
export type Named<D> = D & { readonly name: string };

/** The names of a stand-in's parameters. */
export type TextureOperand = 'coords' | 'layer' | 'level' | 'ddx' | 'ddy' | 'offset' | 'reference';

export interface TextureCall {
  /** With no `level` and no gradients, `sample` reads the first level. `size` gives all three sides. */
  readonly op: 'size' | 'levels' | 'load' | 'sample' | 'gather';
  readonly texture: string;
  readonly sampler?: string;
  /** The channel that is gathered. */
  readonly component?: number;
  /** It clamps to the edge, whatever the sampler says. */
  readonly clampsToEdge?: boolean;
}

export type AddressMode = 'clamp-to-edge' | 'repeat' | 'mirror-repeat';
export type FilterMode = 'nearest' | 'linear';
export type CompareFunction =
  'never' | 'less' | 'equal' | 'less-equal' | 'greater' | 'not-equal' | 'greater-equal' | 'always';

/** A `GPUSamplerDescriptor`, with its defaults. */
export interface Sampler {
  readonly addressModeU?: AddressMode;
  readonly addressModeV?: AddressMode;
  readonly addressModeW?: AddressMode;
  readonly magFilter?: FilterMode;
  readonly minFilter?: FilterMode;
  readonly mipmapFilter?: FilterMode;
  readonly lodMinClamp?: number;
  readonly lodMaxClamp?: number;
  readonly compare?: CompareFunction;
  /** Filtering is isotropic at any value, as WebGPU allows. */
  readonly maxAnisotropy?: number;
  readonly label?: string;
}

/** What a kernel's types ask of a texture: one from `createTexture`, or a view of that. */
export interface AnyTexture {
  readonly format: TextureFormat;
  readonly dimension: TextureDimension;
  readonly mipLevelCount: number;
}

export const isLayered = (dimension: TextureDimension): boolean => dimension.endsWith('array');
export const isCube = (dimension: TextureDimension): boolean => dimension.startsWith('cube');

/** How many sides a level has, apart from its layers. */
export const axesOf = (dimension: TextureDimension): 1 | 2 | 3 =>
  dimension === '1d' ? 1 : dimension === '3d' ? 3 : 2;

/** A `u32x3` of the first level's width, height, and depth or layers. */
export const sizeUniform = (texture: string): string => `${texture}.size`;
/** A `u32x4` of the texels at which four levels start. */
export const startsUniform = (texture: string, quad: number): string => `${texture}.starts${quad}`;
/** An `f32x2` of the least and the greatest level of detail. */
export const clampsUniform = (sampler: string): string => `${sampler}.clamps`;
