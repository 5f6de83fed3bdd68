/** Gives the engines' page its peers. This file lies here so that their names resolve. */
import tfCore from '@tensorflow/tfjs-core/dist/tf-core.es2017.min.js?url';
import tfWasm from '@tensorflow/tfjs-backend-wasm/dist/tf-backend-wasm.es2017.min.js?url';
import simd from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url';
import threaded from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-threaded-simd.wasm?url';
import plain from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm.wasm?url';
import tfWebGl from '@tensorflow/tfjs-backend-webgl/dist/tf-backend-webgl.es2017.min.js?url';
import tfWebGpu from '@tensorflow/tfjs-backend-webgpu/dist/tf-backend-webgpu.es2017.min.js?url';
import gpuJs from './node_modules/gpu.js/dist/gpu-browser.min.js?url';

function runScript(src) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement('script'), { src, onload, onerror }));
  });
}

window.peers = {
  async tensorFlow(api) {
    await runScript(tfCore);
    await runScript({ webgpu: tfWebGpu, webgl2: tfWebGl, cpu: tfWasm }[api]);
    window.tf.wasm?.setWasmPaths({
      'tfjs-backend-wasm.wasm': plain,
      'tfjs-backend-wasm-simd.wasm': simd,
      'tfjs-backend-wasm-threaded-simd.wasm': threaded,
    });
    return window.tf;
  },
  gpuJs: () => runScript(gpuJs).then(() => window.GPU.GPU ?? window.GPU),
  jax: () => import('@jax-js/jax'),
};
