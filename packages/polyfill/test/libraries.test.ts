import { afterAll, expect, test, vi } from 'vitest';
import { backends } from '../../../test/engines.ts';
import { fewOfJax, openJax } from './libraries/jax.ts';
import { DAWN, faultsOf, outcomesOn } from './libraries/targets.ts';
import { openTensorFlow } from './libraries/tensorflow.ts';
import { openThree } from './libraries/three.ts';
import { openTypeGpu } from './libraries/typegpu.ts';

const LIBRARIES = {
  'TensorFlow.js': () =>
    openTensorFlow((tf, random) => ({
      'a broadcast sum': () => tf.add(random([5, 7]), random([5, 1])),
      transpose: () => tf.transpose(random([20, 18])),
    })),
  'jax-js': () => openJax(fewOfJax),
  TypeGPU: openTypeGpu,
  'three.js': openThree,
};

// TensorFlow.js has advice for those who use it in Node.
vi.spyOn(console, 'warn').mockImplementation(() => {});
afterAll(() => vi.restoreAllMocks());

test('four libraries give the same bits on each back end, and agree with Dawn', async () => {
  const outcomes = {};
  for (const target of [DAWN, ...backends]) {
    for (const [library, open] of Object.entries(LIBRARIES))
      for (const [program, outcome] of Object.entries(await outcomesOn(target, open)))
        (outcomes[`${library}: ${program}`] ??= {})[target] = outcome;
  }
  expect(Object.keys(outcomes)).toHaveLength(8);
  for (const [name, byTarget] of Object.entries(outcomes)) {
    expect.soft(faultsOf(byTarget), name).toEqual([]);
    expect
      .soft(
        Object.values(byTarget).flatMap(({ onCpu }) => onCpu),
        name,
      )
      .toEqual([]);
  }
});
