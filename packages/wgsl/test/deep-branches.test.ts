import { expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { fromWgsl } from '../src/index.ts';

const ARMS = 140;
const arms = (write, separator = '\n') =>
  Array.from({ length: ARMS }, (_, k) => write(k)).join(separator);

const shader = (helpers, body) =>
  fromWgsl(`
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    ${helpers}
    @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x;
      ${body}
    }`);

const CASES = {
  'else ifs that all return': [
    shader(
      `fn pick(i: u32) -> u32 {
        ${arms((k) => `if (i == ${k}u) { return i * ${k + 2}u; }`, ' else ')} else { return 0u; }
      }`,
      'out[i] = pick(i);',
    ),
    (i) => (i < ARMS ? i * (i + 2) : 0),
  ],
  'early returns, with values and variables that outlive them': [
    shader(
      `fn find(i: u32) -> u32 {
        var sum = out[i];
        ${arms((k) => `let v${k} = sum + i; if (i == ${k}u) { return v${k >> 1}; } sum += 3u;`)}
        return sum;
      }`,
      'out[i] = find(i);',
    ),
    (i) => (i < ARMS ? 3 * (i >> 1) + i : 3 * ARMS),
  ],
  'a chain in a loop, which it leaves': [
    shader(
      '',
      `var sum = 0u;
      for (var round = 0u; round < 3u; round++) {
        let key = i + round;
        ${arms((k) => `if (key == ${k}u) { sum += key; ${k % 5 ? '' : 'break;'} }`, ' else ')}
        else { continue; }
        sum += 1000u;
      }
      out[i] = sum;`,
    ),
    (i) => {
      let sum = 0;
      for (let key = i; key < Math.min(i + 3, ARMS); key++) {
        sum += key;
        if (key % 5 === 0) break;
        sum += 1000;
      }
      return sum;
    },
  ],
};

onEachBackend(`${ARMS} branches, each inside the last`, (setup) => {
  test.each(Object.keys(CASES))('%s', async (name) => {
    const [kernel, expected] = CASES[name];
    const { out } = setup.engine.run(kernel, 160, { out: setup.engine.allocate('u32', 160) });
    expect([...(await out.read())]).toEqual(Array.from({ length: 160 }, (_, i) => expected(i)));
  });
});
