import { readNpy, writeNpy } from '@isobit/npy';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commandLine } from './cli.ts';

const shader = (declarations, body, size = '64') => `${declarations
  .map((line, at) => (line.startsWith('var') ? `@group(0) @binding(${at}) ${line}` : line))
  .join('\n')}
@compute @workgroup_size(${size})
fn main(@builtin(global_invocation_id) id: vec3u) { let i = id.x; ${body} }`;
const npy = (dtype, shape, data) => writeNpy({ dtype, shape, data });

const { run, json, path } = commandLine({
  'axpb.wgsl': shader(
    [
      'struct Line { a: f32, b: vec2f }',
      'var<uniform> line: Line;',
      'var<storage> x: array<f32>;',
      'var<storage, read_write> y: array<f32>;',
    ],
    'y[i] = line.a * x[i] + line.b.y;',
  ),
  'cross.wgsl': shader(
    ['var<storage, read_write> v: array<vec3f>;', 'var<storage, read_write> w: array<vec3f>;'],
    'w[i] = cross(v[i], vec3f(0, 0, 1)); v[i].z += 10;',
  ),
  'table.wgsl': shader(
    ['override SCALE = 1u;', 'var<storage, read_write> cells: array<u32>;'],
    'cells[id.y * 3 + i] = SCALE * (10 * id.y + i);',
    '1, 1',
  ),
  'ticket.wgsl': shader(
    ['var<storage, read_write> next: atomic<u32>;', 'var<storage, read_write> got: array<u32>;'],
    'got[i] = atomicAdd(&next, 1);',
  ),
  'race.wgsl': shader(['var<storage, read_write> n: array<u32>;'], 'n[0] += i;'),
  'count.wgsl': shader(['var<storage, read_write> n: array<u32>;'], 'n[i] += 1;'),
  'mixed.wgsl': shader(
    ['struct Item { mass: f32, id: u32 }', 'var<storage, read_write> items: array<Item>;'],
    'items[i].mass *= 2; items[i].id += 1;',
  ),
  'halves.wgsl': `enable f16; ${shader(['var<storage, read_write> h: array<vec3h>;'], 'h[i] *= 0.5h;')}`,
  'typed.mjs': `
    import { f64, f64x2, i16, i64, input, inout, kernel, output, u64, u8, uniform } from '${new URL('../../../dist/node/index.js', import.meta.url)}';
    export const turn = kernel('turn', { by: uniform(f64), z: input(f64x2), w: output(f64x2) },
      ({ by, z }, i) => ({ w: z.at(i).yx.mul(by) }));
    export const count = kernel('count',
      { step: uniform(u64), v: input(i16), n: inout(u64), m: output(i64), b: output(u8, { slot: 3 }) },
      ({ step, v, n, b }, i) => (b.set(255, 2), { n: n.get().add(step), m: v.at(i).to(i64) }));`,
  'z.npy': npy('complex128', [1], Float64Array.of(0.1, 1e300)),
  'n.npy': npy('uint64', [1], BigUint64Array.of(2n ** 63n + 1n)),
  'tenths.npy': npy('float64', [1, 3], Float64Array.of(1, 0.1, -3)),
  'x.npy': npy('float64', [3], Float64Array.of(1, 2, 3.5)),
  'line.npy': npy('float32', [4], Float32Array.of(2, 0, 0, 1)),
  'v.npy': npy('int64', [2, 3], BigInt64Array.of(1n, 2n, 3n, 4n, 5n, -6n)),
  'pairs.npy': npy('float32', [4, 2], new Float32Array(8)),
  'item.npy': npy('uint32', [1, 2], Uint32Array.of(0x3f800000, 7)),
  'kept.npy': 'earlier',
});
const saved = (name) => {
  const { data, ...form } = readNpy(readFileSync(path(name)));
  return { ...form, data: [...data] };
};
const AXPB = ['run', 'axpb.wgsl', '--count', '3', '--in', 'x=x.npy'];
const LINE = ['--uniform', 'line.a=2', '--uniform', 'b=0,1'];
const digest = createHash('sha256')
  .update(Float32Array.of(3, 5, 8))
  .digest('hex');

test.each(['cpu', 'webgpu', 'webgl2'])('a shader runs on %s', (backend) => {
  const result = json([...AXPB, ...LINE, '--out', 'y=y.npy', '--backend', backend]);
  expect(result).toMatchObject({ backend, digest, count: 3, hazards: [] });
  expect(saved('y.npy')).toEqual({ dtype: 'float32', shape: [3], data: [3, 5, 8] });
});

test('a uniform may come from a file, and one flag may take several pairs', () => {
  expect(json([...AXPB, 'line=line.npy']).digest).toBe(digest);
});

test('three-lane vectors are padded on the way in and not on the way out', () => {
  json(['run', 'cross.wgsl', '--count', '2', '--in', 'v=v.npy', '--out', 'v=v2.npy', 'w=w.npy']);
  expect(saved('v2.npy')).toEqual({ dtype: 'float32', shape: [2, 3], data: [1, 2, 13, 4, 5, 4] });
  expect(saved('w.npy')).toEqual({ dtype: 'float32', shape: [2, 3], data: [2, -1, 0, 5, -4, 0] });
});

