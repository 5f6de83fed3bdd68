import { expect, test } from '@playwright/test';
import { fileURLToPath } from 'node:url';
import {
  matrixWithRows,
  orderedSums,
  randomVector,
} from '../../packages/graph/test/sparse/oracle.ts';
import { serveSite } from './site.ts';

// One page serves all, since opening one costs more than most of these tests.
let site, page;
test.beforeAll(async ({ browser }) => {
  site = await serveSite(fileURLToPath(new URL('interop', import.meta.url)));
  page = await browser.newPage();
  await page.goto(site.isolatedUrl);
});
test.afterAll(() => Promise.all([page.close(), site.close()]));

function play(name, ...args) {
  return page.evaluate(([scenario, given]) => scenarios[scenario](...given), [name, args]);
}

const times = (length, item) => Array.from({ length }, (_, k) => item(k));
/** Buffers then span pages on WebGPU, and rows and layers on WebGL2. */
const SMALL_LIMITS = { bindingBytes: 256, gridSide: 4 };

const CHANNELS = { r: 1, rg: 2, rgba: 4 };
const channelsOf = (format) => CHANNELS[/^\D+/.exec(format)[0]];

/** A texture of 7 by 9 whose texels hold `stored`, which a shader reads as `read`. */
function textureCase(format, type, length, outFormat, newFormat, stored, read = stored) {
  const [channels, lanes] = [channelsOf(format), Number(type[4] ?? 1)];
  const elements = times(length ?? 63, (e) => times(lanes, (lane) => read(e * channels + lane)));
  const texelsIn = (target, count) =>
    times(count, (e) =>
      times(channelsOf(target), (lane) => (elements[e] ? (elements[e][lane] ?? +(lane === 3)) : 0)),
    ).flat();
  const side = Math.ceil(Math.sqrt(elements.length));
  const texels = times(63 * channels, stored);
  return {
    given: { format, width: 7, height: 9, texels, type, length, outFormat, newFormat },
    expected: {
      imported: elements.flat(),
      given: texelsIn(outFormat, 72),
      made: texelsIn(newFormat, side * Math.ceil(elements.length / side)),
    },
  };
}

const float = (k) => Math.fround((k - 30.5) / 7);
const [R, RG, RGBA] = ['r32float', 'rg32float', 'rgba32float'];
const TEXTURE_CASES = [
  textureCase(RGBA, 'f32x4', undefined, RGBA, RGBA, float),
  textureCase(RGBA, 'f32x3', 61, RGBA, RGBA, float),
  textureCase(RG, 'f32x2', 9, RGBA, RG, float),
  textureCase(RGBA, 'f32', 1, R, R, float),
  textureCase(
    'r16float',
    'f32',
    50,
    R,
    R,
    (k) => 0x3c00 + k,
    (k) => 1 + k / 1024,
  ),
  textureCase(
    'rgba8unorm',
    'f32x4',
    5,
    RGBA,
    RGBA,
    (k) => 255 * (k % 3 ? 0 : 1),
    (k) => (k % 3 ? 0 : 1),
  ),
  textureCase('r32uint', 'u32', 62, 'r32uint', 'r32uint', (k) => 0xffffffff - k),
  textureCase(
    'rgba32sint',
    'i32x3',
    43,
    'rgba32sint',
    'rgba32sint',
    (k) => 3 - 0x1000001 * (k % 99),
  ),
];

