import { builtin } from '@isobit/cpu/node-builtins';

/** What the drivers of desktop, WSL, phone and embedded GPUs put in `/dev`. */
const GPU_DEVICE = /^(dri|nvidia|nvgpu|nvhost|dxg|kfd|kgsl|mali|galcore|pvr)/;

/** Whether any WebGPU here is sure to be emulated. Loading Dawn to find that out takes 150 ms. */
export function lacksGpu(): boolean {
  if (process.platform !== 'linux' || process.versions.deno || globalThis.navigator?.gpu)
    return false;
  const { existsSync, readdirSync } = builtin('fs');
  try {
    // NVIDIA's driver may make its devices only on first use.
    return (
      !readdirSync('/dev').some((name) => GPU_DEVICE.test(name)) &&
      !existsSync('/proc/driver/nvidia')
    );
  } catch {
    return false;
  }
}
