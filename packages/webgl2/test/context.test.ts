import { afterAll, expect, test } from 'vitest';
import { openPage } from './page.ts';

const page = await openPage(new URL('in-page.ts', import.meta.url));
afterAll(() => page.close());

// The least of k % 3 in the first three, two words copied from the kernel's output, and the fill.
const EXERCISED = [0, 1, 2, 50, 7, 8, 50, 50];
const LOST = 'DeviceLostError: The WebGL2 context was lost';

test('the browser has nothing to warn of, such as a read that blocks', async () => {
  expect(await page.call('onOwnContext')).toEqual(EXERCISED);
  expect(page.warnings.filter((text) => /READ-usage|GL_INVALID|INVALID_/.test(text))).toEqual([]);
});

test('it works in a worker', async () => {
  expect(await page.call('inWorker')).toEqual(EXERCISED);
});

test("a user's state neither disturbs the device nor is changed by it", async () => {
  const { watched, ...result } = await page.call('onSharedContext');
  expect(result).toEqual({ words: EXERCISED, changed: [], isLost: false });
  expect(watched).toBeGreaterThan(150);
});

test.for([false, true])('a lost context rejects every wait (restored: %s)', async (isRestored) => {
  expect(await page.call('afterLoss', isRestored)).toEqual({
    outcomes: [LOST, LOST, LOST],
    ownersError: 0,
  });
});

test.for([
  ['draw', /^DeviceError: WebGL2 reported INVALID_ENUM/],
  ['compile', /^DeviceError: WebGL2 could not compile kernel [^]*invoke/],
  ['memory', /^DeviceError: WebGL2 ran out of memory/],
] as const)('a fault in %s reaches the caller', async ([fault, message]) => {
  expect(await page.call('afterFault', fault)).toMatch(message);
});

test('errors are asked for once per wait', async () => {
  expect(await page.call('errorChecksFor100Draws')).toBe(1);
});

test('disposal rejects pending reads and releases our own context', async () => {
  expect(await page.call('afterDisposal')).toEqual({
    pending: 'DeviceError: The WebGL2 device was disposed',
    areLost: [true],
  });
});

test('long work is drawn in bands, with a flush between them', async () => {
  expect(await page.call('underWorkLimit', 1e9)).toEqual({ made: 'drawArrays', isRight: true });
  const made = 'drawArrays,flush,drawArrays';
  expect(await page.call('underWorkLimit', 8192)).toEqual({ made, isRight: true });
});

test.for([256, 512, 1024])('outputs share a pass as far as %i bits of colour go', async (bits) => {
  expect(await page.call('withColourBits', bits)).toEqual({
    outputs: bits / 128,
    lasts: [3, 13, 23, 33, 43, 53, 63, 73],
  });
});

test('a renderer that hides its name is told by its speed', async () => {
  expect(await page.call('isSoftwareUnderMask', false)).toBe(true);
  expect(await page.call('isSoftwareUnderMask', true)).toBe(false);
});

// It comes last, since the browser's GPU process does not recover.
test('disposal settles during a draw that never ends', async () => {
  expect(await page.call('afterDisposalInEndlessDraw')).toMatch('was disposed');
});
