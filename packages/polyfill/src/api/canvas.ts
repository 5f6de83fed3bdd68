/** Some libraries configure a canvas even if they only compute. That works, and drawing on it says why not. */
import { NO_RENDERING } from '../commands/rendering.ts';

type Canvas = HTMLCanvasElement | OffscreenCanvas;

export class GpuCanvasContext implements GPUCanvasContext {
  declare readonly __brand: 'GPUCanvasContext';
  readonly canvas: Canvas;
  #configuration: GPUCanvasConfigurationOut | null = null;

  constructor(canvas: Canvas) {
    this.canvas = canvas;
  }

  configure(given: GPUCanvasConfiguration): undefined {
    const viewFormats = [...(given.viewFormats ?? [])];
    this.#configuration = {
      usage: 0x10,
      colorSpace: 'srgb',
      alphaMode: 'opaque',
      ...given,
      viewFormats,
    };
  }

  unconfigure(): undefined {
    this.#configuration = null;
  }

  getConfiguration(): GPUCanvasConfigurationOut | null {
    return this.#configuration;
  }

  getCurrentTexture(): GPUTexture {
    throw new DOMException(NO_RENDERING, 'NotSupportedError');
  }
}

const contexts = new WeakMap<Canvas, GpuCanvasContext>();

export function installCanvasContext(): void {
  for (const Class of [globalThis.HTMLCanvasElement, globalThis.OffscreenCanvas]) {
    const prototype: { getContext(...args: unknown[]): unknown } | undefined = Class?.prototype;
    if (!prototype) continue;
    const { getContext } = prototype;
    prototype.getContext = function (this: Canvas, ...args) {
      if (args[0] !== 'webgpu') return getContext.apply(this, args);
      if (!contexts.has(this)) contexts.set(this, new GpuCanvasContext(this));
      return contexts.get(this);
    };
  }
}
