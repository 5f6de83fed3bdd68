import { describe, expect, test, vi } from 'vitest';
import { isWgsl } from '../src/kernel/language.ts';
import { numberText } from '../src/kernel/number-text.ts';
import { pixelsOf } from '../src/kernel/pixels.ts';
import { KernelSession } from '../src/kernel/session.ts';
import { verdictOn } from '../src/kernel/verdict.ts';

// As in the playground's build, the public names mean the sources.
vi.mock('isobit', () => import('../../../src/index.ts'));
vi.mock('isobit/wgsl', () => import('../../../src/wgsl.ts'));

const buffer = (name, type, binding = 0) =>
  `@group(0) @binding(${binding}) var<storage, read_write> ${name}: ${type};`;
const shader = (declarations, body) =>
  `${declarations}\n@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {\n${body}\n}`;
const marked = (signature, body) =>
  `const k = kernel('k', { ${signature} }, (p, i: number) => {\n'use kernel';\n${body}\n});\n`;

async function run(text, values = {}) {
  const session = new KernelSession({ text, values, isFast: false });
  await session.translate();
  const { results, problem } = await session.run('cpu');
  expect(problem).toBeUndefined();
  const columns = results.flatMap(({ sheets }) =>
    sheets.flatMap((sheet) =>
      sheet.columns.map(({ name, scalar, values }) => [
        `${sheet.name} ${name} ${scalar}`,
        [...values],
      ]),
    ),
  );
  return { ...session.findings(), results, columns: Object.fromEntries(columns) };
}

test('a shader is told from a script that holds or mentions one', () => {
  const texts = [
    "// it's\n@compute fn",
    'fn f() {}',
    'fromWgsl(`\n@compute`)',
    '/* @group */ fn(a)',
    "a('@binding')",
  ];
  expect(texts.map(isWgsl)).toEqual([true, true, false, false, false]);
});

test.each([
  ['a syntax error', 'let a;\n\nlet b = (;', /^Line 3: Unexpected token$/],
  ['a name declared twice', 'let a;\nlet a;', /^Line 2: /],
  [
    'a throw below a rewritten function',
    `${marked('o: output(f32)', 'return {\no:\nMath.sin(\ni)};')}nope();`,
    /^Line 8: nope/,
  ],
  [
    'marked code',
    `import { f32 } from 'isobit/lang';\n${marked('o: output(f32)', 'i.nope();')}`,
    /^Line 4: kernel "k": /,
  ],
  [
    'syntax that a kernel cannot have',
    marked('', '\nfunction* g() { yield 1; }'),
    /^Line 4: 'use kernel': /,
  ],
  [
    'WGSL in a template',
    'const n = 4;\n\nfromWgsl(`\n@compute @workgroup_size(${n})\nfn main() {\n let x = nope;\n}`.trim());',
    /^Line 6: 'nope'/,
  ],
  [
    'WGSL in pieces',
    'const a = `fn f() {\n let x = 1 + true;\n}\n`;\nfromWgsl("@compute @workgroup_size(1)\\nfn main() { f(); }\\n" + a);',
    /^Line 2: /,
  ],
  ['bare WGSL', shader(buffer('d', 'array<f32>'), 'd[0] = 1u;'), /^Line 3: expected f32/],
  ['an unknown module', '\nimport "node:fs";', /^Line 2: cannot import "node:fs"/],
])("%s has the editor's line", async (_, text, message) => {
  await expect(run(text)).rejects.toThrow(message);
});

