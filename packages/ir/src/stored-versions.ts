/** Brings a kernel that was stored in an older format up to date. */
import { hazardsOf } from './hazards.ts';
import type { HostBuffer, HostInterface } from './host-interface.ts';
import type { Kernel, Memory } from './nodes.ts';
import { elementShapeOf, type Shape } from './shapes.ts';

type OldMemory = Memory & Omit<HostBuffer, 'name'> & { readonly why?: string };

interface OldKernel extends Kernel, Omit<HostInterface, 'buffers'> {
  readonly memories: readonly OldMemory[];
  /** A shader's body with free stores and atomics, beside the one that was lowered for WebGL2. */
  readonly scheduled?: Pick<OldKernel, 'memories' | 'body'>;
  readonly bindings?: readonly { readonly name: string; readonly shape: Shape }[];
}

/**
 * Version 2 keeps the host's interface among the kernel's own fields. Version 1 does too, and has the
 * shapes of elements only in a shader's bindings, and none for the builder's.
 */
export function fromVersion2({ scheduled, composites, unused, ...old }: OldKernel): Kernel {
  const { memories: mixedUp, body } = scheduled ?? old;
  const buffers: HostBuffer[] = [];
  const memories = mixedUp.map(({ mixed, shape: own, declared, why: _why, ...memory }) => {
    const binding = old.bindings?.find(({ name }) => name === memory.name);
    const shape =
      own ?? (binding && memory.space === 'buffer' ? elementShapeOf(binding.shape) : undefined);
    if (mixed || shape || declared) buffers.push({ name: memory.name, mixed, shape, declared });
    return memory as Memory;
  });
  const kernel = { ...old, memories, body, host: { composites, unused, buffers } };
  if (!old.bindings) return kernel;
  const reports = { backends: ['webgpu', 'webgl2', 'cpu'], hazards: hazardsOf(kernel) };
  return { ...kernel, ...reports };
}