for (const api of ['webgpu', 'webgl2']) {
  test.describe(api, () => {
    for (const [title, limits] of [
      ['', {}],
      [', when buffers span bindings', SMALL_LIMITS],
    ]) {
      test(`buffers go in and out word for word${title}`, async () => {
        const words = times(1200, (k) => Math.imul(k + 1, 0x9e3779b9) >>> 0);
        const lengths = limits.gridSide ? [63, 64, 65, 190] : [0, 1, 3, 4, 6, 1024, 1199];
        const rounds = lengths.map((length) => {
          const moved = words.slice(1, 1 + length);
          const exported = [7, 7, 7, ...moved, 7, 7];
          return { imported: [...moved, 9, 9], exported, copied: exported };
        });
        expect(await play('throughBuffers', api, limits, words, lengths)).toEqual({
          rounds,
          complaints: [],
        });
      });

      test(`textures go in and out texel for texel${title}`, async () => {
        const cases = TEXTURE_CASES.slice(0, limits.gridSide && 2);
        const given = cases.map((each) => each.given);
        expect(await play('throughTextures', api, limits, given)).toEqual({
          rounds: cases.map(({ expected }) => expected),
          complaints: [],
        });
      });
    }

    test('colours and depths are sampled, and the result is drawn', async () => {
      expect(await play('throughImages', api)).toEqual({
        shaded: [1, 0, 0.5, 0.5, 1, 2],
        readBacks: 0,
        complaints: [],
      });
    });

    for (const isRecorded of [false, true]) {
      test(`frames keep their order, with nothing read back (recorded: ${isRecorded})`, async () => {
        expect(await play('inFrames', api, isRecorded)).toEqual({
          frames: [2, 3, 4].map((by) => [by * by, by, -5 * by]),
          hostReads: 0,
          readBacks: 0,
          liveBytes: 0,
          complaints: [],
        });
      });
    }

    test('the attraction pass gives the ordered sums, from a matrix or from textures', async () => {
      const csr = matrixWithRows(times(90, (row) => (row === 11 ? 1500 : (row * 7) % 20)));
      csr.weights = csr.weights.map(Math.abs);
      const positions = randomVector(4 * 90);
      const pulls = orderedSums(csr, positions, 4, 'laplacian');
      const degrees = orderedSums(csr, new Float32Array(90).fill(1), 1, 'product');
      const expected = [
        () => 0.75,
        (node) => degrees[node] && Math.fround(0.75 / degrees[node]),
      ].map((scale) =>
        times(4 * 111, (k) => (k < 360 && k % 4 < 3 ? Math.fround(pulls[k] * scale(k >> 2)) : 0)),
      );
      const lists = Object.fromEntries(
        Object.entries(csr).map(([key, array]) => [key, [...array]]),
      );
      expect(await play('attraction', api, lists, [...positions])).toEqual({
        results: [...expected, ...expected],
        readBacks: 0,
        width: 37,
        complaints: [],
      });
    });

    test('each mistake is named, and harms nothing', async () => {
      const { messages, ...rest } = await play('mistakes', api);
      for (const [expected, message] of Object.entries(messages)) {
        expect.soft(message, expected).toMatch(/^InputError: /);
        expect.soft(message).toContain(expected);
      }
      expect(rest).toEqual({ leaked: 0, after: [1, 2, 3], complaints: [] });
    });

    test('a loss rejects every wait, pending or later', async () => {
      expect(await play('afterLoss', api)).toEqual({
        outcomes: Array(8).fill('DeviceLostError'),
        reopened: 'UnavailableError',
      });
    });
  });
}

test('a worker that dies with work in hand rejects the read', async () => {
  const body = `onmessage = ({ data }) => {
    if (data.kind === 'start') postMessage({ kind: 'ready' });
    if (data.kind === 'run') throw new Error('gone');
  };`;
  const headers = { 'Cross-Origin-Embedder-Policy': 'require-corp' };
  const answer = { contentType: 'text/javascript', body, headers };
  await page.context().route(/cpu-worker/, (route) => route.fulfill(answer));
  const outcome = await play('onWorkers').finally(() => page.context().unrouteAll());
  expect(outcome).toBe('DeviceLostError');
});

const [RUNS, ENGINES] = process.env.ISOBIT_DEEP ? [10_000, 200] : [60, 4];

for (const backend of ['webgpu', 'webgl2', 'cpu']) {
  test(`${RUNS} runs and ${ENGINES} engines leave nothing behind on ${backend}`, async () => {
    test.slow(RUNS > 1000);
    const { most, ...rest } = await play('leaks', backend, RUNS, ENGINES);
    expect(rest).toEqual({ growth: 0, left: 0, liveContexts: 0 });
    expect(most).toBeGreaterThan(0);
  });
}
