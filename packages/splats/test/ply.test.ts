import { InputError } from '@isobit/ir';
import { openScene, openSplats } from '@isobit/splats';
import fc from 'fast-check';
import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fuzz } from '../../../test/damage.ts';
import { naturalLog } from '../src/maths/elementary.ts';
import {
  ply,
  plyBytes,
  plyProperties,
  randomSplats,
  read,
  scratchFolder,
  splatsOf,
} from './helpers.ts';

const splats = randomSplats(20, 3);
const vertex = splats.map(plyProperties);
const edited = (change) => vertex.map((row) => Object.fromEntries(change(Object.entries(row))));
const without = (pattern) => edited((all) => all.filter(([name]) => !pattern.test(name)));
const extended = (extra) => vertex.map((row) => ({ ...extra, ...row }));
const header = (edit) => ply({ vertex }, { edit });
const ascii = (edit = (text) => text, elements = { vertex }) =>
  Buffer.from(edit(ply(elements, { format: 'ascii' }).toString()));
const camera = [{ focal: 1 }, { focal: 2 }];

describe('every form of a PLY file gives the same splats', () => {
  test.each(
    Object.entries({
      standard: ply({ vertex }),
      'as a Blob': new Blob([ply({ vertex })]),
      'no normals': ply({ vertex: without(/^n/) }),
      'names sorted as text': ply({
        vertex: edited((all) => all.sort(([a], [b]) => (a < b ? -1 : 1))),
      }),
      'names reversed': ply({ vertex: edited((all) => all.reverse()) }),
      'an extra float': ply({ vertex: extended({ age: NaN }) }),
      'extra bytes': ply(
        { vertex: extended({ red: 1, green: 2, blue: 3 }) },
        { typeOf: (name) => (/^(red|green|blue)$/.test(name) ? 'uchar' : 'float') },
      ),
      'very wide rows': ply({
        vertex: extended(
          Object.fromEntries(Array.from({ length: 300 }, (_, k) => [`feature_${k}`, k])),
        ),
      }),
      doubles: ply({ vertex }, { typeOf: () => 'double' }),
      'big-endian': ply({ vertex }, { format: 'binary_big_endian' }),
      'elements before and after': ply({ camera, vertex, frame: camera }),
      'no faces': header((text) =>
        text.replace('end_', 'element face 0\nproperty list uchar int v\nend_'),
      ),
      comments: header((text) =>
        text.replace('element', 'comment é end_header\nobj_info x\n\nelement'),
      ),
      'a long comment': header((text) =>
        text.replace('element', `comment ${'x'.repeat(9000)}\nelement`),
      ),
      padding: header((text) => text.replaceAll(' ', ' \t ').replaceAll('\n', '  \n')),
      CRLF: header((text) => text.replaceAll('\n', '\r\n')),
      'upper case': header((text) => text.toUpperCase()),
      'sized type names': header((text) => text.replaceAll('float', 'float32')),
      "CloudCompare's prefixes": header((text) => text.replace(/ (f_|opa|sca|rot)/g, ' scalar_$1')),
      'a final line end': Buffer.concat([ply({ vertex }), Buffer.from('\n')]),
      ASCII: ascii(),
      'ASCII with CRLF and empty lines': ascii((text) => text.replaceAll('\n', '\r\n\r\n')),
      'ASCII with CR': ascii((text) => text.replaceAll('\n', '\r')),
      'ASCII with a byte-order mark and tabs': ascii(
        (text) => `\ufeff${text.replaceAll(' ', '\t').trim()}`,
      ),
      'ASCII among other elements': ascii(undefined, { camera, vertex, frame: camera }),
    }),
  )('%s', async (_, source) => {
    const file = await openSplats(source);
    expect(file).toMatchObject({ count: 20, shDegree: 3, warnings: [] });
    expect(await splatsOf(file)).toEqual(splats);
  });

  test('data that starts with a line feed', async () => {
    const x = new Float32Array(Uint32Array.of(0x3f800a0a).buffer)[0];
    for (const end of ['\n', '\r\n', '\r']) {
      const bytes = ply(
        { vertex: [{ ...vertex[0], x }] },
        { edit: (text) => text.replaceAll('\n', end) },
      );
      expect((await read(bytes))[0].position[0]).toBe(x);
    }
  });

  test('ASCII lines that span blocks', async () => {
    const many = randomSplats(200, 3);
    expect(await read(ascii(undefined, { vertex: many.map(plyProperties) }))).toEqual(many);
  });

  test('vertices that lie past 4 GB', async () => {
    const path = scratchFolder()('far.ply');
    const bytes = header((text) =>
      text.replace('element', 'element pad 5000000000\nproperty uchar p\nelement'),
    );
    const start = bytes.indexOf('end_header\n') + 11;
    writeFileSync(path, bytes.subarray(0, start));
    truncateSync(path, start + 5e9);
    appendFileSync(path, bytes.subarray(start));
    expect(await read(path)).toEqual(splats);
  });
});

