import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';

/** A file that `scripts/setup` put in the checkout's conda prefix. */
export function condaFile(path: string): string {
  return fileURLToPath(new URL(`../.tools/conda/${path}`, import.meta.url));
}

/** The Vulkan drivers that compute on the CPU, by the manifest that selects each. */
export const VULKAN_MANIFESTS = {
  lavapipe: condaFile(
    `share/vulkan/icd.d/lvp_icd.${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}.json`,
  ),
  swiftshader: '/usr/lib/chromium/vk_swiftshader_icd.json',
};

/**
 * Points Node's WebGPU at a software driver, unless the caller chose one or none is installed.
 * `ISOBIT_OWN_DRIVERS` leaves the choice to the machine.
 */
export function driverEnvironment(): Record<string, string> {
  const software = process.env.ISOBIT_OWN_DRIVERS ? [] : Object.values(VULKAN_MANIFESTS);
  const manifest = process.env.VK_ICD_FILENAMES ?? software.find(existsSync);
  return {
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? tmpdir(),
    ...(manifest ? { VK_ICD_FILENAMES: manifest } : {}),
  };
}

export const QUIET_DAWN = fileURLToPath(new URL('quiet-dawn.cjs', import.meta.url));

/** Lets software drivers do the same work in less processor time. It is no setting for benchmarks. */
export function thriftyEnvironment(): Record<string, string> {
  // Mesa compiles each memory access once for each lane, and compiling is most of its time.
  const width = process.env.LP_NATIVE_VECTOR_WIDTH ?? '128';
  return {
    LP_NATIVE_VECTOR_WIDTH: width,
    // Mesa's own optimiser, which is the one that reorders floats, still runs. The deep tests add LLVM's.
    GALLIVM_PERF: process.env.GALLIVM_PERF ?? 'nopt',
    // Its cache would give code for textures that was compiled at another width.
    MESA_SHADER_CACHE_DIR: fileURLToPath(new URL(`../.tools/mesa-${width}`, import.meta.url)),
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(QUIET_DAWN)}`,
  };
}
