import { transformSync } from 'esbuild';
import { createInstrumenter } from 'istanbul-lib-instrument';
import { describe, expect, test } from 'vitest';
import { onEachBackendIfDeep } from '../../../test/engines.ts';
import { inJavaScript, INPUTS, interpreted, kernelOf, marked } from './harness.ts';
import { PROGRAMS } from './programs.js';

const programs = Object.entries(PROGRAMS);

const FORMS = {
  'as written': (text) => text,
  minified: (text) => transformSync(text, { minify: true, keepNames: true }).code,
  'instrumented for coverage': (text) => createInstrumenter().instrumentSync(text, 'case.js'),
};

describe.each(Object.entries(FORMS))('%s', (_, prepare) => {
  test.each(programs)('%s', (_, program) => {
    const expected = inJavaScript(program);
    const transformed = marked(String(program), prepare);
    expect(interpreted(kernelOf(transformed))).toEqual(expected);
    expect(inJavaScript(transformed)).toEqual(expected);
  });
});

onEachBackendIfDeep('programs with the most control flow', (setup) => {
  const names = ['labelled jumps', 'a switch in a loop', 'a long local array', 'tables'];
  test.each(names)('%s', async (name) => {
    const { engine } = setup;
    const buffers = Object.entries(INPUTS).map(([key, array]) => [key, engine.buffer(array)]);
    const built = kernelOf(marked(String(PROGRAMS[name])));
    const { out } = engine.run(built, INPUTS.x.length, Object.fromEntries(buffers));
    expect(await out.read()).toEqual(inJavaScript(PROGRAMS[name]));
  });
});
