/** Binds the caller's objects, and the buffers that stage their data, for a while. */
import type { Gl } from '../device/context.ts';
import type { Painter } from '../device/painter.ts';

/** Makes the caller's texture the only render target. Left attached, it could not be freed. */
export function whileAttached<T>(painter: Painter, texture: WebGLTexture, work: () => T): T {
  const { gl } = painter;
  const attach = (target: WebGLTexture | null): void =>
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, target, 0);
  painter.attach([null], 0);
  attach(texture);
  try {
    return work();
  } finally {
    attach(null);
  }
}

/** Lends an empty buffer, which is bound to `PIXEL_UNPACK_BUFFER`. */
export function withStaging<T>(gl: Gl, bytes: number, work: (staging: WebGLBuffer) => T): T {
  const staging = gl.createBuffer();
  gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, staging);
  gl.bufferData(gl.PIXEL_UNPACK_BUFFER, bytes, gl.STREAM_COPY);
  try {
    return work(staging);
  } finally {
    gl.deleteBuffer(staging);
  }
}
