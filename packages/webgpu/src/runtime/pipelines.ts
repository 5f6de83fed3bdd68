import type { Kernel } from '@isobit/ir';
import { plainRegions, type Arrangement, type Region } from '../wgsl/arrangement.ts';
import type { Params } from '../wgsl/params.ts';
import { buildShader } from '../wgsl/shader.ts';
import { COMPUTE_STAGE } from './flags.ts';
import { remembered } from './remembered.ts';

export interface Compiled {
  /** Absent until it has been built. */
  pipeline?: GPUComputePipeline;
  readonly params: Params;
  /** The layout of group 1. */
  readonly layout: GPUBindGroupLayout;
  /** Recent bind groups, by their buffers' ids: pooled buffers come round again. */
  readonly groups: Map<string, GPUBindGroup>;
}

interface Variants {
  readonly plain: readonly Region[];
  readonly compiled: Map<string, Compiled>;
}

/** Compiles each arrangement of a kernel once, and forgets it with the kernel. */
export class Pipelines {
  /** The layout of group 0, which is the same for every kernel. */
  readonly paramsLayout: GPUBindGroupLayout;
  readonly #device: GPUDevice;
  readonly #kernels = new WeakMap<Kernel, Variants>();
  readonly #ids = new WeakMap<GPUBuffer, number>();
  readonly #unbuilt: [Compiled, GPUComputePipelineDescriptor][] = [];
  #nextId = 0;

  constructor(device: GPUDevice) {
    this.#device = device;
    const buffer = { type: 'uniform', hasDynamicOffset: true } as const;
    this.paramsLayout = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: COMPUTE_STAGE, buffer }],
    });
  }

  plainRegions(kernel: Kernel): readonly Region[] {
    return this.#variants(kernel).plain;
  }

  compiled(kernel: Kernel, arrangement: Arrangement): Compiled {
    const { compiled } = this.#variants(kernel);
    const key = JSON.stringify(arrangement);
    if (!compiled.has(key)) compiled.set(key, this.#compile(kernel, arrangement));
    return compiled.get(key)!;
  }

  /** What makes the pipelines that are new, if any are. If it may wait, they compile side by side. */
  takeUnbuilt(): ((mayWait: boolean) => Promise<unknown> | undefined) | undefined {
    const unbuilt = this.#unbuilt.splice(0);
    if (unbuilt.length === 0) return undefined;
    return (mayWait) => {
      if (mayWait && unbuilt.length > 1) {
        return Promise.all(
          unbuilt.map(async ([compiled, descriptor]) => {
            compiled.pipeline = await this.#device.createComputePipelineAsync(descriptor);
          }),
        );
      }
      for (const [compiled, descriptor] of unbuilt)
        compiled.pipeline = this.#device.createComputePipeline(descriptor);
      return undefined;
    };
  }

  bindGroup({ layout, groups }: Compiled, buffers: readonly GPUBufferBinding[]): GPUBindGroup {
    const key = buffers.map(({ buffer, offset }) => [this.#idOf(buffer), offset]).join();
    return remembered(groups, key, () => {
      const entries = buffers.map((resource, binding) => ({ binding, resource }));
      return this.#device.createBindGroup({ layout, entries });
    });
  }

  #idOf(buffer: GPUBuffer): number {
    if (!this.#ids.has(buffer)) this.#ids.set(buffer, this.#nextId++);
    return this.#ids.get(buffer)!;
  }

  #variants(kernel: Kernel): Variants {
    if (!this.#kernels.has(kernel)) {
      this.#kernels.set(kernel, { plain: plainRegions(kernel), compiled: new Map() });
    }
    return this.#kernels.get(kernel)!;
  }

  #compile(kernel: Kernel, arrangement: Arrangement): Compiled {
    const device = this.#device;
    const label = kernel.name;
    const { code, params } = buildShader(kernel, arrangement);
    const types = arrangement.regions.flatMap(({ pages, writable }) =>
      Array<GPUBufferBindingType>(pages).fill(writable ? 'storage' : 'read-only-storage'),
    );
    if (arrangement.deviceCount) types.push('uniform');
    const layout = device.createBindGroupLayout({
      label,
      entries: types.map((type, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type },
      })),
    });
    const descriptor = {
      label,
      layout: device.createPipelineLayout({ bindGroupLayouts: [this.paramsLayout, layout] }),
      compute: { module: device.createShaderModule({ label, code }), entryPoint: 'main' },
    };
    const compiled = { params, layout, groups: new Map() };
    this.#unbuilt.push([compiled, descriptor]);
    return compiled;
  }
}
