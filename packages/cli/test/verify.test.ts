import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { runCommandLine } from '../src/command-line.ts';

let folder, saved;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'isobit-verify-'));
  saved = join(folder, 'report.json');
  await verify('--backend', 'cpu', '--out', saved);
});
afterAll(() => rm(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

async function verify(...args) {
  const spies = ['log', 'error'].map((method) =>
    vi.spyOn(console, method).mockImplementation(() => {}),
  );
  vi.spyOn(process.stdout, 'write').mockImplementation((text) => (console.log(text), true));
  await runCommandLine(['verify', '--area', 'known-faults', '--quick', ...args]);
  const [stdout, stderr] = spies.map(({ mock }) => mock.calls.join('\n'));
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  vi.restoreAllMocks();
  return { status, stdout, stderr };
}

test('it runs every available back end, and names those that are not', async () => {
  vi.stubEnv('ISOBIT_BROWSER', 'no-such-browser');
  const { status, stdout, stderr } = await verify('--against', saved, '--json');
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({
    backends: ['webgpu', 'cpu'],
    mismatches: 0,
    compared: result.cases,
  });
  expect(stderr).toContain('webgl2 is not available');
  expect(status).toBe(0);
});

test('a back end that was asked for and is missing fails', async () => {
  vi.stubEnv('ISOBIT_BROWSER', 'no-such-browser');
  expect(await verify('--backend', 'cpu', 'webgl2')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('webgl2 failed'),
  });
});

test('it counts only the cases that ran', async () => {
  vi.stubEnv('ISOBIT_BROWSER', 'no-such-browser');
  expect((await verify('--backend', 'webgl2')).stdout).toContain('\n0 cases on no back end');
});

test("one other bit in another machine's report is shown", async () => {
  const report = JSON.parse(await readFile(saved, 'utf8'));
  const [{ digests }] = report.runs;
  const name = Object.keys(digests).find((id) => id.includes('two sets'));
  const words = Buffer.from(Float32Array.of(8, 10.000001, 12).buffer).toString('base64');
  report.results.other = { ...report.results[digests[name]], second: { scalar: 'f32', words } };
  digests[name] = 'other';
  await writeFile(join(folder, 'other.json'), `\ufeff${JSON.stringify(report)}`);

  const { status, stdout } = await verify(
    '--backend',
    'cpu',
    '--against',
    join(folder, 'other.json'),
  );
  expect(stdout).toContain(
    `${name} on cpu, against the other report's cpu: second[1] is 0x41200000 (10), not 0x41200001 (10.000000953674316): 1 ulp apart`,
  );
  expect(status).toBe(1);
});

test('a report from 0.1.0 opens, and what has been corrected since is named as that', async () => {
  const read = async (path) => JSON.parse(await readFile(path, 'utf8'));
  const inSuite = (path) => join(import.meta.dirname, '../../../conformance', path);
  const fixture = inSuite('test/fixtures/report-0.1.0.json');
  const [old, golden] = [await read(fixture), await read(inSuite('golden/nufft.json'))];
  const corrected = Object.keys(golden)
    .filter((name) => (old.golden[`nufft/${name}`] ?? golden[name]) !== golden[name])
    .map((name) => `nufft/${name}`);
  expect(corrected.length).toBeGreaterThan(0);
  const against = (path, ...flags) =>
    verify('--area', 'nufft', '--backend', 'cpu', '--against', path, ...flags);

  const { status, stdout } = await against(fixture, '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    mismatches: 0,
    corrected: expect.arrayContaining(corrected),
  });
  expect(status).toBe(0);

  const [{ digests }] = old.runs;
  digests[corrected[0]] = Object.values(digests).find((each) => each !== digests[corrected[0]]);
  await writeFile(join(folder, 'strayed.json'), JSON.stringify(old));
  const strayed = await against(join(folder, 'strayed.json'));
  expect(strayed.stdout).toContain(`${corrected[0]}: corrected between`);
  expect(strayed.stdout).toContain(`${corrected[0]} on the other report's cpu, against the golden`);
  expect(strayed.status).toBe(1);
});

test.for([
  [() => ['--against', join(folder, 'absent.json')], 'cannot read'],
  [() => ['--against', import.meta.filename], 'expected a report'],
  [() => ['--against', saved, '--out', saved], 'also the input'],
  [() => ['--out', join(folder, 'absent', 'report.json')], 'cannot write'],
  [() => ['--area', 'sums'], 'unknown area "sums"'],
])('bad usage %# is refused before any work', async ([args, problem]) => {
  expect(await verify(...args())).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(problem),
  });
});
