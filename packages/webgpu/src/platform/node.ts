import { UnavailableError } from '@isobit/ir';
import { importInstalled } from './installed.ts';
import { loadCapture } from './native-stderr.ts';
import { nativeGpu } from './native.ts';

export { destroyDevice } from './abandon.ts';

const ADVICE =
  process.platform === 'linux'
    ? "install your GPU's Vulkan driver, or set VK_ICD_FILENAMES to the manifest of a software one (lavapipe 26 or SwiftShader)"
    : "update your GPU's driver";

/** Dawn's warnings, which matter only if no adapter is found. */
const complaints = new Set<string>();

export function adapterAdvice(): string {
  return complaints.size > 0 ? `${ADVICE}. Dawn said: ${[...complaints].join(' ')}` : ADVICE;
}

/** Timestamps are rounded to protect web pages from one another, which a process does not need. */
const DAWN_FLAGS = ['disable-dawn-features=timestamp_quantization'];

/** Dawn crashes if an instance is collected before its devices, so each is kept and shared. */
const instances = new Map<string, GPU>();

/** The runtime's own WebGPU, as in Deno, or else Dawn from the optional `webgpu` package. */
export async function findGpu(dawn?: readonly string[]): Promise<Pick<GPU, 'requestAdapter'>> {
  const native = !dawn && nativeGpu();
  if (native) return native;
  const { create } = await importInstalled<typeof import('webgpu')>('webgpu').catch((cause) => {
    const problem = /MODULE_NOT_FOUND/.test(cause.code)
      ? 'install it with "npm install webgpu"'
      : `it did not load: ${cause.message.split('\n')[0]}`;
    throw new UnavailableError(`WebGPU in Node needs the "webgpu" package; ${problem}`, { cause });
  });
  const flags = [...DAWN_FLAGS, ...(dawn ?? [])];
  const key = flags.join('\n');
  if (!instances.has(key)) instances.set(key, create(flags));
  const capture = await loadCapture();
  return {
    requestAdapter(options) {
      const [adapter, printed] = capture(() => instances.get(key)!.requestAdapter(options));
      for (const line of printed.match(/^Warning: .*/gm) ?? []) complaints.add(line);
      return adapter;
    },
  };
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
