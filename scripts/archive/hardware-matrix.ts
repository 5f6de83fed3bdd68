/** The archive's entry: the determinism suite on whatever drivers the machine has. */
import { findBrowser } from '@isobit/remote';
import { CPU, inChromium, onEgl, onGles, onVulkan, type Configuration } from '../configurations.ts';
import { runMatrix } from '../run-matrix.ts';

function hasBrowser(): boolean {
  try {
    return Boolean(findBrowser());
  } catch {
    return false;
  }
}

const inBrowser: Configuration = {
  name: 'webgl2-browser',
  open: inChromium('webgl2', '--ignore-gpu-blocklist'),
};

await runMatrix([
  CPU,
  { name: 'webgpu-vulkan', open: onVulkan },
  {
    name: 'webgpu-gles',
    env: { EGL_PLATFORM: process.env.EGL_PLATFORM ?? 'surfaceless' },
    open: onGles,
  },
  { name: 'webgl2-egl', open: onEgl },
  ...(hasBrowser() ? [inBrowser] : []),
]);
