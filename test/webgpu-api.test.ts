/** Each case is a process of its own, as installing changes the globals, and the process must end by itself. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const PROGRAM = `await import('./test/webgpu-api/program.js'); console.log(await outcome);`;
const WITH_DAWN = `
  import { create, globals } from 'webgpu';
  import { install } from 'isobit/webgpu';
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, 'navigator', { value: { gpu: create([]) } });`;

async function node(code, flags = [], env = {}) {
  const args = [...flags, '--input-type=module', '-e', code];
  const options = { env: { ...process.env, ...env }, timeout: 120_000 };
  return (await promisify(execFile)(process.execPath, args, options)).stdout.trim();
}

test('an unmodified program runs with one flag, and ends by itself', async () => {
  const flags = ['--import', 'isobit/webgpu/auto'];
  // With this much work, the CPU back end starts its threads.
  const code = `globalThis.elements = 1 << 22; ${PROGRAM}`;
  expect(await node(code, flags, { ISOBIT_BACKEND: 'cpu' })).toBe('cpu is right');
});

test('a WebGPU that works is left alone, and if it is replaced the engine runs on it', async () => {
  const code = `${WITH_DAWN}
    const native = navigator.gpu;
    console.log((await install()) === native, navigator.gpu === native);
    let requests = 0;
    const { requestAdapter } = native;
    native.requestAdapter = (options) => (requests++, requestAdapter.call(native, options));
    for (const _ of [1, 2]) await install({ replace: true, backend: 'webgpu', selfTest: false });
    ${PROGRAM}
    console.log(requests);`;
  expect(await node(code)).toBe('true true\nwebgpu is right\n1');
});
