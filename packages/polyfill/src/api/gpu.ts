import { checkOptions, type EngineInfo, type EngineOptions } from '@isobit/engine';
import { operationError } from '../base/errors.ts';
import { oneOf } from '../base/webidl.ts';
import { LANGUAGE_FEATURES } from '../shaders/shader-module.ts';
import {
  adapterLimits,
  deviceFeatures,
  deviceLimits,
  FEATURES,
  GpuAdapterInfo,
  GpuSupportedFeatures,
  WgslLanguageFeatures,
  type Limits,
} from './capabilities.ts';
import { GpuDevice } from './device.ts';
import { Engines } from './engines.ts';

type Warn = (message: string) => void;

export class GpuAdapter implements GPUAdapter {
  declare readonly __brand: 'GPUAdapter';
  readonly features: GPUSupportedFeatures = new GpuSupportedFeatures(FEATURES);
  readonly limits: Limits;
  readonly info: GPUAdapterInfo;
  readonly #engines: Engines;
  readonly #warn: Warn;
  #isConsumed = false;

  constructor(engines: Engines, info: EngineInfo, isFallback: boolean, warn: Warn) {
    this.limits = adapterLimits(info);
    this.info = new GpuAdapterInfo(info, isFallback);
    this.#engines = engines;
    this.#warn = warn;
  }

  async requestDevice(given?: GPUDeviceDescriptor): Promise<GPUDevice> {
    const descriptor = given ?? {};
    const features = deviceFeatures(descriptor.requiredFeatures);
    const limits = deviceLimits(this.limits, descriptor.requiredLimits);
    if (this.#isConsumed) throw operationError('an adapter gives one device: request another');
    this.#isConsumed = true;
    const engine = await this.#engines.take().catch((error: Error) => {
      throw operationError(error.message);
    });
    const info = new GpuAdapterInfo(engine.info, this.info.isFallbackAdapter);
    const device = new GpuDevice({ engine, features, limits, warn: this.#warn }, info, descriptor);
    void device.lost.then(({ reason }) => reason === 'destroyed' || this.#engines.reconsider());
    return device;
  }
}

export class Gpu implements GPU {
  declare readonly __brand: 'GPU';
  readonly wgslLanguageFeatures: WGSLLanguageFeatures = new WgslLanguageFeatures(LANGUAGE_FEATURES);
  /** Once this is `navigator.gpu`, the WebGPU back end finds the platform's own here. */
  isobitReplaces: GPU | false = false;
  readonly #best: Engines;
  readonly #fallback: Engines;
  readonly #warn: Warn;

  constructor(options: EngineOptions) {
    checkOptions(options);
    this.#best = new Engines(options);
    this.#fallback = new Engines({ ...options, backend: 'cpu' });
    this.#warn = options.onWarning ?? ((message) => console.warn(message));
  }

  async requestAdapter(options?: GPURequestAdapterOptions): Promise<GPUAdapter | null> {
    const { featureLevel = 'core', powerPreference, forceFallbackAdapter } = options ?? {};
    if (powerPreference !== undefined)
      oneOf('powerPreference', powerPreference, ['low-power', 'high-performance']);
    if (featureLevel !== 'core' && featureLevel !== 'compatibility') return null;
    const engines = forceFallbackAdapter ? this.#fallback : this.#best;
    try {
      const info = await engines.info();
      return new GpuAdapter(engines, info, Boolean(forceFallbackAdapter), this.#warn);
    } catch (error) {
      this.#warn(`isobit: there is no WebGPU adapter: ${(error as Error).message}`);
      return null;
    }
  }

  getPreferredCanvasFormat(): GPUTextureFormat {
    return 'rgba8unorm';
  }
}
