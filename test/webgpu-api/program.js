/** An ordinary WebGPU program, which never destroys its device. */
async function squares(length) {
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice();
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var<storage, read_write> out: array<u32>;
      @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        out[id.x] = id.x * id.x;
      }`,
  });
  const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
  const size = 4 * length;
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const buffer = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const result = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  const entries = [{ binding: 0, resource: { buffer } }];
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(length / 256);
  pass.end();
  encoder.copyBufferToBuffer(buffer, 0, result, 0, size);
  device.queue.submit([encoder.finish()]);
  await result.mapAsync(GPUMapMode.READ);
  const isRight = new Uint32Array(result.getMappedRange()).every(
    (word, k) => word === Math.imul(k, k) >>> 0,
  );
  const { vendor, device: backend } = adapter.info;
  const who = vendor === 'isobit' ? backend : 'native';
  return `${who} ${isRight && buffer instanceof GPUBuffer ? 'is right' : 'is wrong'}`;
}

globalThis.outcome = squares(globalThis.elements ?? 1024).catch(String);
