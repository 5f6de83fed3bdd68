import { readPng } from '@isobit/io/png';
import { arrayFromImage, imageFromArray } from '@isobit/io/run/images';
import { readNpy, writeNpy } from '@isobit/npy';
import { decode } from 'fast-png';
import { readFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { commandLine } from './cli.ts';

const loadPng = (path) => readPng(readFileSync(path), path);
const [WIDTH, HEIGHT] = [5, 3];
const times = (length, item) => Array.from({ length }, (_, k) => item(k));
/** Each pass's first column and row, and its steps. */
const ADAM7 = ['0088', '4088', '0448', '2044', '0224', '1022', '0112'];

function chunk(type, bytes) {
  const whole = Buffer.concat([
    Buffer.alloc(4),
    Buffer.from(type),
    Buffer.from(bytes),
    Buffer.alloc(4),
  ]);
  whole.writeUInt32BE(bytes.length);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

/** Written from the specification, with no library. `samplesAt` takes a pixel's number. */
function png(colourType, depth, isInterlaced, samplesAt, ...chunks) {
  const rows = (isInterlaced ? ADAM7 : ['0011']).flatMap((pass) => {
    const [left, top, across, down] = [...pass].map(Number);
    const columns = times(Math.ceil((WIDTH - left) / across), (k) => left + k * across);
    return times(columns.length && Math.ceil((HEIGHT - top) / down), (k) => {
      const samples = columns.flatMap((x) => samplesAt(x + WIDTH * (top + k * down)));
      const bits = samples.map((sample) => sample.toString(2).padStart(depth, '0')).join('');
      return [0, ...bits.match(/.{1,8}/g).map((byte) => parseInt(byte.padEnd(8, '0'), 2))];
    });
  });
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', [0, 0, 0, WIDTH, 0, 0, 0, HEIGHT, depth, colourType, 0, 0, Number(isInterlaced)]),
    ...chunks,
    chunk('IDAT', deflateSync(Uint8Array.from(rows.flat()))),
    chunk('IEND', []),
  ]);
}

const colour = (k) => [k, 10 * k, 255 - k, 17 * k];
const deep = (k) => [k, 1000 * k, 65535 - k];
const PALETTE = [
  chunk(
    'PLTE',
    times(12, (k) => 20 * k),
  ),
  chunk('tRNS', [255, 9]),
];
const KINDS = {
  rgba: [6, 8, colour, colour],
  deep: [2, 16, deep, (k) => [...deep(k), 65535]],
  grey: [0, 4, (k) => [k], (k) => [17 * k, 17 * k, 17 * k, 255]],
  veiled: [4, 8, (k) => [k, 2 * k], (k) => [k, k, k, 2 * k]],
  keyed: [
    0,
    2,
    (k) => [k % 4],
    (k) => [...times(3, () => 85 * (k % 4)), k % 4 === 2 ? 0 : 255],
    chunk('tRNS', [0, 2]),
  ],
  palette: [
    3,
    2,
    (k) => [k % 4],
    (k) => [...times(3, (c) => 60 * (k % 4) + 20 * c), k % 4 === 1 ? 9 : 255],
    ...PALETTE,
  ],
};
const files = Object.entries(KINDS).flatMap(
  ([kind, [colourType, depth, stored, pixel, ...chunks]]) =>
    [false, true].map((isInterlaced) => ({
      name: `${kind}${isInterlaced ? '-interlaced' : ''}.png`,
      bytes: png(colourType, depth, isInterlaced, stored, ...chunks),
      pixels: times(WIDTH * HEIGHT, pixel).flat(),
    })),
);
const shader = (declarations, body) => `
  ${declarations.map((line, at) => `@group(0) @binding(${at}) ${line};`).join('\n')}
  @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) { ${body} }`;
const sampling = (format) =>
  shader(
    ['var a: texture_2d<f32>', 'var s: sampler', `var b: texture_storage_2d<${format}, write>`],
    'textureStore(b, id.xy, textureSampleLevel(a, s, (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(b)), 0).bgra);',
  );