describe('results', () => {
  test("a struct's members keep their types, and fields set what it starts from", async () => {
    const declarations = `struct P { at: vec3f, id: i32 } struct S { n: atomic<u32>, items: array<P> } override g: f32; @group(0) @binding(1) var<uniform> by: vec2i; ${buffer('s', 'S')}`;
    const { columns } = await run(
      shader(declarations, 'atomicAdd(&s.n, 1u); s.items[id.x].id *= by.y; s.items[id.x].at *= g;'),
      {
        count: '2',
        'override g': '0.5',
        'uniform by': '0, -2',
        'start s': 'listed numbers',
        'list s': '7, (1 2 3) 4, (5 6 7) -8',
      },
    );
    expect(columns).toEqual({
      's n u32': [9],
      's.items at.x f32': [0.5, 2.5],
      's.items at.y f32': [1, 3],
      's.items at.z f32': [1.5, 3.5],
      's.items id i32': [-8, 16],
    });
  });

  test("a script's longs, bytes and halves are exact, in the shapes that the command saves", async () => {
    const body = 'return { a: i64(i) * -9007199254740993n, b: u32x2(i, 255), h: f32(i) / 3 };';
    const { columns, results } = await run(
      `${marked('a: output(i64), b: output(u8x2), h: output(f16)', body)}run(k, [2, 1])`,
    );
    expect(columns).toEqual({
      'a value i64': [0n, -9007199254740993n],
      'b x u8': [0, 1],
      'b y u8': [255, 255],
      'h value f16': [0, 1365 / 4096],
    });
    expect(results.map(({ output: { array } }) => `${array.dtype} ${array.shape}`)).toEqual([
      'int64 1,2',
      'uint8 1,2,2',
      'float16 1,2',
    ]);
  });

  test.each([
    [{ 'start d': 'listed numbers', 'list d': '1, -1' }, `d's numbers: "-1" is no u32`],
    [
      { 'start d': 'listed numbers', 'list d': '1, 2, 3' },
      'found 3 numbers, expected 2 for each element',
    ],
    [{ 'start d': 'a file' }, "Choose “d's .npy or PNG”"],
    [{ count: 'many' }, 'Invocations: expected N'],
  ])('%j is refused by its field', async (values, message) => {
    await expect(run(shader(buffer('d', 'array<vec2u>'), 'd[0].x = 1;'), values)).rejects.toThrow(
      message,
    );
  });

  test('a float has the fewest digits that tell it apart', () => {
    const floats = [0.1, 1 / 3, 16777216, -0, NaN, 1e-45].map(Math.fround);
    expect(floats.map((value) => numberText(value, 'f32'))).toEqual([
      '0.1',
      '0.33333334',
      '16777216',
      '-0',
      'NaN',
      '1e-45',
    ]);
  });

  test('an image spans the finite values, unless they are packed colours', () => {
    const bytesOf = (values) => [...pixelsOf({ rows: values.length, columns: [{ values }] }).bytes];
    expect(bytesOf(Float32Array.of(-1, 4, NaN, 0)).filter((_, at) => at % 4 === 0)).toEqual([
      0, 255, 0, 51,
    ]);
    expect(bytesOf(Uint32Array.of(0xff030201))).toEqual([1, 2, 3, 255]);
  });
});

describe('equal digests', () => {
  const both = `${buffer('at', 'array<u32>')} ${buffer('d', 'array<u32>', 1)}`;
  test.each([
    ['a race', 'd[id.x] = d[id.x + 1] + at[0] + 1;', 'bad'],
    ['a race that these data cause', 'd[at[id.x] / 2] += 1;', 'bad'],
    ['a race that other data would cause', 'd[at[id.x]] += 1;', 'good'],
    ['too many invocations to rule one out', 'd[at[id.x]] += 1;', 'warn', '20000'],
    ['a store that never happens', 'if (at[id.x] > 99) { d[id.x] = 1; }', 'warn'],
    ['no buffer', '', 'warn'],
    ['no invocations', 'd[id.x] = at[id.x] + 1;', 'warn', '0'],
  ])('with %s', async (_, body, tone, count = '8') => {
    const { doubts, races } = await run(shader(both, body), { count });
    expect(verdictOn(['a', 'a'], 0, doubts).tone).toBe(tone);
    if (tone === 'bad')
      expect(races[0]).toMatch(/^Line 3: kernel "main"(: |, invocation).* at line 3/);
  });

  test('are not good from one back end, beside a failure, or in fast mode', () => {
    const verdicts = [
      verdictOn(['a'], 0, {}),
      verdictOn(['a', 'a'], 1, {}),
      verdictOn(['a', 'a'], 0, { isFast: true }),
    ];
    expect(verdicts.map(({ tone }) => tone)).toEqual(['warn', 'bad', 'warn']);
  });
});
