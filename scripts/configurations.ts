import { existsSync } from 'node:fs';
import type { Candidate } from '@isobit/conformance';
import { openDevice } from '@isobit/engine';
import { InputError, UnavailableError, type Device, type DeviceOptions } from '@isobit/ir';
import { createBrowserDevice, createDenoDevice } from '@isobit/remote';
import { createWebGpuDevice } from '@isobit/webgpu';
import { condaFile, VULKAN_MANIFESTS } from './drivers.ts';

/** An API, a shader compiler and a driver. */
export interface Configuration extends Candidate {
  /** Drivers read it as they load, so each configuration needs a process of its own. */
  readonly env?: Readonly<Record<string, string>>;
}

type Open = (options: DeviceOptions) => Promise<Device>;

const LAVAPIPE = { VK_ICD_FILENAMES: VULKAN_MANIFESTS.lavapipe };
const SWIFTSHADER = { VK_ICD_FILENAMES: VULKAN_MANIFESTS.swiftshader };
const LLVMPIPE = { EGL_PLATFORM: 'surfaceless', LIBGL_ALWAYS_SOFTWARE: '1' };

export const onVulkan: Open = (options) =>
  createWebGpuDevice({ ...options, dawn: ['backend=vulkan'] });
export const onGles: Open = (options) =>
  createWebGpuDevice({ ...options, dawn: ['backend=opengles'], compatibility: true });

export const onEgl: Open = async (options) =>
  (await import('./egl/webgl2.ts')).createEglDevice(options);

const inDeno: Open = (options) =>
  createDenoDevice({ ...options, deno: { path: [condaFile('bin/deno')].find(existsSync) } });

export function inChromium(backend: 'webgpu' | 'webgl2', ...args: string[]): Open {
  return (options) => createBrowserDevice(backend, { ...options, browser: { args } });
}

/** Browsers fall back to another driver without a word, which would pass for coverage. */
function on(adapter: RegExp, open: Open): Open {
  return async (options) => {
    const device = await open(options);
    if (adapter.test(device.info.adapter)) return device;
    await device.dispose();
    throw new UnavailableError(`it got "${device.info.adapter}", which is not ${adapter.source}`);
  };
}

export const CPU: Configuration = {
  name: 'cpu',
  open: (options) => openDevice('cpu', { threads: 2, ...options }),
};

/** Every way to run without a GPU. */
export const SOFTWARE: readonly Configuration[] = [
  CPU,
  { name: 'webgpu-lavapipe', env: LAVAPIPE, open: on(/llvmpipe/i, onVulkan) },
  { name: 'webgpu-swiftshader', env: SWIFTSHADER, open: on(/swiftshader/i, onVulkan) },
  { name: 'webgpu-compat-llvmpipe', env: LLVMPIPE, open: on(/llvmpipe/i, onGles) },
  { name: 'webgpu-deno-lavapipe', env: LAVAPIPE, open: on(/llvmpipe/i, inDeno) },
  {
    name: 'webgpu-page-swiftshader',
    open: on(/swiftshader/i, inChromium('webgpu', '--use-webgpu-adapter=swiftshader')),
  },
  {
    name: 'webgl2-swiftshader',
    open: on(/swiftshader/i, inChromium('webgl2', '--use-angle=swiftshader')),
  },
  {
    name: 'webgl2-llvmpipe',
    env: LLVMPIPE,
    open: on(
      /llvmpipe.*OpenGL/i,
      inChromium('webgl2', '--use-gl=angle', '--use-angle=gles-egl', '--ignore-gpu-blocklist'),
    ),
  },
  {
    name: 'webgl2-lavapipe',
    env: LAVAPIPE,
    open: on(
      /Vulkan.*llvmpipe/i,
      inChromium(
        'webgl2',
        '--use-angle=vulkan',
        '--enable-features=Vulkan',
        '--ignore-gpu-blocklist',
        '--disable-vulkan-surface',
      ),
    ),
  },
  { name: 'webgl2-egl-llvmpipe', env: LLVMPIPE, open: on(/llvmpipe/i, onEgl) },
];

/** The configurations that `--ci` runs. Each runs all areas and no variants, unless it says so. */
export type Subset = Readonly<
  Record<string, { readonly areas?: readonly string[]; readonly variants?: boolean }>
>;

/** Each back end runs every area on one driver. A second runs what shows where it is likeliest to differ. */
export const IN_CI: Subset = {
  'webgpu-lavapipe': {},
  'webgl2-llvmpipe': {},
  'webgpu-compat-llvmpipe': { areas: ['known-faults', 'kernels'] },
  'webgl2-swiftshader': { areas: ['known-faults'] },
  cpu: { variants: true },
};

export function configurationsNamed(
  names: readonly string[],
  known: readonly Configuration[] = SOFTWARE,
): Configuration[] {
  return names.map((name) => {
    const found = known.find((configuration) => configuration.name === name);
    if (found) return found;
    throw new InputError(
      `unknown configuration "${name}": expected ${known.map((each) => each.name).join(', ')}`,
    );
  });
}
