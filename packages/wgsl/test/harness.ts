import { afterAll, beforeAll, expect } from 'vitest';
import { create } from 'webgpu';

const USAGE = { storage: 0x80 | 0x40 | 0x4 | 0x8, readBack: 0x1 | 0x8 };

/** Runs a kernel from `fromWgsl` on typed arrays, and gives what it wrote. */
export async function runOn(engine, kernel, count, data) {
  const args = {};
  for (const { name, role } of kernel.bindings) {
    const given = data[name];
    const isScalar = role === 'uniform' && given.length === 1;
    args[name] = role !== 'uniform' ? engine.buffer(given) : isScalar ? given[0] : given;
  }
  const results = {};
  for (const [name, buffer] of Object.entries(engine.run(kernel, count, args))) {
    results[name] = await buffer.read();
  }
  return results;
}

/** Its `device` is Dawn's while the file's tests run. */
export function heldDevice(requiredFeatures = []) {
  const held = {};
  beforeAll(async () => {
    // Dawn crashes if this is collected before its device, and other tests follow in this process.
    held.gpu = globalThis.dawn ??= create([]);
    held.device = await (await held.gpu.requestAdapter()).requestDevice({ requiredFeatures });
  });
  afterAll(() => {
    held.device?.destroy();
  });
  return held;
}

/** Gives a function that says whether Dawn compiles a shader. */
export function dawnAccepts() {
  const held = heldDevice();
  return async (code) => {
    held.device.pushErrorScope('validation');
    held.device.createShaderModule({ code });
    return (await held.device.popErrorScope()) === null;
  };
}

/** Gives a function that runs a shader on Dawn as it was written, with no part of isobit. */
export function dawn(features = []) {
  const held = heldDevice(features);
  return async (code, groups, data, constants) => {
    const { device } = held;
    device.pushErrorScope('validation');
    const compute = { module: device.createShaderModule({ code }), constants };
    const pipeline = device.createComputePipeline({ layout: 'auto', compute });
    const bound = Object.entries(data).map(([name, array]) => {
      const [line] = new RegExp(`^.*var<.*> ${name} ?:`, 'm').exec(code);
      const [group, binding] = [/group\((\d)/, /binding\((\d)/].map((at) =>
        Number(at.exec(line)[1]),
      );
      const buffer = device.createBuffer({ size: array.byteLength, usage: USAGE.storage });
      device.queue.writeBuffer(buffer, 0, array);
      const copy = device.createBuffer({ size: array.byteLength, usage: USAGE.readBack });
      return { name, array, group, binding, buffer, copy };
    });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (const group of new Set(bound.map((each) => each.group))) {
      const entries = bound
        .filter((each) => each.group === group)
        .map(({ binding, buffer }) => ({ binding, resource: { buffer } }));
      const layout = pipeline.getBindGroupLayout(group);
      pass.setBindGroup(group, device.createBindGroup({ layout, entries }));
    }
    pass.dispatchWorkgroups(...groups);
    pass.end();
    for (const { buffer, copy } of bound) encoder.copyBufferToBuffer(buffer, 0, copy, 0, copy.size);
    device.queue.submit([encoder.finish()]);
    expect((await device.popErrorScope())?.message).toBeUndefined();

    const results = {};
    for (const { name, array, copy } of bound) {
      await copy.mapAsync(1);
      results[name] = new array.constructor(copy.getMappedRange().slice(0));
    }
    return results;
  };
}

/** Where two arrays differ: at all for integers, and by more than rounding for floats. */
export function differences(actual, expected, { isMixed = false, tolerance = 2e-5 } = {}) {
  const [a, b] = [actual, expected].map((array) =>
    isMixed ? new Float32Array(array.buffer) : array,
  );
  const found = [];
  for (let k = 0; k < Math.max(a.length, b.length); k++) {
    // In a mixed buffer, a small integer reads as a subnormal float.
    const isFloat = b instanceof Float32Array && !(isMixed && Math.abs(b[k]) < 1e-38);
    const isClose = isFloat && Math.abs(a[k] - b[k]) <= tolerance * Math.max(Math.abs(b[k]), 1);
    if (!isClose && actual[k] !== expected[k]) found.push(`[${k}] is ${a[k]}, not ${b[k]}`);
  }
  return found.slice(0, 5);
}
