import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { create } from 'webgpu';
import { CHOSEN_SHADERS } from '../scripts/chosen-shaders.ts';

const chosenIn = (folder) => CHOSEN_SHADERS.filter((path) => path.startsWith(folder)).toSorted();
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => /\.(wgsl|frag|vert)$/.test(path))
    .map((path) => `${folder}/${path}`);

test('every committed GLSL shader compiles', () => {
  const files = filesIn('glsl');
  const { status, stdout, error } = spawnSync('glslangValidator', files, { encoding: 'utf8' });
  expect(files.toSorted()).toEqual(chosenIn('glsl'));
  expect({ error, status, errors: stdout?.match(/^.*\nERROR.*$/gm) }).toEqual({
    status: 0,
    errors: null,
  });
});

test('every committed WGSL shader compiles', async () => {
  // Dawn crashes if this is collected before its device, and other tests follow in this process.
  globalThis.dawn ??= create([]);
  const adapter = await globalThis.dawn.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ['subgroups'] });
  const files = filesIn('wgsl');
  const errors = [];
  for (const file of files) {
    device.pushErrorScope('validation');
    device.createShaderModule({ code: readFileSync(file, 'utf8') });
    const error = await device.popErrorScope();
    if (error) errors.push(`${file}: ${error.message}`);
  }
  device.destroy();
  expect(files.toSorted()).toEqual(chosenIn('wgsl'));
  expect(errors).toEqual([]);
});
