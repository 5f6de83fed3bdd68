/** WebGPU with no library: shaders that know their sizes fit, over buffers that are reused. */
import { SOFTENING, type Entrant, type Session } from '../entrant.ts';

const GROUP = 64;
/** Vectors that one invocation adds up. */
const SHARE = 32;

const ENTRY = `@compute @workgroup_size(${GROUP})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u)`;

const UNARY = `
@group(0) @binding(0) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(1) var<storage> x: array<vec4f>;`;

const MAP = `${UNARY}
@group(0) @binding(2) var<storage> y: array<vec4f>;
${ENTRY} {
  let difference = x[id.x] - y[id.x];
  out[id.x] = difference * difference;
}`;

const TOTALS = `
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@group(0) @binding(1) var<storage> x: array<vec4f>;
fn share(first: u32, step: u32) -> f32 {
  var total = vec4f();
  let end = min(first + ${SHARE} * step, arrayLength(&x));
  for (var k = first; k < end; k += step) { total += x[k]; }
  return dot(total, vec4f(1));
}`;

const PULL = `${UNARY}
fn pull(own: vec3f, other: vec4f) -> vec3f {
  let apart = other.xyz - own;
  let inverse = inverseSqrt(dot(apart, apart) + ${SOFTENING});
  return apart * (other.w * inverse * inverse * inverse);
}`;

/** Hardware favours the first style, and software drivers the second. */
const STYLES = {
  'workgroup memory': {
    vectorsPerTotal: GROUP * SHARE,
    reduce: `${TOTALS}
var<workgroup> totals: array<f32, ${GROUP}>;
${ENTRY} {
  totals[local.x] = share((id.x - local.x) * ${SHARE} + local.x, ${GROUP});
  for (var half = ${GROUP / 2}u; half > 0; half /= 2) {
    workgroupBarrier();
    if (local.x < half) { totals[local.x] += totals[local.x + half]; }
  }
  if (local.x == 0) { out[id.x / ${GROUP}] = totals[0]; }
}`,
    nBody: `${PULL}
var<workgroup> tile: array<vec4f, ${GROUP}>;
${ENTRY} {
  let own = x[id.x].xyz;
  var total = vec3f();
  for (var first = 0u; first < arrayLength(&x); first += ${GROUP}) {
    tile[local.x] = x[first + local.x];
    workgroupBarrier();
    for (var k = 0u; k < ${GROUP}; k++) { total += pull(own, tile[k]); }
    workgroupBarrier();
  }
  out[id.x] = vec4f(total, 0);
}`,
  },
  'no barriers': {
    vectorsPerTotal: SHARE,
    reduce: `${TOTALS}
${ENTRY} {
  if (id.x < arrayLength(&out)) { out[id.x] = share(id.x * ${SHARE}, 1); }
}`,
    nBody: `${PULL}
${ENTRY} {
  let own = x[id.x].xyz;
  var total = vec3f();
  for (var k = 0u; k < arrayLength(&x); k++) { total += pull(own, x[k]); }
  out[id.x] = vec4f(total, 0);
}`,
  },
};

type Style = keyof typeof STYLES;

function sessionOf(device: GPUDevice, style: Style): Session<GPUBuffer> {
  const { vectorsPerTotal, ...shaders } = STYLES[style];
  const pipelines = new Map<string, GPUComputePipeline>();
  const groups = new Map<string, GPUBindGroup>();
  const idle: GPUBuffer[] = [];
  let made = 0;
  let open: { encoder: GPUCommandEncoder; pass: GPUComputePassEncoder } | undefined;

  function take(size: number): GPUBuffer {
    const position = idle.findLastIndex((buffer) => buffer.size === size);
    if (position >= 0) return idle.splice(position, 1)[0];
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return device.createBuffer({ label: String(made++), size, usage });
  }

  function dispatch(
    code: string,
    invocations: number,
    bytes: number,
    inputs: GPUBuffer[],
  ): GPUBuffer {
    if (!pipelines.has(code)) {
      const compute = { module: device.createShaderModule({ code }) };
      const label = String(made++);
      pipelines.set(code, device.createComputePipeline({ label, layout: 'auto', compute }));
    }
    const [pipeline, buffers] = [pipelines.get(code)!, [take(bytes), ...inputs]];
    const key = [pipeline, ...buffers].map(({ label }) => label).join();
    if (!groups.has(key)) {
      const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
      groups.set(key, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    }
    if (!open) {
      const encoder = device.createCommandEncoder();
      open = { encoder, pass: encoder.beginComputePass() };
    }
    open.pass.setPipeline(pipeline);
    open.pass.setBindGroup(0, groups.get(key)!);
    open.pass.dispatchWorkgroups(Math.ceil(invocations / GROUP));
    return buffers[0];
  }

  function reduce(x: GPUBuffer): GPUBuffer {
    const totals = Math.ceil(x.size / 16 / vectorsPerTotal);
    const invocations = (totals * vectorsPerTotal) / SHARE;
    const out = dispatch(shaders.reduce, invocations, 16 * Math.ceil(totals / 4), [x]);
    if (totals === 1) return out;
    const total = reduce(out);
    idle.push(out);
    return total;
  }

  const stagingFor = (size: number): GPUBuffer =>
    device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const first = stagingFor(4);

  async function read(buffer: GPUBuffer, staging: GPUBuffer): Promise<Float32Array> {
    open?.pass.end();
    const encoder = open?.encoder ?? device.createCommandEncoder();
    open = undefined;
    encoder.copyBufferToBuffer(buffer, 0, staging, 0, staging.size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const floats = new Float32Array(staging.getMappedRange().slice());
    staging.unmap();
    return floats;
  }

  return {
    upload(data) {
      const buffer = take(data.byteLength);
      device.queue.writeBuffer(buffer, 0, data);
      return buffer;
    },
    map: (x, y) => dispatch(MAP, x.size / 16, x.size, [x, y]),
    reduce,
    nBody: (x) => dispatch(shaders.nBody, x.size / 16, x.size, [x]),
    settle: (buffer) => read(buffer, first),
    read: (buffer) => read(buffer, stagingFor(buffer.size)),
    release: (buffer) => void idle.push(buffer),
  };
}

export const handWrittenWgsl = (Object.keys(STYLES) as Style[]).map((style): Entrant => ({
  name: `WGSL with ${style}`,
  kind: 'by hand',
  apis: ['webgpu'],
  load: async () => async () => {
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
    return sessionOf(await adapter!.requestDevice(), style);
  },
}));