test.each([0, 1, 2])('degree %i', async (degree) => {
  const given = randomSplats(9, degree);
  expect(await read(plyBytes(given))).toEqual(given);
});

test('degree 4 is cut, channel by channel, with a warning', async () => {
  const given = randomSplats(3, 4);
  const file = await openSplats(plyBytes(given));
  expect(file.warnings).toEqual([expect.stringMatching(/degree 4/)]);
  expect((await splatsOf(file)).map(({ sh }) => sh)).toEqual(
    given.map(({ sh }) => sh.map((channel) => channel.slice(0, 15))),
  );
});

test('2DGS splats are flat', async () => {
  const found = await read(ply({ vertex: without(/scale_2/) }));
  expect(found).toEqual(
    splats.map((splat) => ({ ...splat, scale: splat.scale.with(2, -Infinity) })),
  );
});

test('plain colours stand in for f_dc', async () => {
  const rows = without(/f_dc/).map((row) => ({ ...row, red: 255, green: 0, blue: 51 }));
  const typeOf = (name) => (/^(red|green|blue)$/.test(name) ? 'uchar' : 'float');
  const [{ colour }] = await read(ply({ vertex: rows }, { typeOf }));
  expect(colour).toEqual([1.7724539, -1.7724539, -1.0634723].map((c) => expect.closeTo(c, 6)));
});

test('special values in text', async () => {
  const row = {
    ...vertex[0],
    x: '-nan(ind)',
    y: '+1E1',
    z: '.5',
    opacity: 'INF',
    scale_0: '-1.#INF',
  };
  const [splat] = await read(ascii(undefined, { vertex: [row] }));
  expect([...splat.position, splat.opacity, splat.scale[0]]).toEqual([
    NaN,
    10,
    0.5,
    Infinity,
    -Infinity,
  ]);
});

test('rows beyond the count are reported', async () => {
  const file = await openSplats(header((text) => text.replace('vertex 20', 'vertex 19')));
  expect(file.warnings).toEqual([expect.stringMatching(/248 bytes follow/)]);
});

