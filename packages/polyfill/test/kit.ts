import { BufferUsage, MapMode } from '../src/base/flags.ts';
import { createGpu } from '../src/index.ts';

export const {
  MAP_READ,
  MAP_WRITE,
  COPY_SRC,
  COPY_DST,
  UNIFORM,
  STORAGE,
  INDIRECT,
  QUERY_RESOLVE,
} = BufferUsage;

export async function openDevice(options = {}, descriptor = {}) {
  const adapter = await createGpu({ backend: 'cpu', threads: 2, ...options }).requestAdapter();
  return adapter.requestDevice({ requiredFeatures: [...adapter.features], ...descriptor });
}

export function bufferOf(device, data, usage = STORAGE) {
  const buffer = device.createBuffer({ size: data.byteLength, usage: usage | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

export function submit(device, encode) {
  const encoder = device.createCommandEncoder();
  encode(encoder);
  device.queue.submit([encoder.finish()]);
}

export async function read(device, source, Typed = Uint32Array) {
  const staging = device.createBuffer({ size: source.size, usage: MAP_READ | COPY_DST });
  submit(device, (encoder) => encoder.copyBufferToBuffer(source, 0, staging, 0, source.size));
  await staging.mapAsync(MapMode.READ);
  const values = [...new Typed(staging.getMappedRange())];
  staging.destroy();
  return values;
}

export function pipelineOf(device, code, compute = {}, layout = 'auto') {
  const module = device.createShaderModule({ code });
  return device.createComputePipeline({ layout, compute: { module, ...compute } });
}

/** `groups` is a list of counts, or a buffer that holds them. */
export function dispatch(device, encoder, pipeline, resources, groups = [1], offsets = []) {
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const layout = pipeline.getBindGroupLayout(0);
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }), offsets);
  if (Array.isArray(groups)) pass.dispatchWorkgroups(...groups);
  else pass.dispatchWorkgroupsIndirect(groups, 0);
  pass.end();
}

export const run = (device, ...given) =>
  submit(device, (encoder) => dispatch(device, encoder, ...given));

export function errorOf(device, calls, filter = 'validation') {
  device.pushErrorScope(filter);
  calls();
  return device.popErrorScope();
}

export const count = (length, value = (k) => k) => Array.from({ length }, (_, k) => value(k));
