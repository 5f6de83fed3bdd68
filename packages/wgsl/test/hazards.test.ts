import { expect, test } from 'vitest';
import { fromWgsl } from '../src/index.ts';

const hazardsIn = (body) =>
  fromWgsl(`
    @group(0) @binding(0) var<storage, read_write> o: array<u32>;
    var<workgroup> w: array<u32, 128>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
      let i = id.x; let l = local.x; ${body}
    }`).hazards;
const problemsIn = (body) => hazardsIn(body).map(({ problem }) => problem);
const inWorkgroup = (step) =>
  `w[l] = i; workgroupBarrier(); ${step} workgroupBarrier(); o[i] = w[l];`;
const doubling = (step) =>
  inWorkgroup(`for (var s = 1u; s < 64u; s *= 2u) { ${step} workgroupBarrier(); }`);

test.each([
  ['a scan in place', doubling('if l >= s { w[l] += w[l - s]; }'), /may read/],
  ['a scan from the right', doubling('if l + s < 64u { w[l] += w[l + s]; }'), /may read/],
  ['a shift', inWorkgroup('w[l] = w[l + 1u];'), /may read/],
  ['halves that overlap', inWorkgroup('if l < 32u { w[l] += w[l + 16u]; }'), /may read/],
  ['a sum by several', inWorkgroup('if l < 8u { w[0] += l; }'), /may read/],
  ['stores that overlap', inWorkgroup('w[l] = 1u; w[l + 1u] = 9u;'), /different values/],
  ['a total without atomics', 'o[0] += i;', /may read/],
  ['a histogram without atomics', 'o[i % 2u] += 1u;', /may read/],
])('%s is a hazard', (_, body, problem) => {
  expect(problemsIn(body).join()).toMatch(problem);
});

test.each([
  [
    'a tree reduction',
    inWorkgroup(
      'for (var s = 32u; s > 0u; s >>= 1u) { if l < s { w[l] += w[l + s]; } workgroupBarrier(); }',
    ),
  ],
  ['an interleaved reduction', doubling('if l % (2u * s) == 0u { w[l] += w[l + s]; }')],
  [
    'a scan with two barriers',
    doubling('var t = 0u; if l >= s { t = w[l - s]; } workgroupBarrier(); w[l] += t;'),
  ],
  ['the lower half', inWorkgroup('if l < 32u { w[l] += w[l + 32u]; }')],
  ['the upper half', inWorkgroup('if l >= 32u { w[l] += w[l - 32u]; }')],
  ['two elements each', inWorkgroup('w[l] = i; w[l + 64u] = i;')],
  ['a leader', inWorkgroup('if l == 0u { w[0] += i; }')],
  ['a leader by its bound', inWorkgroup('if l < 1u { w[0] += i; }')],
  ['a leader in a conjunction', inWorkgroup('if l < 8u && l == 3u { w[0] += i; }')],
  ['stores of one value', inWorkgroup('w[0] = 7u;')],
  ['a scatter', 'o[i % 3u] = i;'],
  ['an update in place', 'o[i] += 1u;'],
])('%s is no hazard', (_, body) => {
  expect(problemsIn(body)).toEqual([]);
});

test.each([
  ['a total for each workgroup', 'o[i / 64u]\n+= l;'],
  ['the same after a barrier', 'workgroupBarrier(); o[i / 64u]\n+= l;'],
  [
    'tiles with no barrier after their reads',
    `var sum = 0u;
    for (var t = 0u; t < arrayLength(&o); t++) {
      w[l] = t * 64u + l; workgroupBarrier();
      for (var k = 0u; k < 64u; k++) { sum += w[k]; }
    }
    o[i] = sum;`,
  ],
])('%s is a proven race, with both places', (_, body) => {
  const [hazard, ...others] = hazardsIn(body);
  expect([hazard.isProven, others]).toEqual([true, []]);
  expect(hazard.problem).toContain(hazard.otherAt);
  expect(hazard.at).toMatch(/^wgsl:\d+:\d+$/);
  expect(hazard.otherAt).toMatch(/^wgsl:\d+:\d+$/);
});

test('a race that rests on the data is a hazard, but not a proven one', () => {
  expect(hazardsIn('o[o[i] + 1000u] += 1u;').map(({ isProven }) => isProven)).toEqual([false]);
});
