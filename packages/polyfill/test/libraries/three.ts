import * as tsl from 'three/tsl';
import { WebGPURenderer } from 'three/webgpu';
import { numbers } from './targets.ts';

const { Fn, instancedArray, instanceIndex, localId, workgroupArray, workgroupBarrier } = tsl;

export async function openThree() {
  // It needs these of a page even where it draws nothing.
  globalThis.self ??= { requestAnimationFrame() {}, cancelAnimationFrame() {} };
  const renderer = new WebGPURenderer({ canvas: { style: {}, addEventListener() {} } });
  await renderer.init();
  if (!renderer.backend.isWebGPUBackend) throw new Error('three.js found no WebGPU');
  async function compute(type, length, write) {
    const buffer = instancedArray(numbers(length), type);
    const node = Fn(() => void write(buffer.element(instanceIndex)))().compute(128, [64]);
    await renderer.computeAsync(node);
    await renderer.computeAsync(node);
    return [new Float32Array(await renderer.getArrayBufferAsync(buffer.value))];
  }
  const programs = {
    'particles that bounce': () =>
      compute('vec4', 512, (particle) => {
        particle.xy.addAssign(particle.zw.mul(tsl.uniform(0.25)));
        tsl.If(particle.y.lessThan(0), () => void particle.w.assign(particle.w.negate()));
      }),
    'a mirror in workgroup memory': () =>
      compute('float', 128, (element) => {
        const tile = workgroupArray('float', 64);
        tile.element(localId.x).assign(element);
        workgroupBarrier();
        element.addAssign(tile.element(tsl.uint(63).sub(localId.x)).mul(0.5));
      }),
  };
  return { device: renderer.backend.device, programs };
}
