import { expect } from 'vitest';
import { inJavaScript, interpreted, kernelOf, marked } from './harness.ts';
import { randomFunction } from './random-functions.ts';

/** `run` gives a kernel's results for the usual inputs. */
export async function expectAgreement(seed, run = interpreted) {
  const { kernel, javaScript } = randomFunction(seed);
  const expected = inJavaScript(new Function(`return ${javaScript}`)());
  expect([...(await run(kernelOf(marked(kernel))))], `seed ${seed}: ${kernel}`).toEqual([
    ...expected,
  ]);
}
