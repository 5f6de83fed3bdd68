import { IsobitError } from '@isobit/ir';
import { WgslError, type EntryInterface } from '@isobit/wgsl';
import type { Context } from '../base/context.ts';
import { checkAtMost, Refusal, refusalOf, refuse } from '../base/errors.ts';
import { GpuObject } from '../base/object.ts';
import { finite, instance, size32 } from '../base/webidl.ts';
import {
  GpuBindGroupLayout,
  GpuPipelineLayout,
  groupShapeOf,
  type PipelineShape,
} from '../binding/layouts.ts';
import { overridesFor } from './constants.ts';
import { automaticLayout, checkLayout } from './shader-layout.ts';
import { GpuShaderModule } from './shader-module.ts';
import type { Shader, ShaderKernel } from './shader.ts';

/** What a valid pipeline runs. */
export interface Stage extends EntryInterface {
  readonly layout: PipelineShape;
  /** Set if the layout is automatic. */
  readonly owner: object | undefined;
  readonly kernel: ShaderKernel;
  kernelWithBoundUniforms(): ShaderKernel;
}

export class GpuComputePipeline extends GpuObject implements GPUComputePipeline {
  #stage: Stage | undefined;

  /** It reports nothing, as its caller may have a promise to reject instead. */
  constructor(context: Context, descriptor: GPUComputePipelineDescriptor) {
    super(context, descriptor);
    const { layout: given, compute } = descriptor;
    const layout = given === 'auto' ? undefined : instance('layout', given, GpuPipelineLayout);
    const module = instance('compute.module', compute?.module, GpuShaderModule);
    const constants = new Map(
      Object.entries(compute.constants ?? {}).map(([key, value]) => [key, finite(key, value)]),
    );
    const build = (): void => {
      const shader = module.shaderOn(context);
      const entry = entryIn(shader, compute.entryPoint);
      this.#stage = translating(() => stageOf(context, shader, entry, constants, layout));
    };
    this.invalidate(refusalOf(this.labelled('createComputePipeline'), build));
  }

  get __brand(): 'GPUComputePipeline' {
    return 'GPUComputePipeline';
  }

  getBindGroupLayout(index: number): GPUBindGroupLayout {
    const [{ context }, group] = [this, size32('index', index)];
    return new GpuBindGroupLayout(context, {}, 'getBindGroupLayout', () => {
      const { layout, owner } = this.stageOn(context);
      checkAtMost('index', group, context.limits.maxBindGroups - 1);
      return layout.groups[group] ?? groupShapeOf(context, [], owner);
    });
  }

  stageOn(context: Context): Stage {
    this.checkUsableOn(context);
    return this.#stage!;
  }
}

function entryIn({ reflection: { entries } }: Shader, name: string | undefined): string {
  const listed = entries.join(', ') || 'none';
  if (name === undefined)
    return entries.length === 1 ? entries[0] : refuse(`name one @compute entryPoint of: ${listed}`);
  return entries.includes(name)
    ? name
    : refuse(`there is no @compute function ${JSON.stringify(name)}; the shader has ${listed}`);
}

/** A shader that we cannot compile may still be valid, which WebGPU calls an internal error. */
function translating<R>(work: () => R): R {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof IsobitError)) throw error;
    const isInvalid = error instanceof WgslError && !error.isOverLimit;
    throw new Refusal(error.message, isInvalid ? 'validation' : 'internal');
  }
}

function stageOf(
  context: Context,
  shader: Shader,
  entry: string,
  constants: ReadonlyMap<string, number>,
  given: GpuPipelineLayout | undefined,
): Stage {
  const overrides = overridesFor(shader.reflection, entry, constants);
  const needs = shader.reflection.interfaceOf(entry, overrides);
  const owner = given ? undefined : {};
  const layout = given?.shapeOn(context) ?? automaticLayout(context, needs, owner!);
  if (given) checkLayout(layout, needs);
  checkWorkgroup(context, needs);
  const kernel = shader.kernel(entry, overrides);
  // One with textures is planned once their formats are known.
  if (!kernel.host!.textures) context.engine.planOf(kernel);
  const kernelWithBoundUniforms = (): ShaderKernel => shader.kernel(entry, overrides, true);
  return { ...needs, layout, owner, kernel, kernelWithBoundUniforms };
}

function checkWorkgroup({ limits }: Context, { workgroup, workgroupBytes }: EntryInterface): void {
  const [x, y = 1, z = 1] = workgroup;
  const needs = {
    maxComputeWorkgroupSizeX: x,
    maxComputeWorkgroupSizeY: y,
    maxComputeWorkgroupSizeZ: z,
    maxComputeInvocationsPerWorkgroup: x * y * z,
    maxComputeWorkgroupStorageSize: workgroupBytes,
  };
  for (const [limit, needed] of Object.entries(needs) as [keyof typeof needs, number][]) {
    if (needed > limits[limit])
      refuse(`the shader needs a ${limit} of ${needed}, and the device has ${limits[limit]}`);
  }
}
