/** The types of textures and samplers. */
import {
  isTextureFormat,
  TEXTURE_FORMATS,
  type StorageDimension,
  type TexelScalar,
  type TextureDeclaration,
  type TextureDimension,
} from '@isobit/ir';
import { complain } from '../errors.ts';
import type { Expression, Name } from '../syntax/tree.ts';
import type { HandleType } from './types.ts';

const TEXTURE =
  /^texture_(?:(1d|2d|2d_array|3d|cube|cube_array)|depth_(2d|2d_array|cube|cube_array)|storage_(1d|2d|2d_array|3d))$/;

const handle = (name: string, declaration: TextureDeclaration): HandleType => ({
  kind: 'handle',
  name,
  declaration,
});

const wordIn = (node: Expression): string => (node.kind === 'name' ? node.name : 'an expression');

/** Undefined if the name is of neither kind. `scalar` reads a template's one argument. */
export function handleType(
  { name, template }: Pick<Name, 'name' | 'template'>,
  takes: (count: number) => void,
  scalar: () => TexelScalar,
): HandleType | undefined {
  if (/^texture_(depth_)?multisampled_2d$/.test(name))
    complain(`${name} is not supported: resolve it first, as only drawing can fill one`);
  if (name === 'sampler' || name === 'sampler_comparison')
    return (takes(0), handle(name, { kind: 'sampler', isComparison: name !== 'sampler' }));
  if (name === 'texture_external')
    return (takes(0), handle(name, { kind: 'sampled', dimension: '2d', sampleType: 'f32' }));

  const [, sampled, depth, storage] = TEXTURE.exec(name) ?? [];
  const dimension = (sampled ?? depth ?? storage)?.replace('_', '-') as TextureDimension;
  if (depth) return (takes(0), handle(name, { kind: 'sampled', dimension, sampleType: 'depth' }));
  if (sampled) {
    const sampleType = scalar();
    return handle(`${name}<${sampleType}>`, { kind: 'sampled', dimension, sampleType });
  }
  if (!storage) return undefined;
  takes(2);
  const [format, access] = template.map(wordIn);
  if (!isTextureFormat(format) || TEXTURE_FORMATS[format].aspect !== 'colour')
    complain(`expected a texel format, such as rgba8unorm or r32float, but found ${format}`);
  if (access !== 'write' && access !== 'read' && access !== 'read_write')
    complain(`expected write, read or read_write but found ${access}`);
  return handle(`${name}<${format}, ${access}>`, {
    kind: 'storage',
    dimension: dimension as StorageDimension,
    format,
    access,
  });
}
