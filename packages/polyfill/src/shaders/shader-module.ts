import { WgslError, type Directive } from '@isobit/wgsl';
import type { Context } from '../base/context.ts';
import { refuse } from '../base/errors.ts';
import { GpuObject } from '../base/object.ts';
import { GpuCompilationInfo, GpuCompilationMessage } from './messages.ts';
import { shaderOf, type Shader } from './shader.ts';

export const LANGUAGE_FEATURES: readonly string[] = [
  'immediate_address_space',
  'linear_indexing',
  'packed_4x8_integer_dot_product',
  'pointer_composite_access',
  'readonly_and_readwrite_storage_textures',
  'subgroup_id',
  'uniform_buffer_standard_layout',
  'unrestricted_pointer_parameters',
];

/** The device feature behind each extension that a shader may enable. */
const EXTENSIONS = new Map([
  ['f16', 'shader-f16'],
  ['subgroups', 'subgroups'],
]);

export class GpuShaderModule extends GpuObject implements GPUShaderModule {
  #shader: Shader | undefined;
  readonly #messages: GpuCompilationMessage[] = [];

  constructor(context: Context, descriptor: GPUShaderModuleDescriptor) {
    super(context, descriptor);
    if (descriptor.code === undefined) throw new TypeError('a shader module needs its code');
    const code = String(descriptor.code);
    this.initialise('createShaderModule', () => {
      try {
        this.#shader = shaderOf(code, this.label);
        for (const each of this.#shader.reflection.directives) checkDirective(context, each);
      } catch (error) {
        if (!(error instanceof WgslError)) throw error;
        this.#messages.push(new GpuCompilationMessage(error, code));
        refuse(error.message);
      }
    });
  }

  get __brand(): 'GPUShaderModule' {
    return 'GPUShaderModule';
  }

  async getCompilationInfo(): Promise<GPUCompilationInfo> {
    return new GpuCompilationInfo([...this.#messages]);
  }

  shaderOn(context: Context): Shader {
    this.checkUsableOn(context);
    return this.#shader!;
  }
}

function checkDirective({ features }: Context, { kind, name, at }: Directive): void {
  const feature = EXTENSIONS.get(name);
  if (kind === 'requires' ? !LANGUAGE_FEATURES.includes(name) : !feature)
    throw new WgslError(at, `isobit/webgpu has no extension '${name}'`);
  if (kind === 'enable' && !features.has(feature!))
    throw new WgslError(at, `'${name}' needs a device with the feature ${feature}`);
}