const points = without(/_|opacity/);
test.each([
  [/empty/, Buffer.alloc(0)],
  [/expected Gaussian splats/, Buffer.from('solid cube\n')],
  [/unpack it first/, gzipSync(ply({ vertex }))],
  [/UTF-16/, Buffer.from(`\ufeff${ascii()}`, 'utf16le')],
  [/truncated.*end_header/, ply({ vertex }).subarray(0, 300)],
  [/truncated.*claims 20 splats/, ply({ vertex }).subarray(0, -1)],
  [/truncated/, ply({ vertex, camera }).subarray(0, -1)],
  [/claims 4000000000000 splats/, header((text) => text.replace(' 20', ' 4000000000000'))],
  [/claims 4000000000 splats/, ascii((text) => text.replace('vertex 20', 'vertex 4000000000'))],
  [/line 3: expected "element NAME COUNT"/, header((text) => text.replace(' 20', ' -20'))],
  [/line 2: expected ascii or/, header((text) => text.replace('little', 'middle'))],
  [/line 4: expected "property TYPE NAME"/, header((text) => text.replace('float', 'half'))],
  [/plain point cloud/, ply({ vertex: points })],
  [/a mesh/, ply({ vertex: points, face: camera })],
  [/have no opacity$/, ply({ vertex: without(/opacity/) })],
  [/have no f_rest_7$/, header((text) => text.replace('f_rest_7', 'f_rest_77'))],
  [/f_rest properties, found 44/, ply({ vertex: without(/rest_44/) })],
  [/"x" appears twice/, header((text) => text.replace('nx', 'x'))],
  [
    /"opacity" to be a float/,
    ply({ vertex }, { typeOf: (name) => (name === 'opacity' ? 'uchar' : 'float') }),
  ],
  [
    /line ends converted/,
    Buffer.from(ply({ vertex }).toString('latin1').replaceAll('\n', '\r\n'), 'latin1'),
  ],
  [
    /has 20 rows, and its header claims 21/,
    ascii((text) => text.replace('vertex 20', 'vertex 21')),
  ],
  [/line 86: there are more rows/, ascii((text) => text.replace('vertex 20', 'vertex 19'))],
  [/line 86: expected 62 values.*truncated/, ascii((text) => text.slice(0, -100))],
  [
    /line 67: expected a number.* y, found "1,5"/,
    ascii(undefined, { vertex: [{ ...vertex[0], y: '1,5' }] }),
  ],
  [/found "0x10"/, ascii(undefined, { vertex: [{ ...vertex[0], y: '0x10' }] })],
])('refuses with %s', async (message, bytes) => {
  const error = await read(bytes).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('a damaged file is read or refused, and never crashes', async () => {
  const rows = { vertex: randomSplats(2, 0).map(plyProperties) };
  await fuzz(ply(rows), read);
  await fuzz(String(ascii(undefined, rows)), (text) => read(Buffer.from(text)));
});

describe('levels of detail', () => {
  const counts = ({ lods }) => lods.map(({ count }) => count);
  const sized = (count) => plyBytes(splats.slice(0, count));

  test('are found by name, up to the first gap', async () => {
    const path = scratchFolder();
    const names = {
      'a (1).ply': 9,
      'a (1)_1.ply': 5,
      'a (1)_2.PLY': 3,
      'a (1)_4.ply': 1,
      'a (1)_3.splat': 1,
    };
    for (const [name, count] of Object.entries(names)) writeFileSync(path(name), sized(count));
    const scene = await openScene(path('a (1).ply'));
    expect(counts(scene)).toEqual([9, 5, 3]);
    expect(scene.warnings).toEqual([expect.stringMatching(/_4.ply is not used.*no a \(1\)_3.ply/)]);
    expect(counts(await openScene(path('a (1).ply'), { lods: [path('a (1)_4.ply')] }))).toEqual([
      9, 1,
    ]);
    await expect(openScene(path('b.ply'))).rejects.toThrow(/b.ply: no such file/);
    await expect(openScene(path())).rejects.toThrow(/found a folder/);
  });

  test('are found among Files', async () => {
    const among = [
      new File([sized(2)], 'a_1.compressed.ply'),
      new File([sized(4)], 'a.compressed.ply'),
    ];
    expect(counts(await openScene(among[1], { among }))).toEqual([4, 2]);
  });
});

test('the logarithm agrees with Math.log', () => {
  const property = fc.property(
    fc.float({ min: 2 ** -149, noNaN: true, noDefaultInfinity: true }),
    (x) => {
      expect(Math.abs(naturalLog(x) - Math.log(x))).toBeLessThan(1e-13);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect([0, 1, Infinity, -1].map(naturalLog)).toEqual([-Infinity, 0, Infinity, NaN]);
});
