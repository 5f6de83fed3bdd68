import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { WgslReflect } from 'wgsl_reflect/wgsl_reflect.module.js';
import { expect, test } from 'vitest';
import { commandLine } from './cli.ts';

const LIBRARY = new URL('../../../dist/node/index.js', import.meta.url);

const SHADER = `override gain = 2.0;
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
var<workgroup> tile: array<f32, 8>;

@compute @workgroup_size(8) fn amplify(@builtin(global_invocation_id) id: vec3u) {
  y[id.x] = x[id.x] * gain + 0.25;
}
@compute @workgroup_size(8) fn mirror(@builtin(local_invocation_index) k: u32, @builtin(global_invocation_id) id: vec3u) {
  tile[k] = x[id.x];
  workgroupBarrier();
  y[id.x] = tile[7 - k];
}`;

const { run, path } = commandLine({
  'two.wgsl': `\ufeff${SHADER.replaceAll('\n', '\r\n')}`,
  'broken.wgsl': '@compute @workgroup_size(1)\nfn main() { let a = b; }',
  'kernels.mjs': `
    import { collective, kernel, output, u32, u32x2 } from '${LIBRARY}';
    export const size = 3;
    export const squares = kernel('square', { out: output(u32) }, (_, i) => ({ out: i.mul(i) }));
    export default kernel('tally', { pair: output(u32x2), bins: collective(u32, 'add') }, ({ bins }, i) => {
      bins.emit(i.rem(4), 1);
      return { pair: u32x2(i, 7) };
    });`,
  'marked.mjs': `
    import { kernel, output, u32 } from 'isobit/lang';
    export default kernel('scale', { out: output(u32) }, (_, i) => {
      'use kernel';
      return { out: i * 12345 };
    });`,
  'empty.mjs': 'export const size = 3;',
  'throws.mjs': 'throw new Error("not today");',
});

function compiled(line) {
  const { status, stdout, stderr } = run(['compile', ...line.split(' ')]);
  expect([status, stderr]).toEqual([0, '']);
  return stdout;
}

test('a shader becomes WGSL, with its overrides set and its floats guarded unless fast', () => {
  const exact = compiled('two.wgsl --entry amplify --target wgsl --override gain=1.5');
  expect(new WgslReflect(exact).entry.compute).toHaveLength(1);
  expect(exact).toMatch(/guard.*1\.5/);
  expect(compiled('two.wgsl --entry amplify --target wgsl --fast')).not.toContain('guard');
});

test('a shader becomes a fragment shader that glslang accepts', () => {
  writeFileSync(path('pass.frag'), compiled('two.wgsl --entry amplify --target glsl'));
  const { status, stdout } = spawnSync('glslangValidator', [path('pass.frag')], {
    encoding: 'utf8',
  });
  expect(status, stdout).toBe(0);
});

test('a barrier parts a shader into passes', () => {
  expect(compiled('two.wgsl --entry mirror --target glsl').match(/^#version/gm)).toHaveLength(2);
});

test('a kernel becomes WebAssembly, as text or as a module', () => {
  expect(compiled('kernels.mjs --entry squares --target wasm')).toMatch(/^\(module[^]*i32x4\.mul/);
  expect(compiled('two.wgsl --entry mirror --target wasm --out mirror.wasm')).toBe('');
  const module = new WebAssembly.Module(readFileSync(path('mirror.wasm')));
  expect(WebAssembly.Module.exports(module)).toEqual([{ name: 'run', kind: 'function' }]);
});

test('a module with marked functions is transformed', () => {
  mkdirSync(path('node_modules'));
  symlinkSync(process.cwd(), path('node_modules/isobit'));
  expect(compiled('marked.mjs --target wgsl')).toContain('* 12345u');
});

test("all of a module's kernels and passes are shown, each under a title", () => {
  expect(
    compiled('kernels.mjs --target glsl').match(/(?<=^\/\/ ==== ).*(?= ====\n#version)/gm),
  ).toEqual([
    'kernel "tally", pass 1 of 2',
    'kernel "tally", pass 2 of 2',
    'kernel "square", pass 1 of 1',
  ]);
});

test.each([
  ['two.wgsl --target wgsl', /amplify, mirror/],
  ['broken.wgsl --target wgsl', /broken\.wgsl:2:21/],
  ['absent.wgsl --target wgsl', /cannot read absent\.wgsl/],
  ['two.wgsl --target wgsl --out two.wgsl', /also the input/],
  ['kernels.mjs --target wgsl --entry size', /no kernel "size", only default, squares/],
  ['kernels.mjs --target wasm --out all.wasm', /give --entry/],
  ['empty.mjs --target wgsl', /exports no kernel/],
  ['throws.mjs --target wgsl', /throws\.mjs: not today/],
])('compile %s is refused', (line, message) => {
  const { status, stdout, stderr } = run(['compile', ...line.split(' ')]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
});
