/** A renderer's side of each API, written with no help from isobit. */
import { createEngine } from 'isobit';
import { resetState } from '../../../packages/webgl2/src/device/state.ts';
import { makeAwkward, snapshotsOf } from '../../../packages/webgl2/test/gl-state.ts';

/** By WebGPU's name: the array that uploads it, its channels, and WebGL's three names for it. */
const FORMATS = {
  r32float: [Float32Array, 1, 'R32F', 'RED', 'FLOAT'],
  rg32float: [Float32Array, 2, 'RG32F', 'RG', 'FLOAT'],
  rgba32float: [Float32Array, 4, 'RGBA32F', 'RGBA', 'FLOAT'],
  r16float: [Uint16Array, 1, 'R16F', 'RED', 'HALF_FLOAT'],
  rgba8unorm: [Uint8Array, 4, 'RGBA8', 'RGBA', 'UNSIGNED_BYTE'],
  r32uint: [Uint32Array, 1, 'R32UI', 'RED_INTEGER', 'UNSIGNED_INT'],
  rgba32sint: [Int32Array, 4, 'RGBA32I', 'RGBA_INTEGER', 'INT'],
  depth16unorm: [Uint16Array, 1, 'DEPTH_COMPONENT16', 'DEPTH_COMPONENT', 'UNSIGNED_SHORT'],
};

function texelsOf(format, width, height, values) {
  const [Typed, channels] = FORMATS[format];
  const texels = new Typed(width * height * channels);
  texels.set(values);
  return texels;
}

/** Counts the calls by which data could reach the host. */
function countCalls(prototype, name) {
  const real = prototype[name];
  const counter = { calls: 0 };
  prototype[name] = function (...args) {
    counter.calls++;
    return real.apply(this, args);
  };
  return counter;
}

async function webgpu() {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const complaints = [];
  device.addEventListener('uncapturederror', ({ error }) => complaints.push(error.message));
  const { COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  async function download(size, copy) {
    const staging = device.createBuffer({ size, usage: COPY_DST | MAP_READ });
    const encoder = device.createCommandEncoder();
    copy(encoder, staging);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    return staging.getMappedRange();
  }
  const owner = {
    sharing: { device },
    complaints,
    hostReads: countCalls(GPUBuffer.prototype, 'mapAsync'),
    lose: () => device.destroy(),
    lend: (work) => work(),
    writeBuffer: (buffer, data) => device.queue.writeBuffer(buffer, 0, data),
    buffer(data) {
      const buffer = device.createBuffer({ size: data.byteLength, usage: COPY_SRC | COPY_DST });
      owner.writeBuffer(buffer, data);
      return buffer;
    },
    texture(format, width, height, values) {
      const texels = texelsOf(format, width, height, values);
      const usage = 0x17;
      const texture = device.createTexture({ size: [width, height], format, usage });
      const bytesPerRow = texels.byteLength / height;
      device.queue.writeTexture({ texture }, texels, { bytesPerRow }, [width, height]);
      return texture;
    },
    readBuffer: (buffer) =>
      download(buffer.size, (encoder, to) => encoder.copyBufferToBuffer(buffer, 0, to, 0, to.size)),
    async readTexture({ texture, width, height }, format) {
      const [Typed, channels] = FORMATS[format];
      const bytesPerRow = Math.ceil((width * channels * Typed.BYTES_PER_ELEMENT) / 256) * 256;
      const bytes = await download(bytesPerRow * height, (encoder, buffer) =>
        encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]),
      );
      return Array.from({ length: height }, (_, row) => [
        ...new Typed(bytes, row * bytesPerRow, width * channels),
      ]).flat();
    },
  };
  return owner;
}

async function webgl2() {
  const gl = document.createElement('canvas').getContext('webgl2');
  const snapshot = snapshotsOf(gl);
  const complaints = [];
  const owner = {
    sharing: { context: gl },
    complaints,
    hostReads: countCalls(WebGL2RenderingContext.prototype, 'getBufferSubData'),
    lose: () => gl.getExtension('WEBGL_lose_context').loseContext(),
    /** Runs isobit's calls in a state that would spoil them, and notes what they change. */
    lend(work) {
      makeAwkward(gl);
      const before = snapshot();
      try {
        return work();
      } finally {
        snapshot().forEach((now, name) => now === before.get(name) || complaints.push(name));
        resetState(gl);
        gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
      }
    },
    writeBuffer(buffer, data) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferSubData(gl.ARRAY_BUFFER, 0, data);
    },
    buffer(data) {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.DYNAMIC_DRAW);
      return buffer;
    },
    /** It keeps the default filters, under which it is incomplete. */
    texture(format, width, height, values) {
      const [internal, layout, type] = FORMATS[format].slice(2).map((name) => gl[name]);
      const texture = gl.createTexture();
      const texels = texelsOf(format, width, height, values);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
      gl.texImage2D(gl.TEXTURE_2D, 0, internal, width, height, 0, layout, type, texels);
      return { texture, width, height };
    },
    readBuffer(buffer) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      const bytes = new Uint8Array(gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE));
      gl.getBufferSubData(gl.ARRAY_BUFFER, 0, bytes);
      return bytes.buffer;
    },
    readTexture({ texture, width, height }, format) {
      const [Typed, channels, , layout, type] = FORMATS[format];
      const texels = new Typed(4 * width * height);
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      const wide = layout.endsWith('INTEGER') ? gl.RGBA_INTEGER : gl.RGBA;
      gl.readPixels(0, 0, width, height, wide, gl[type], texels);
      return [...texels].filter((_, place) => place % 4 < channels);
    },
  };
  return owner;
}

export const openOwner = (api) => ({ webgpu, webgl2 })[api]();

/** Runs `work` with an owner and an engine on its device, and gives what went wrong as well. */
export async function sharing(api, options, work) {
  const owner = await openOwner(api);
  const engine = await createEngine({ ...owner.sharing, selfTest: false, ...options });
  const result = await work(owner, engine);
  await engine.finish();
  await engine.dispose();
  return { ...result, complaints: owner.complaints };
}