const { run, json, path } = commandLine({
  ...Object.fromEntries(files.map(({ name, bytes }) => [name, bytes])),
  'swap.wgsl': sampling('rgba8unorm'),
  'deep.wgsl': sampling('rgba32float'),
  'words.wgsl': shader(['var<storage, read_write> p: array<u32>'], 'p[id.x] ^= 0xff;').replace(
    '8, 8',
    '8',
  ),
  'ramp.npy': writeNpy({ dtype: 'float64', shape: [1, 2], data: Float64Array.of(0, 8) }),
  'short.png': files[0].bytes.subarray(0, -20),
  'flipped.png': files[0].bytes.map((byte, at) => (at === 50 ? ~byte : byte)),
  'kept.png': 'earlier',
});
const saved = (name) => {
  const { width, height, data } = decode(readFileSync(path(name)));
  return [width, height, [...data]];
};
const swapped = (pixel) =>
  times(WIDTH * HEIGHT, (k) => [2, 1, 0, 3].map((c) => pixel(k)[c])).flat();

test.each(files)('$name is read', async ({ name, pixels }) => {
  const { width, height, data } = await loadPng(path(name));
  expect([width, height, [...data]]).toEqual([WIDTH, HEIGHT, pixels]);
});

test('an output takes the size of an input, even if the count is rounded up', () => {
  json(['run', 'swap.wgsl', '--count', '8,8', '--in', 'a=rgba.png', '--out', 'b=b.png']);
  expect(saved('b.png')).toEqual([WIDTH, HEIGHT, swapped(colour)]);
});

test('sixteen bits are kept', () => {
  json(['run', 'deep.wgsl', '--in', 'a=deep.png', '--sampler', 's=nearest', '--out', 'b=d.png']);
  expect(saved('d.png')).toEqual([WIDTH, HEIGHT, swapped(KINDS.deep[3])]);
});

test('an array is a texture too', () => {
  json([
    'run',
    'deep.wgsl',
    '--in',
    'a=ramp.npy',
    '--size',
    'b=4,1',
    '--sampler',
    's=repeat',
    '--out',
    'b=b.npy',
  ]);
  const { shape, data } = readNpy(readFileSync(path('b.npy')));
  expect([shape, [...data]]).toEqual([[1, 4, 4], [2, 2, 6, 6].flatMap((blue) => [0, 0, blue, 1])]);
});

test('an image is a buffer too', () => {
  json(['run', 'words.wgsl', '--count', '15', '--in', 'p=rgba.png', '--out', 'p=p.png']);
  expect(saved('p.png')).toEqual([
    WIDTH,
    HEIGHT,
    times(15, (k) => colour(k).with(0, 255 - k)).flat(),
  ]);
});

test('doubles, shorts and long integers keep their digits to and from an image', () => {
  const image = { width: 1, height: 1, channels: 4, data: Uint8Array.of(100, 0, 0, 255) };
  const doubles = arrayFromImage(image, 'a.png', { shape: { element: 'f64' } });
  expect(doubles.data).toEqual(Float64Array.of(100 / 255));
  const samplesOf = (dtype, data) => imageFromArray({ dtype, shape: [1, 1], data }, 'b.png').data;
  expect(samplesOf('uint16', Uint16Array.of(40000))).toEqual(Uint16Array.of(40000));
  expect(samplesOf('int64', BigInt64Array.of(7n))).toEqual(Uint8Array.of(7));
});

test.each([
  [[], /reads "a" \(texture_2d<f32>\): give --in a=FILE.png/],
  [['--in', 'a=flipped.png'], /flipped.png is damaged/],
  [['--in', 'a=rgba.png', '--sampler', 's=cubic'], /expected some of linear, nearest/],
])('%j is refused, and the earlier output stays', (args, message) => {
  const { status, stderr } = run(['run', 'swap.wgsl', ...args, '--out', 'b=kept.png']);
  expect([status, readFileSync(path('kept.png'), 'utf8')]).toEqual([2, 'earlier']);
  expect(stderr).toMatch(message);
});

test('a file that is cut short, or is something else, is named', async () => {
  await expect(loadPng(path('short.png'))).rejects.toThrow(/short.png.* is cut short/);
  await expect(loadPng(path('kept.png'))).rejects.toThrow('kept.png is not a PNG file');
});
