import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';

function runScript(body, env = {}) {
  const script = `import { createWebGpuDevice } from '@isobit/webgpu'; ${body}`;
  const args = ['--import=tsx', '--expose-gc', '--input-type=module', '--eval', script];
  return promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } });
}

test('a script that never disposes exits, with nothing of the driver on its output', async () => {
  const { stdout, stderr } = await runScript(`
    await createWebGpuDevice();
    const device = await createWebGpuDevice();
    const target = device.allocate(1);
    gc();
    device.submit([{ kind: 'fill', target, offset: 0, words: 1, value: 42 }]);
    process.stderr.write('ours');
    process.stdout.write(String(await device.read(target, 0, 1)));
    device.submit([{ kind: 'fill', target, offset: 0, words: 1, value: 43 }]);`);
  expect([stdout, stderr]).toEqual(['42', 'ours']);
});

test.runIf(process.platform === 'linux')(
  'with no driver, the error says what to install',
  async () => {
    const { stdout } = await runScript(
      'await createWebGpuDevice().catch((error) => process.stdout.write(String(error)));',
      { VK_ICD_FILENAMES: 'absent.json' },
    );
    expect(stdout).toMatch(/^UnavailableError: WebGPU found no adapter: install .* Vulkan driver/);
  },
);

test('with no webgpu package, the error names it', async () => {
  vi.doMock('webgpu', () => Promise.reject(new Error('absent')));
  const { createWebGpuDevice } = await import('../src/index.ts');
  await expect(createWebGpuDevice()).rejects.toMatchObject({
    name: 'UnavailableError',
    message: expect.stringContaining('needs the "webgpu" package'),
  });
});

test.runIf(process.platform === 'linux')('with no Vulkan driver, OpenGL ES computes', async () => {
  const { stdout } = await runScript(
    `const device = await createWebGpuDevice();
    const target = device.allocate(1);
    device.submit([{ kind: 'fill', target, offset: 0, words: 1, value: 42 }]);
    const [word] = await device.read(target, 0, 1);
    console.log(device.info.adapter, word, process.env.EGL_PLATFORM);`,
    { VK_ICD_FILENAMES: undefined, EGL_PLATFORM: undefined, VK_LOADER_DRIVERS_DISABLE: '*' },
  );
  expect(stdout).toMatch(/OpenGL ES.* 42 undefined\n$/);
});
