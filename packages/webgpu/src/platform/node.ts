import { UnavailableError } from '@isobit/ir';
import { nativeGpu } from './native.ts';

export { destroyDevice } from './abandon.ts';

export const ADAPTER_ADVICE =
  process.platform === 'linux'
    ? "install your GPU's Vulkan driver, or set VK_ICD_FILENAMES to the manifest of a software one (lavapipe 26 or SwiftShader)"
    : "update your GPU's driver";

/** Timestamps are rounded to protect web pages from one another, which a process does not need. */
const DAWN_FLAGS = ['disable-dawn-features=timestamp_quantization'];

/** Dawn crashes if an instance is collected before its devices, so each is kept and shared. */
const instances = new Map<string, GPU>();

/** The runtime's own WebGPU, as in Deno, or else Dawn from the optional `webgpu` package. */
export async function findGpu(dawn?: readonly string[]): Promise<GPU> {
  const native = !dawn && nativeGpu();
  if (native) return native;
  const { create } = await import('webgpu').catch((cause) => {
    const problem =
      cause.code === 'ERR_MODULE_NOT_FOUND'
        ? 'install it with "npm install webgpu"'
        : `it did not load: ${cause.message.split('\n')[0]}`;
    throw new UnavailableError(`WebGPU in Node needs the "webgpu" package; ${problem}`, { cause });
  });
  const flags = [...DAWN_FLAGS, ...(dawn ?? [])];
  const key = flags.join('\n');
  if (!instances.has(key)) instances.set(key, create(flags));
  return instances.get(key)!;
}

/** On Linux, an adapter on OpenGL ES, unless the user has chosen a Vulkan driver. */
export async function findGlesAdapter(): Promise<GPUAdapter | null> {
  const { env, platform } = process;
  if (platform !== 'linux' || env.VK_ICD_FILENAMES || env.VK_DRIVER_FILES) return null;
  const gpu = await findGpu(['backend=opengles']);
  const request = (): Promise<GPUAdapter | null> =>
    gpu.requestAdapter({ featureLevel: 'compatibility' });
  if (env.EGL_PLATFORM !== undefined) return request();
  // Mesa would look for a display. Dawn opens EGL before `request` returns, so nothing else sees this.
  env.EGL_PLATFORM = 'surfaceless';
  try {
    return request();
  } finally {
    delete env.EGL_PLATFORM;
  }
}
