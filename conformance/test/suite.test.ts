import { openDevice } from '@isobit/engine';
import { referenceDevice, u32 } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import {
  AREAS,
  areasNamed,
  compareReports,
  correctedCases,
  mismatchesIn,
  mismatchText,
  parseReport,
  runSuite,
  serialiseReport,
} from '../src/index.ts';

const on = (backend, engineOptions = {}) => ({
  name: backend,
  open: (options) => openDevice(backend, options),
  engineOptions,
});
const problemsIn = (report) => mismatchesIn(report).map(mismatchText);

test.for(AREAS)('$name agrees with its oracles and golden digests on the CPU', async (area) => {
  const report = await runSuite(on('cpu'), [area], { variants: false });
  expect(problemsIn(report)).toEqual([]);
  expect(Object.keys(area.golden)).toEqual(area.cases().map(({ name }) => name));
});

describe('with the guard switched off', () => {
  const [operations] = areasNamed(['operations']);
  const rewritable = [
    {
      ...operations,
      cases: () => operations.cases().filter(({ name }) => name.startsWith('expressions')),
    },
  ];

  test('the suite reports mismatches', async () => {
    const report = await runSuite(on('webgpu', { guard: false, selfTest: false }), rewritable);
    expect(problemsIn(report)).toContainEqual(
      expect.stringMatching(
        /a \* b \+ a \* c( on f32x4)?\[\d+\] is 0x\w{8} .*, not 0x\w{8} .*: \d+ ulp apart, for 0x/,
      ),
    );
  });

  test('the self-test chooses soft float, and the bits agree again', async () => {
    const report = await runSuite(on('webgpu', { guard: false }), rewritable);
    expect(report.runs).toMatchObject([{ softFloat: true }]);
    expect(Object.keys(report.runs[0].digests)).toHaveLength(1);
    expect(problemsIn(report)).toEqual([]);
  });
});

describe('reports', () => {
  const reference = {
    name: 'here',
    open: async (options) => referenceDevice(options),
    engineOptions: { selfTest: false },
  };
  const runCases = (cases, golden = {}, variants = false) =>
    runSuite(reference, [{ name: 'area', golden, cases: () => cases }], { variants });
  const giving = (...values) => ({
    name: 'case',
    run: async () => ({ x: Float32Array.from(values) }),
    check() {},
  });

  test('a result that its oracle accepts must still match the golden digest', async () => {
    const report = await runCases([giving(1)]);
    expect(problemsIn(report)).toEqual([expect.stringContaining('not recorded yet')]);
    const golden = { case: report.runs[0].digests['area/case'] };
    expect(problemsIn(await runCases([giving(1)], golden))).toEqual([]);
    expect(problemsIn(await runCases([giving(2)], golden))).toEqual([
      expect.stringContaining('against the golden digest'),
    ]);
  });

  test('a case that throws is reported, and later ones still run', async () => {
    const broken = {
      ...giving(),
      name: 'broken',
      run: (engine) => engine.dispose().then(() => engine.finish()),
    };
    const later = {
      ...giving(),
      run: async (engine) => ({ x: await engine.allocate(u32, 1).read() }),
    };
    const [run] = (await runCases([broken, later])).runs;
    expect(run.faults).toMatchObject([
      { case: 'area/broken', message: expect.stringContaining('disposed') },
    ]);
    expect(Object.keys(run.digests)).toEqual(['area/case']);
  });

  test('a result that depends on the thread count is found', async () => {
    const counting = {
      ...giving(),
      run: async ({ info }) => ({ x: Uint32Array.of(info.threads) }),
    };
    const golden = { case: (await runCases([counting])).runs[0].digests['area/case'] };
    expect(mismatchesIn(await runCases([counting], golden, true))).toMatchObject([
      { run: 'here (threads: 3)', index: 0, expected: '0x00000001 (1)', actual: '0x00000003 (3)' },
    ]);
  });

  test("a saved report shows where another machine's bits differ", async () => {
    const there = parseReport(serialiseReport(await runCases([giving(5, 1, -0)])));
    expect(compareReports(await runCases([giving(5, 1, -0)]), there)).toEqual([]);
    expect(
      compareReports(await runCases([giving(5, 1.0000002, 0)]), there).map(mismatchText),
    ).toEqual([
      "area/case on here, against the other report's here: x[1] is 0x3f800002 (1.000000238418579), not 0x3f800000 (1): 2 ulp apart",
    ]);
    expect(compareReports(await runCases([giving(5, 1, 0)]), there)).toMatchObject([
      { index: 2, ulps: 1 },
    ]);
    expect(compareReports(await runCases([giving(5, 1)]), there)).toMatchObject([
      { index: 2, actual: 'nothing' },
    ]);
  });

  test('a corrected case is no mismatch, unless a report strays from its own release', async () => {
    async function release(right, found = right) {
      const [{ digests }] = (await runCases([giving(right)])).runs;
      const [sound, run] = await Promise.all(
        [right, found].map((x) => runCases([giving(x)], { case: digests['area/case'] })),
      );
      return { ...run, results: { ...sound.results, ...run.results } };
    }
    const [earlier, later] = [await release(0), await release(1)];
    expect(correctedCases(later, earlier)).toEqual(['area/case']);
    expect(correctedCases(later, await release(1, 2))).toEqual([]);
    expect([compareReports(later, earlier), compareReports(earlier, later)]).toEqual([[], []]);
    expect(compareReports(later, await release(0, 2)).map(mismatchText)).toEqual([
      expect.stringContaining(
        "area/case on the other report's here, against the golden digest of its release: x[0] is 0x40000000 (2), not 0x00000000 (0)",
      ),
    ]);
    const threw = { ...giving(), run: () => Promise.reject(new Error('lost')) };
    const failed = await runCases([threw], { case: earlier.golden['area/case'] });
    expect(compareReports(later, failed)).toMatchObject([{ message: 'it threw: lost' }]);
  });

  test('a damaged report is refused', async () => {
    const text = serialiseReport(await runCases([giving(1)]));
    expect(() => parseReport(text.slice(0, -9))).toThrow('not complete JSON');
    expect(() => parseReport('[]')).toThrow('JSON of another kind');
    expect(() => parseReport(text.replace('"version": 1', '"version": 2'))).toThrow('version 2');
    expect(() => parseReport(JSON.stringify({ ...JSON.parse(text), results: {} }))).toThrow(
      'are missing',
    );
  });
});
