import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { readGraph } from '../../src/files/index.ts';
import { edgesOf, expectRefusal, inChunks, read } from './helpers.ts';
import { lineFormats } from './samples.ts';

const plain = Buffer.from(lineFormats.mtx);
const edges = ['1>2=1.5', '2>3=2'];
const longList = Buffer.from(
  Array.from({ length: 200_000 }, (_, node) => `${node} ${node + 1}\n`).join(''),
);

test.each([
  ['plain', plain],
  ['gzipped', gzipSync(plain)],
  [
    'gzipped in two members',
    Buffer.concat([gzipSync(plain.subarray(0, 9)), gzipSync(plain.subarray(9))]),
  ],
])('%s bytes are read from every kind of source', async (_, bytes) => {
  const folder = mkdtempSync(join(tmpdir(), 'isobit-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'g.mtx.gz');
  writeFileSync(path, bytes);
  const blob = new Blob([bytes]);
  for (const source of [path, bytes, blob, blob.stream(), inChunks(bytes, 1)]) {
    expect(edgesOf(await readGraph(source))).toEqual(edges);
  }
});

test('"-" is standard input', () => {
  const module = new URL('../../src/files/index.ts', import.meta.url);
  const script = `const { readGraph } = await import('${module}'); console.log((await readGraph('-')).weights.join())`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', script];
  expect(execFileSync(process.execPath, args, { input: gzipSync(plain) }).toString()).toBe(
    '1.5,2\n',
  );
}, 30_000);

test("a File's name gives the format and appears in errors", () =>
  expectRefusal(
    readGraph(new File(['1 2 3\n'], 'G.GR.GZ')),
    /^G.GR.GZ, line 1: expected a problem line/,
  ));

test('a path that is no file is named', async () => {
  await expectRefusal(readGraph('no-such.mtx'), /^no-such.mtx: no such file/);
  await expectRefusal(readGraph(tmpdir()), /found a folder/);
});

test('gzip that is cut short or damaged is refused', async () => {
  const packed = gzipSync(longList);
  expect((await readGraph(packed)).sources.length).toBe(200_000);
  for (const end of [5, packed.length >> 1, packed.length - 9, packed.length - 1]) {
    await expectRefusal(readGraph(packed.subarray(0, end)), /gzip data is cut short/);
  }
  packed[packed.length - 6] ^= 1;
  await expectRefusal(readGraph(packed), /damaged/);
});

test.each([' ', '\n', '1 2\n'])(
  'an endless gzip bomb of %j is refused and its source closed',
  async (filler) => {
    const member = gzipSync(Buffer.alloc(8 << 20, filler));
    let members = 0;
    let closed = false;
    async function* bomb() {
      try {
        yield gzipSync('1 2\n');
        for (; ; members++) yield member;
      } finally {
        closed = true;
      }
    }
    await expectRefusal(readGraph(bomb()), /unpacks to over 250 times/);
    await expect.poll(() => closed).toBe(true);
    expect(members).toBeLessThan(200);
  },
);

test('a line with no end is refused', async () => {
  function* endless() {
    yield plain;
    for (const chunk = Buffer.alloc(1 << 20, '1'); ;) yield chunk;
  }
  await expectRefusal(readGraph(endless()), /line is longer than the limit/);
});

test.each([longList, gzipSync(longList, { level: 0 })])(
  "%#: a stream's own failure reaches the caller",
  async (bytes) => {
    async function* failing() {
      yield bytes.subarray(0, 2_000_000);
      throw new RangeError('connection lost');
    }
    await expect(readGraph(failing())).rejects.toThrow('connection lost');
  },
);

test.each([
  [Buffer.from('\uFEFFa,b\n', 'utf16le'), /UTF-16; save the file as UTF-8/],
  [Buffer.from('ann,bob\n', 'utf16le'), /UTF-16/],
  [Buffer.from('a,b\nJosé,b\n', 'latin1'), /line 2: expected UTF-8/],
  [Buffer.from('"a",b\nJosé,b\n', 'latin1'), /line 2: expected UTF-8/],
  [Buffer.from('PK\x03\x04\x14\0'), /binary data/],
  [Buffer.from(' \n'), /is empty/],
  [Buffer.from('<!DOCTYPE html>\n<p>Not found'), /web page/],
])('%#: what is not a graph file is refused', (bytes, message) =>
  expectRefusal(readGraph(bytes), message),
);

test('options are checked', async () => {
  expect(edgesOf(await read('2 1\n2 1\n', 'g.graph', { format: 'edgelist' }))).toEqual([
    '2>1',
    '2>1',
  ]);
  await expectRefusal(
    read('1 2\n', 'g', { format: 'xls' as never }),
    /--format must be one of mtx/,
  );
  await expectRefusal(
    readGraph(plain, { source: 'a' }),
    /--source does not apply to the mtx format/,
  );
});
