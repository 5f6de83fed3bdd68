import { fork } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { backends } from '../../../test/engines.ts';
import { DAWN, faultsOf } from './libraries/targets.ts';

function sweep(target) {
  const options = { execArgv: ['--import', 'tsx'], serialization: 'advanced' };
  const child = fork(new URL('./libraries/sweep.ts', import.meta.url), [target], options);
  return new Promise((resolve, reject) => {
    child.on('message', (outcomes) => resolve([target, outcomes]));
    child.on('exit', (code) => code === 0 || reject(new Error(`the sweep of ${target} crashed`)));
  });
}

/** By library, program and target. */
const outcomes = { tensorFlow: {}, jax: {} };

beforeAll(async () => {
  for (const [target, libraries] of await Promise.all([DAWN, ...backends].map(sweep)))
    for (const [library, programs] of Object.entries(libraries))
      for (const [name, outcome] of Object.entries(programs))
        (outcomes[library][name] ??= {})[target] = outcome;
}, 3_600_000);

const faultsIn = (programs) =>
  Object.entries(programs).flatMap(([name, byTarget]) =>
    faultsOf(byTarget).map((fault) => `${name} on ${fault}`),
  );

test('every kernel of TensorFlow.js gives the same bits on each back end, and agrees with Dawn', () => {
  expect(Object.keys(outcomes.tensorFlow).length).toBeGreaterThan(160);
  expect(faultsIn(outcomes.tensorFlow)).toEqual([]);
});

test('a convolutional network learns the same weights on each back end', () => {
  const { training } = outcomes.tensorFlow;
  expect(faultsOf(training)).toEqual([]);
  const [losses] = training[backends[0]].arrays;
  expect(losses.at(-1)).toBeLessThan(0.9 * losses[0]);
});

test("jax-js's routines do the same", () => {
  expect(Object.keys(outcomes.jax)).toHaveLength(10);
  expect(faultsIn(outcomes.jax)).toEqual([]);
});

test('no dispatch leaves a GPU for the CPU', () => {
  const detours = Object.entries({ ...outcomes.tensorFlow, ...outcomes.jax }).flatMap(
    ([name, byTarget]) =>
      backends.flatMap((target) =>
        byTarget[target].onCpu.map(({ reason }) => `${name} on ${target}: ${reason}`),
      ),
  );
  expect(detours).toEqual([]);
});
