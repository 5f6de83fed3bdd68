/** A misuse would fail the whole device, so these look first. They leave no error flagged. */
import { InputError, type Direction, type TextureShape } from '@isobit/ir';
import type { Gl } from '../device/context.ts';
import type { Painter } from '../device/painter.ts';
import { TEXEL_BYTES } from '../layout.ts';
import { whileAttached, withStaging } from './bindings.ts';

const CHANNELS = ['RED', 'GREEN', 'BLUE', 'ALPHA'] as const;
const FORMATS = ['RED', 'RG', 'RGB', 'RGBA'] as const;
const INTEGERS: Record<number, 'BYTE' | 'SHORT' | 'INT'> = { 8: 'BYTE', 16: 'SHORT', 32: 'INT' };

const classOf = (object: unknown): string => Object.prototype.toString.call(object).slice(8, -1);
const wasRefused = (gl: Gl): boolean => gl.getError() !== gl.NO_ERROR;

function requireOwn(object: unknown, kind: 'Buffer' | 'Texture', isLive: () => boolean): void {
  const name = `WebGL${kind}`;
  if (classOf(object) !== name)
    throw new InputError(
      `this engine runs on WebGL2, so it needs a ${name}, not ${classOf(object)}`,
    );
  if (!isLive())
    throw new InputError(`the ${name} is deleted, has no storage yet, or is from another context`);
}

export function checkBuffer(gl: Gl, buffer: WebGLBuffer): number {
  requireOwn(buffer, 'Buffer', () => gl.isBuffer(buffer));
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
  if (wasRefused(gl))
    throw new InputError('WebGL lets no other data in or out of an ELEMENT_ARRAY_BUFFER');
  return gl.getBufferParameter(gl.PIXEL_PACK_BUFFER, gl.BUFFER_SIZE) as number;
}

export function checkTexture(
  painter: Painter,
  texture: WebGLTexture,
  width: number,
  height: number,
  direction: Direction,
): TextureShape {
  const { gl } = painter;
  requireOwn(texture, 'Texture', () => gl.isTexture(texture));
  gl.bindTexture(gl.TEXTURE_2D, texture);
  if (wasRefused(gl)) throw new InputError('the WebGLTexture must be a TEXTURE_2D');
  return whileAttached(painter, texture, () => {
    const { scalar, channels, format, type } =
      (direction === 'import' && attachedDepth(gl)) || attachedFormat(gl);
    // WebGL cannot tell a texture's size, but it refuses to update nothing beyond the far corner.
    withStaging(gl, TEXEL_BYTES, () =>
      gl.texSubImage2D(gl.TEXTURE_2D, 0, width, height, 0, 0, format, type, 0),
    );
    if (wasRefused(gl)) throw new InputError(`the texture is smaller than ${width} by ${height}`);
    if (direction === 'export') requireDrawable(gl, scalar);
    return { width, height, scalar, channels };
  });
}

export function requireFloatTargets(gl: Gl): void {
  if (gl.getExtension('EXT_color_buffer_float')) return;
  throw new InputError(
    'this context cannot draw on float textures; export the buffer as u32, and use uintBitsToFloat',
  );
}

function requireDrawable(gl: Gl, scalar: TextureShape['scalar']): void {
  const isComplete = (): boolean =>
    gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
  if (isComplete()) return;
  if (scalar === 'f32') requireFloatTargets(gl);
  if (isComplete()) return;
  throw new InputError("WebGL2 cannot draw on the texture's format; use one of 1, 2 or 4 channels");
}

/** With the `format` and `type` that an upload to the attached texture would take. */
type Attached = Pick<TextureShape, 'scalar' | 'channels'> & { format: GLenum; type: GLenum };

const ask = (gl: Gl, name: GLenum): number =>
  gl.getFramebufferAttachmentParameter(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, name) as number;

function attachedDepth(gl: Gl): Attached | undefined {
  const bits = ask(gl, gl.FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
  if (!bits || ask(gl, gl.FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE)) return undefined;
  const type = bits === 32 ? gl.FLOAT : gl.UNSIGNED_INT;
  return { scalar: 'f32', channels: 1, format: gl.DEPTH_COMPONENT, type };
}

function attachedFormat(gl: Gl): Attached {
  const sizes = CHANNELS.map((name) => ask(gl, gl[`FRAMEBUFFER_ATTACHMENT_${name}_SIZE`]));
  const kind = ask(gl, gl.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
  const [bits] = sizes;
  const channels = sizes.filter((size) => size > 0).length;
  const isPlain = !wasRefused(gl) && bits in INTEGERS && sizes[channels - 1] === bits;
  const format = FORMATS[channels - 1];
  if (isPlain && (kind === gl.FLOAT || (kind === gl.UNSIGNED_NORMALIZED && bits === 8))) {
    const type = kind === gl.FLOAT ? gl.FLOAT : gl.UNSIGNED_BYTE;
    return { scalar: 'f32', channels, format: gl[format], type };
  }
  if (isPlain && (kind === gl.INT || kind === gl.UNSIGNED_INT)) {
    const [scalar, sign] =
      kind === gl.INT ? (['i32', ''] as const) : (['u32', 'UNSIGNED_'] as const);
    return {
      scalar,
      channels,
      format: gl[`${format}_INTEGER`],
      type: gl[`${sign}${INTEGERS[bits]}`],
    };
  }
  throw new InputError('the texture must have storage, of floats, integers or normalised bytes');
}
