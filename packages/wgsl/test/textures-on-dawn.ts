/** Runs one shader with a texture `t`, a sampler `s`, and buffers `given` and `out`, on Dawn and on an engine. */
import { createTexture } from '@isobit/engine';
import { TEXTURE_FORMATS } from '@isobit/ir';
import { expect } from 'vitest';
import { fromWgsl } from '../src/index.ts';
import { heldDevice } from './harness.ts';

const [STORAGE, READ_BACK] = [0x80 | 0x4 | 0x8, 0x1 | 0x8];
const [COPIED, SAMPLED, STORED, DRAWN] = [0x1 | 0x2, 0x4, 0x8, 0x10];
const ROW_BYTES = 256;

/** Each invocation sees its own four floats as `a` and `b`, and gives a vector for each expression. */
export function shaderOf({ type, sampler = 'sampler', expressions = [], body = '' }) {
  const stores = expressions.map(
    (each, k) => `out[${expressions.length} * i + ${k}] = vec4f(${each});`,
  );
  return `
    @group(0) @binding(0) var t: ${type};
    @group(0) @binding(1) var s: ${sampler};
    @group(0) @binding(2) var<storage> given: array<vec4f>;
    @group(0) @binding(3) var<storage, read_write> out: array<vec4f>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x;
      let a = given[2 * i];
      let b = given[2 * i + 1];
      _ = out[0];
      ${body} ${stores.join('\n')}
    }`;
}

export function sizeAt({ size, dimension }, level) {
  return size.map((side, axis) =>
    axis < 2 || dimension === '3d' ? Math.max(side >> level, 1) : side,
  );
}

const outLength = ({ given, expressions = [0] }) => (given.length / 2) * expressions.length;

export async function onEngine(engine, trial) {
  const { format, size, dimension, levels, view, modes = {}, given } = trial;
  const whole = createTexture(engine, { format, size, dimension, mipLevelCount: levels.length });
  levels.forEach((bytes, mipLevel) => whole.write(bytes, { mipLevel }));
  const out = engine.allocate('f32', outLength(trial));
  const args = { t: whole.view(view), s: modes, given: engine.buffer(given), out };
  engine.run(fromWgsl(shaderOf(trial)), given.length / 8, args);
  return { out: await out.read(), bytes: new Uint8Array((await whole.read()).buffer) };
}

/** Depths of 32 bits cannot be copied in, so each layer is cleared to its first. */
function fill(device, texture, trial) {
  const { bytes } = TEXTURE_FORMATS[trial.format];
  trial.levels.forEach((data, mipLevel) => {
    const size = sizeAt(trial, mipLevel);
    const layout = { bytesPerRow: size[0] * bytes, rowsPerImage: size[1] };
    if (!/^depth(24|32)/.test(trial.format))
      return device.queue.writeTexture({ texture, mipLevel }, data, layout, size);
    const encoder = device.createCommandEncoder();
    const depthStencilAttachment = {
      view: texture.createView(),
      depthClearValue: new Float32Array(data.buffer)[0],
      depthLoadOp: 'clear',
      depthStoreOp: 'store',
    };
    encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment }).end();
    device.queue.submit([encoder.finish()]);
  });
}

export function texturesOnDawn(features) {
  const held = heldDevice(features);
  return async (trial) => {
    const { device } = held;
    const { format, size, dimension, levels, view = {}, modes, given, type } = trial;
    const isStored = type.includes('storage');
    device.pushErrorScope('validation');
    const texture = device.createTexture({
      format,
      size,
      dimension: dimension === '1d' || dimension === '3d' ? dimension : '2d',
      mipLevelCount: levels.length,
      viewFormats: view.format ? [view.format] : [],
      usage: COPIED | (isStored ? STORED : SAMPLED) | (format.startsWith('depth') ? DRAWN : 0),
    });
    fill(device, texture, trial);
    const [source, out] = [given.byteLength, 4 * outLength(trial)].map((bytes) =>
      device.createBuffer({ size: bytes, usage: STORAGE }),
    );
    device.queue.writeBuffer(source, 0, given);
    const module = device.createShaderModule({ code: shaderOf(trial) });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
    const entries = [
      texture.createView({ dimension, ...view }),
      modes && device.createSampler(modes),
      { buffer: source },
      { buffer: out },
    ].flatMap((resource, binding) => (resource ? { binding, resource } : []));

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.dispatchWorkgroups(given.length / 8);
    pass.end();
    const rows = size[1] * size[2];
    const copy = device.createBuffer({ size: rows * ROW_BYTES + out.size, usage: READ_BACK });
    const layout = { buffer: copy, bytesPerRow: ROW_BYTES, rowsPerImage: size[1] };
    if (isStored) encoder.copyTextureToBuffer({ texture }, layout, size);
    encoder.copyBufferToBuffer(out, 0, copy, rows * ROW_BYTES, out.size);
    device.queue.submit([encoder.finish()]);
    expect((await device.popErrorScope())?.message).toBeUndefined();

    await copy.mapAsync(1);
    const all = new Uint8Array(copy.getMappedRange().slice(0));
    const rowBytes = size[0] * TEXTURE_FORMATS[format].bytes;
    const byteAt = (_, at) => all[Math.floor(at / rowBytes) * ROW_BYTES + (at % rowBytes)];
    return {
      out: new Float32Array(all.buffer, rows * ROW_BYTES),
      bytes: new Uint8Array(rows * rowBytes).map(byteAt),
    };
  };
}
