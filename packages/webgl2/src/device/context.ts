import {
  restrict,
  SUBMIT_STEPS,
  UnavailableError,
  type DeviceInfo,
  type DeviceOptions,
  type Feature,
} from '@isobit/ir';
import { GLSL_TARGET } from '../glsl/operations.ts';
import { layoutFor, MOST_WORDS, TEXEL_BYTES } from '../layout.ts';

export type Gl = WebGL2RenderingContext;

export const TIMER_EXTENSION = 'EXT_disjoint_timer_query_webgl2';
const BLENDING_EXTENSIONS = ['EXT_color_buffer_float', 'EXT_float_blend'];
export const MOST_OUTPUTS = 8;
/** Browsers lose the context over a texture of a full gibibyte. */
const LARGEST_TEXTURE = 4 * MOST_WORDS - 0x400000;
const MOST_SAMPLERS = 32;
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|softpipe|software|basic render|\bwarp\b/i;

/** A context of our own. Nothing is ever drawn on its canvas. */
export function createContext(): Gl {
  const attributes: WebGLContextAttributes = {
    antialias: false,
    depth: false,
    powerPreference: 'high-performance',
  };
  // Some browsers have an OffscreenCanvas that cannot do WebGL.
  const gl =
    (globalThis.OffscreenCanvas && new OffscreenCanvas(1, 1).getContext('webgl2', attributes)) ??
    globalThis.document?.createElement('canvas').getContext('webgl2', attributes);
  if (gl) return gl;
  throw new UnavailableError(
    'WebGL2 is not available here: it needs a browser with WebGL2 enabled',
  );
}

export function describeContext(gl: Gl, options: DeviceOptions): DeviceInfo {
  const limit = (name: GLenum): number => gl.getParameter(name) as number;
  const renderer = gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL;
  const adapter = String(gl.getParameter(renderer ?? gl.RENDERER));
  const features: Feature[] = gl.getExtension(TIMER_EXTENSION)
    ? ['scatter', 'timestamps']
    : ['scatter'];
  if (options.fast && BLENDING_EXTENSIONS.every((name) => gl.getExtension(name)))
    features.push('blending');
  const viewport = (gl.getParameter(gl.MAX_VIEWPORT_DIMS) ?? []) as Int32Array;
  const limits = {
    bufferBytes: LARGEST_TEXTURE,
    bindingBytes: 4 * MOST_WORDS,
    // A pass keeps one sampler for itself.
    bindings: Math.min(limit(gl.MAX_TEXTURE_IMAGE_UNITS), MOST_SAMPLERS - 1) - 1,
    outputs: Math.min(limit(gl.MAX_DRAW_BUFFERS), MOST_OUTPUTS),
    gridSide: Math.min(limit(gl.MAX_TEXTURE_SIZE), ...viewport),
    workgroupSize: 0,
    workgroupBytes: 0,
    submitSteps: SUBMIT_STEPS,
  };
  const software = SOFTWARE.test(adapter);
  const info = restrict(
    {
      backend: 'webgl2',
      adapter,
      software,
      features,
      limits,
      target: GLSL_TARGET,
      threads: 1,
      readsOldContents: true,
    },
    options,
  );
  const { width, height, flatRows } = layoutFor(info.limits);
  const bindingBytes = width * flatRows * TEXEL_BYTES;
  const bufferBytes = width * height * TEXEL_BYTES * limit(gl.MAX_ARRAY_TEXTURE_LAYERS);
  return restrict(info, { limits: { bindingBytes, bufferBytes } });
}
