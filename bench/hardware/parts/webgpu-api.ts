/** Plain WebGPU programs, on the driver itself and through `isobit/webgpu` on the same driver. */
import { seededRandom } from '@isobit/engine';
import { deepStrictEqual, ok } from 'node:assert';
import { createGpu } from '../../../src/webgpu.ts';
import { deviceName } from '../../device-name.ts';
import { TILED_MATMUL } from '../../workloads/cooperating.ts';
import type { Part } from '../rig.ts';

const RESAMPLE = `
  @group(0) @binding(0) var source: texture_2d<f32>;
  @group(0) @binding(1) var modes: sampler;
  @group(0) @binding(2) var turned: texture_storage_2d<rgba8unorm, write>;

  @compute @workgroup_size(16, 16)
  fn turn(@builtin(global_invocation_id) id: vec3u) {
    let at = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(turned));
    let there = vec2f(0.8 * at.x + 0.1 * at.y, 0.8 * at.y - 0.1 * at.x) + 0.1;
    textureStore(turned, id.xy, textureSampleLevel(source, modes, there, 0.0));
  }`;

/** Each makes a square of `side` × `side` words, with workgroups of 16 × 16. */
interface Program {
  readonly code: string;
  /** How the result is read, and how far from the driver's own it may be. */
  readonly Numbers: Float32ArrayConstructor | Uint8ArrayConstructor;
  readonly tolerance: number;
  readonly side: number;
  bind(device: GPUDevice, side: number): Bound;
}

interface Bound {
  readonly resources: GPUBindingResource[];
  copyResult(encoder: GPUCommandEncoder, target: GPUBuffer): void;
}

function matrices(device: GPUDevice, side: number): Bound {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const factor = Float32Array.from({ length: side * side }, (_, k) => 1 + (k % 7));
  const contents = [factor, factor, factor, Uint32Array.of(side, side, side, 0)];
  const resources = contents.map((data, binding) => {
    const usage = (binding < 3 ? STORAGE | COPY_SRC : UNIFORM) | COPY_DST;
    const buffer = device.createBuffer({ size: data.byteLength, usage });
    device.queue.writeBuffer(buffer, 0, data);
    return { buffer };
  });
  return {
    resources,
    copyResult: (encoder, target) =>
      encoder.copyBufferToBuffer(resources[2].buffer, 0, target, 0, target.size),
  };
}

function pictures(device: GPUDevice, side: number): Bound {
  const { TEXTURE_BINDING, STORAGE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const [size, layout, random] = [[side, side], { bytesPerRow: 4 * side }, seededRandom(1)];
  const [source, turned] = [TEXTURE_BINDING | COPY_DST, STORAGE_BINDING | COPY_SRC].map((usage) =>
    device.createTexture({ size, format: 'rgba8unorm', usage }),
  );
  const texels = new Uint8Array(4 * side * side).map(() => 256 * random());
  device.queue.writeTexture({ texture: source }, texels, layout, size);
  const modes = device.createSampler({ magFilter: 'linear', minFilter: 'linear' });
  return {
    resources: [source.createView(), modes, turned.createView()],
    copyResult: (encoder, buffer) =>
      encoder.copyTextureToBuffer({ texture: turned }, { buffer, ...layout }, size),
  };
}

function prepare(device: GPUDevice, { code, side, bind }: Program) {
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const { resources, copyResult } = bind(device, side);
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  function submit(encode: (encoder: GPUCommandEncoder) => void): void {
    const encoder = device.createCommandEncoder();
    encode(encoder);
    device.queue.submit([encoder.finish()]);
  }
  const queue = (): void =>
    submit((encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(side / 16, side / 16);
      pass.end();
    });
  async function result(): Promise<ArrayBuffer> {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const staging = device.createBuffer({ size: 4 * side * side, usage });
    queue();
    submit((encoder) => copyResult(encoder, staging));
    await staging.mapAsync(GPUMapMode.READ);
    return staging.getMappedRange().slice(0);
  }
  return { queue, result, wait: () => device.queue.onSubmittedWorkDone() };
}

const deviceOf = async (gpu: GPU): Promise<GPUDevice> =>
  (await gpu.requestAdapter({ powerPreference: 'high-performance' }))!.requestDevice();

export const besideNativeApi: Part = async (rig) => {
  const where = deviceName(await rig.open('webgpu'));
  const devices = [
    await deviceOf(createGpu({ backend: 'webgpu' })),
    await deviceOf(createGpu({ backend: 'cpu' })),
    await deviceOf(await rig.nativeGpu()),
  ];
  const programs: Record<string, Program> = {
    'tiled matmul': {
      code: TILED_MATMUL,
      bind: matrices,
      side: rig.size(64, 1024),
      Numbers: Float32Array,
      tolerance: 0,
    },
    // A driver's own filter has coarse weights.
    'bilinear sampling': {
      code: RESAMPLE,
      bind: pictures,
      side: rig.size(64, 2048),
      Numbers: Uint8Array,
      tolerance: 4,
    },
  };
  for (const [name, program] of Object.entries(programs)) {
    const what = `${name} through isobit/webgpu, ${where}`;
    const [ours, cpu, native] = devices.map((device) => prepare(device, program));
    const [found, onCpu, theirs] = (
      await Promise.all([ours, cpu, native].map(({ result }) => result()))
    ).map((bytes) => new program.Numbers(bytes));
    deepStrictEqual(found, onCpu, `${what} differs from the CPU`);
    const isNear = (x: number, k: number): boolean => Math.abs(x - theirs[k]) <= program.tolerance;
    ok(found.some(Boolean) && found.every(isNear), `${what} differs from the driver's own`);
    const [own, peer] = await rig.race([
      rig.repeated('isobit', ours.queue, ours.wait),
      rig.repeated('Dawn', native.queue, native.wait),
    ]);
    rig.report.speedUp(`${what}: beside Dawn`, own, peer);
  }
};