test('doubles that are rounded for a shader are named, and halves are saved as halves', () => {
  const { stderr } = run([
    'run',
    'halves.wgsl',
    '--count',
    '1',
    '--in',
    'h=tenths.npy',
    '--out',
    'h=h.npy',
  ]);
  expect(stderr).toMatch(
    /tenths.npy: float64 is rounded to fit array<vec3<f16>>, first at element 1/,
  );
  expect(saved('h.npy')).toEqual({
    dtype: 'float16',
    shape: [1, 3],
    data: [0.5, 819 / 16384, -1.5],
  });
});

test("a module's kernel takes and gives 64-bit and narrow arrays whole", () => {
  const typed = ['run', 'typed.mjs', '--count', '1', '--entry'];
  json([
    ...typed,
    'turn',
    '--uniform',
    'by=0.3',
    '--in',
    'z=z.npy',
    '--out',
    'w=w.npy',
    '--dtype',
    'w=complex128',
  ]);
  expect(saved('w.npy')).toEqual({
    dtype: 'complex128',
    shape: [1],
    data: [1e300 * 0.3, 0.1 * 0.3],
  });
  const count = [
    ...typed,
    'count',
    '--uniform',
    `step=${2n ** 60n + 1n}`,
    '--in',
    'v=v.npy',
    'n=n.npy',
  ];
  json([...count, '--out', 'n=n2.npy', 'm=m.npy', 'b=b.npy']);
  expect(['n2.npy', 'm.npy', 'b.npy'].map(saved)).toEqual([
    { dtype: 'uint64', shape: [1], data: [2n ** 63n + 2n ** 60n + 2n] },
    { dtype: 'int64', shape: [1], data: [1n] },
    { dtype: 'uint8', shape: [1, 3], data: [0, 0, 255] },
  ]);
  expect(run([...count, '--dtype', 'b=int8']).stderr).toMatch(
    /"b": element 2 is 255, which int8 cannot hold/,
  );
});

test('a count of two axes gives rows and columns', () => {
  json(['run', 'table.wgsl', '--count', '3,2', '--override', 'SCALE=2', '--out', 'cells=c.npy']);
  expect(saved('c.npy')).toEqual({ dtype: 'uint32', shape: [2, 3], data: [0, 2, 4, 20, 22, 24] });
});

test('a struct of several types keeps its bits', () => {
  json(['run', 'mixed.wgsl', '--count', '1', '--in', 'items=item.npy', '--out', 'items=i.npy']);
  expect(saved('i.npy').data).toEqual([0x40000000, 8]);
});

test('an atomic gives its results in order, with no warning', () => {
  const { stderr } = run(['run', 'ticket.wgsl', '--count', '5', '--out', 'got=got.npy']);
  expect(stderr).toBe('');
  expect(saved('got.npy').data).toEqual([0, 1, 2, 3, 4]);
});

test('a data race is reported once, with both places', () => {
  const { status, stderr } = run(['run', 'race.wgsl', '--count', '5', '--out', 'n=race.npy']);
  expect(status).toBe(0);
  expect(stderr.match(/race.wgsl:3:\d+: a data race: .*race.wgsl:3:\d+/g)).toHaveLength(1);
});

test.each([
  [AXPB, /reads "line" \(Line\): give --uniform line.a=… --uniform line.b=…/],
  [[...AXPB, '--uniform', 'c=2'], /expected one of line.a, line.b/],
  [[...AXPB, '--uniform', 'a=two'], /expected numbers/],
  [[...AXPB, ...LINE, '--in', 'z=x.npy'], /--in z: expected a binding \(line, x, y\)/],
  [[...AXPB, ...LINE, '--out', 'x=z.npy'], /a buffer that the shader writes \(y\)/],
  [['run', 'count.wgsl', '--count', '3', '--in', 'n=x.npy'], /x.npy: element 2 is 3.5/],
  [['run', 'count.wgsl', '--count', '3', '--in', 'n=v.npy'], /element 5 is -6/],
  [['run', 'cross.wgsl', '--count', '1', '--in', 'v=pairs.npy'], /expected rows of 4 numbers/],
  [[...AXPB, '--uniform', 'a=2'], /give --uniform line\.b=…/],
  [['run', 'cross.wgsl', '--count', '1', '--in', 'v=x.npy'], /a multiple of 4 numbers/],
  [['run', 'mixed.wgsl', '--count', '1', '--in', 'items=x.npy'], /mixes types/],
  [['run', 'count.wgsl', '--count', '1e3'], /whole number/],
])('%j is refused, and the earlier output stays', (args, message) => {
  const written = { 'axpb.wgsl': 'y', 'count.wgsl': 'n', 'cross.wgsl': 'w', 'mixed.wgsl': 'items' };
  const { status, stderr } = run([...args, '--out', `${written[args[1]]}=kept.npy`]);
  expect([status, readFileSync(path('kept.npy'), 'utf8')]).toEqual([2, 'earlier']);
  expect(stderr).toMatch(message);
});
