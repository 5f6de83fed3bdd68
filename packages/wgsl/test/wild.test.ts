import { BACKENDS, digest } from '@isobit/engine';
import { deserialiseKernel, serialiseKernel } from '@isobit/ir';
import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { backends, openEngine } from '../../../test/engines.ts';
import { fromWgsl } from '../src/index.ts';
import { dawn, differences, runOn } from './harness.ts';
import { sourceOf, WILD } from './wild.ts';

const runDirectly = dawn();
const engines = {};
beforeAll(async () => {
  for (const backend of backends) engines[backend] = await openEngine(backend);
  engines.portable = await openEngine('cpu', {
    without: ['stores', 'atomics', 'workgroups', 'tasks'],
  });
});
afterAll(() => Promise.all(Object.values(engines).map((engine) => engine.dispose())));

test('every shader in kernels/ is run', () => {
  const files = readdirSync(new URL('kernels', import.meta.url));
  expect(files.toSorted()).toEqual(
    Object.keys(WILD)
      .map((name) => `${name}.wgsl`)
      .toSorted(),
  );
});

test.each(Object.keys(WILD))('%s agrees with Dawn, and has one digest', async (name) => {
  const { groups, count, data, overrides, hazards = 0 } = WILD[name];
  const source = sourceOf(name);
  const kernel = deserialiseKernel(serialiseKernel(fromWgsl(source, { overrides, file: name })));
  expect(kernel.backends).toEqual(BACKENDS);
  expect(kernel.hazards).toHaveLength(hazards);

  const expected = await runDirectly(source, groups, data, overrides);
  const digests = new Set();
  for (const [backend, engine] of Object.entries(engines)) {
    const results = await runOn(engine, kernel, count, data);
    for (const [buffer, array] of Object.entries(expected)) {
      const wrong = differences(results[buffer] ?? data[buffer], array, WILD[name]);
      expect(wrong, `${buffer} on ${backend}`).toEqual([]);
    }
    expect(results).not.toEqual(
      Object.fromEntries(Object.keys(results).map((key) => [key, data[key]])),
    );
    digests.add(await digest(...Object.values(results)));
  }
  expect(digests.size).toBe(1);
});
