/** A kernel from a JavaScript module, described as a shader's is. */
import {
  buffersOf,
  hostBufferOf,
  InputError,
  wordsIn,
  type Kernel,
  type NumericType,
} from '@isobit/ir';
import type { WgslBinding, WgslKernel } from '@isobit/wgsl';

export interface Binding extends WgslBinding {
  /** What the kernel wants a buffer to hold, where its plain numbers will not do. */
  readonly element?: NumericType;
  /** The elements that each invocation writes. */
  readonly slot?: number;
}

export interface Runnable extends WgslKernel {
  readonly bindings: readonly Binding[];
}

const UNBOUND = { group: undefined, binding: undefined };

function uniformsOf({ uniforms, host }: Kernel): Binding[] {
  const composites = host?.composites ?? [];
  const plain = uniforms
    .filter(({ name }) => !composites.some((whole) => whole.name === name.split('.')[0]))
    .map(({ name, type }) => ({ name, shape: type }));
  return [...plain, ...composites].map(({ name, shape }) => {
    const type = typeof shape === 'string' ? shape : 'a struct or matrix';
    return { ...UNBOUND, name, type, shape, role: 'uniform' };
  });
}

function buffersIn(kernel: Kernel): Binding[] {
  return buffersOf(kernel).flatMap((memory): Binding[] => {
    const { name, shape, packed: type = memory.type, contents } = hostBufferOf(kernel, memory.name);
    if (contents) return [];
    const element = shape ?? type;
    return [
      {
        ...UNBOUND,
        name,
        type: shape ? 'a buffer of structs' : `a buffer of ${type}`,
        shape: { element, length: 0, stride: wordsIn(element) },
        role: memory.access === 'input' ? 'read' : 'written',
        element: shape ? undefined : type,
        slot: 'slot' in memory ? memory.slot : 1,
      },
    ];
  });
}

export function runnable(file: string, kernels: readonly Kernel[]): Runnable {
  const [kernel] = kernels;
  if (kernels.length > 1) {
    const names = kernels.map(({ name }) => name).join(', ');
    throw new InputError(`${file} exports ${names}: choose one with --entry`);
  }
  if ('bindings' in kernel) return kernel as Runnable;
  if (kernel.host?.textures?.length)
    throw new InputError(`${file}: only a WGSL shader can be given textures from files`);
  const bindings = [...uniformsOf(kernel), ...buffersIn(kernel)];
  const rest = { textures: [], samplers: [], hazards: [] };
  return { ...kernel, ...rest, bindings } as unknown as Runnable;
}
