import { digest } from '@isobit/engine';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { backends, openEngine } from '../../../test/engines.ts';
import { fromWgsl } from '../src/index.ts';
import { dawn, differences, runOn } from './harness.ts';
import { LANGUAGE, RESULTS, shaderOf } from './language.ts';
import { floats, words } from './wild.ts';

const COUNT = 64;
const inputs = words(12 * COUNT);
for (let at = 8; at < inputs.length; at += 12)
  new Float32Array(inputs.buffer).set(floats(4, -1, 1), at);
const data = {
  inputs,
  words: new Uint32Array(4 * RESULTS * COUNT),
  floats: new Float32Array(4 * RESULTS * COUNT),
};
/** WGSL lets a driver be this far out in these. */
const TOLERANCES = { 'elementary functions': 2e-3 };

const runDirectly = dawn();
const engines = [];
beforeAll(async () => {
  for (const backend of backends) engines.push(await openEngine(backend));
});
afterAll(() => Promise.all(engines.map((engine) => engine.dispose())));

test.each(Object.keys(LANGUAGE))('%s: as on Dawn, with one digest', async (name) => {
  const source = shaderOf(LANGUAGE[name]);
  const expected = await runDirectly(source, [COUNT / 16], data);
  const kernel = fromWgsl(source);
  const digests = new Set();
  for (const engine of engines) {
    const results = await runOn(engine, kernel, COUNT, data);
    for (const buffer of ['words', 'floats']) {
      const wrong = differences(results[buffer], expected[buffer], { tolerance: TOLERANCES[name] });
      expect(wrong, `${buffer} on ${engine.info.backend}`).toEqual([]);
    }
    digests.add(await digest(results.words, results.floats));
  }
  expect(digests.size).toBe(1);
});

// Dawn on lavapipe zeroes it only once, so the expected value is the specification's.
test('a variable with no first value is zero each time its declaration is reached', async () => {
  const kernel = fromWgsl(
    shaderOf(
      'for (var k = 0; k < 2; k++) { var a: array<u32, 3>; a[u.x % 3] += 1; put(vec4(a[0] + a[1] + a[2])); }',
    ),
  );
  for (const engine of engines) {
    const results = await runOn(engine, kernel, COUNT, data);
    expect([...results.words.subarray(0, 8)]).toEqual(Array(8).fill(1));
  }
});
