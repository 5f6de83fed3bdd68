/** WebGPU's uncompressed formats of one aspect. All that is known of one follows from its name. */
import { InputError } from '../errors.ts';

export type TextureFormat =
  | `${'r' | 'rg' | 'rgba'}${8 | 16}${'unorm' | 'snorm' | 'uint' | 'sint'}`
  | `${'r' | 'rg' | 'rgba'}${'16float' | '32float' | '32uint' | '32sint'}`
  | 'rgba8unorm-srgb'
  | 'bgra8unorm'
  | 'bgra8unorm-srgb'
  | 'rgb10a2unorm'
  | 'rgb10a2uint'
  | 'rg11b10ufloat'
  | 'rgb9e5ufloat'
  | 'depth16unorm'
  | 'depth24plus'
  | 'depth32float'
  | 'stencil8';

export type TexelScalar = 'f32' | 'i32' | 'u32';

/** What a kernel reads from a format. */
export type ScalarOfFormat<F extends TextureFormat> = F extends `${string}uint` | 'stencil8'
  ? 'u32'
  : F extends `${string}sint`
    ? 'i32'
    : 'f32';

export interface FormatInfo {
  readonly name: TextureFormat;
  /** Of one texel, on the host and in copies. */
  readonly bytes: number;
  /** Of one texel on the device. A narrower texel has a word to itself, so no two stores share one. */
  readonly words: 1 | 2 | 4;
  /** Each channel's width, from the lowest bits up. */
  readonly bits: readonly number[];
  readonly encoding: 'unorm' | 'snorm' | 'uint' | 'sint' | 'float' | 'ufloat';
  readonly scalar: TexelScalar;
  readonly aspect: 'colour' | 'depth' | 'stencil';
  readonly isSrgb: boolean;
  /** Blue comes first in memory. */
  readonly isBgra: boolean;
  /** What WebGPU allows with no feature. A kernel may read and write any colour format. */
  readonly coreStorage: 'read-write' | 'read-or-write' | 'none';
}

const PACKED: Partial<Record<string, number[]>> = {
  rgb10a2: [10, 10, 10, 2],
  rg11b10: [11, 11, 10],
  rgb9e5: [9, 9, 9],
};
const IRREGULAR: Partial<Record<string, string>> = {
  depth16unorm: 'r16unorm',
  depth24plus: 'r32float',
  depth32float: 'r32float',
  stencil8: 'r8uint',
};

function describe(name: TextureFormat): FormatInfo {
  const [, layout, encoding] = /^(.*\d)([a-z]+)/.exec(IRREGULAR[name] ?? name)!;
  const [, letters, width] = /^([a-z]+)(\d+)/.exec(layout)!;
  const bits = PACKED[layout] ?? Array.from(letters, () => Number(width));
  const bytes = PACKED[layout] ? 4 : (bits.length * bits[0]) / 8;
  const isStorable = /^(rgba8[a-z]+|rgba16(.int|float)|[rgba]+32[a-z]+)$/.test(name);
  return {
    name,
    bytes,
    words: Math.ceil(bytes / 4) as 1,
    bits,
    encoding: encoding as FormatInfo['encoding'],
    scalar: encoding === 'uint' ? 'u32' : encoding === 'sint' ? 'i32' : 'f32',
    aspect: name.startsWith('depth') ? 'depth' : name === 'stencil8' ? 'stencil' : 'colour',
    isSrgb: name.endsWith('-srgb'),
    isBgra: letters === 'bgra',
    coreStorage: name.startsWith('r32') ? 'read-write' : isStorable ? 'read-or-write' : 'none',
  };
}

function describeAll(): Record<TextureFormat, FormatInfo> {
  const endings = [
    ...['8', '16'].flatMap((bits) => ['unorm', 'snorm', 'uint', 'sint'].map((kind) => bits + kind)),
    ...['16float', '32float', '32uint', '32sint'],
  ];
  const names = [
    ...['r', 'rg', 'rgba'].flatMap((channels) => endings.map((ending) => channels + ending)),
    ...['rgba8unorm-srgb', 'bgra8unorm', 'bgra8unorm-srgb'],
    ...['rgb10a2unorm', 'rgb10a2uint', 'rg11b10ufloat', 'rgb9e5ufloat'],
    ...Object.keys(IRREGULAR),
  ] as TextureFormat[];
  return Object.fromEntries(names.map((name) => [name, describe(name)])) as never;
}

/**
 * WebGPU's uncompressed colour formats, `depth16unorm`, `depth24plus`, `depth32float` and
 * `stencil8`.
 */
export const TEXTURE_FORMATS: Readonly<Record<TextureFormat, FormatInfo>> =
  /* @__PURE__ */ describeAll();

export const isTextureFormat = (name: unknown): name is TextureFormat =>
  typeof name === 'string' && Object.hasOwn(TEXTURE_FORMATS, name);

export function formatNamed(name: unknown): FormatInfo {
  if (isTextureFormat(name)) return TEXTURE_FORMATS[name];
  throw new InputError(
    `expected an uncompressed texture format of one aspect, such as rgba8unorm or r32float, not ${name}`,
  );
}
