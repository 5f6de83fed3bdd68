import { KernelError } from '@isobit/ir';
import * as lang from 'isobit/lang';
import { expect, test } from 'vitest';
import { kernelOf, marked } from './harness.ts';

const host = () => {
  let calls = 0;
  return {
    ...lang,
    state: { total: 0, list: [], map: new Map() },
    next: () => calls++,
    pick: (condition, a, b) => (condition ? a : b),
    firstOf: (items, matches) => items.find(matches),
    ignore: () => {},
    isZero: (value) => value === 0,
    square: (value) => value * value,
    missed: new Function('value', "'use kernel'; return value;"),
  };
};

/** Each mistake is on the line that follows the last `\n`. */
const MISTAKES = [
  ['\nreturn x[i / 2];', /fraction, as \/ gives.*Math\.floor/],
  ['\nreturn x[v];', /must be an integer.*Math\.floor/],
  ['\nreturn Math.random();', /philox/],
  ['if (v > 0)\nstate.total++;', /outside the kernel.*kernel condition/],
  ['if (v > 0) return 1;\nstate.total = 2;', /outside the kernel.*kernel condition/],
  ['for (let k = 0; k < n; k++)\nstate.list.push(1);', /outside the kernel/],
  ['\nstate.total += v;', /cannot hold a kernel value/],
  ['v > 0 &&\n(next = 1);', /"next" is from outside the kernel/],
  ['if (v > 0)\nnext();', /next\(\) is not marked.*move it out/],
  ['let s = 0; for (let k = 0; k < n; k++)\ns += next();', /something new each time/],
  ['const all = []; if (v > 0)\nall.push(v);', /cannot grow.*full length/],
  ['const all = []; for (let k = 0; k < n; k++)\nall[k] = v;', /cannot grow/],
  ['\nstate.list[i] = 1;', /outside the kernel.*Copy it/],
  ['\nreturn state.map.get(i);', /key of a Map/],
  ['\nreturn state[i];', /can index a buffer, an array or a vector/],
  ['\nreturn [1, 2].filter((t) => t > v).length;', /filter\(\) runs in JavaScript/],
  ['\nreturn [2, 1].sort((a, b) => (a - b) * v)[0];', /sort\(\) runs in JavaScript/],
  ['\nreturn [v, 1].sort()[0];', /needs a comparison/],
  ['\nreturn new Array(i).length;', /length must be known/],
  ['\nreturn Array.from({ length: n }).length;', /length must be known/],
  ['\nreturn [1, 2].slice(i)[0];', /slice\(\) runs in JavaScript.*Write a loop/],
  ['const f = new Float32Array([v]);\nreturn new Uint32Array(f.buffer)[0];', /bitcast/],
  ['\nreturn new Float32Array([v, 1]).subarray(1)[0];', /no views.*slice/],
  ['\nreturn x.at(-1);', /does not count from the end/],
  ['\nconst [first, ...rest] = x;', /cannot be copied.*loop/],
  ['\nreturn f32x2(v, 1).length();', /has no length\(\)/],
  ['\nreturn pick(v > 0, 1, 2);', /pick\(\).*Mark it with 'use kernel'/],
  ['\nreturn pick(v, v, n);', /pick\(\).*Mark it with 'use kernel'/],
  ['\nreturn isZero(v);', /isZero\(\).*Mark it with 'use kernel'/],
  ['\nreturn square(v);', /operators do not work.*'use kernel'/],
  ['\nreturn missed(v);', /not transformed.*isobit\/plugin.*isobit\/register/],
  ['\nconst f = (k) => (k < 2 ? k : f(k - 1) + f(k - 2)); return f(i);', /calls itself.*loop/],
  ["\nconst side = v > 0 ? 'left' : 'right';", /between a string and another/],
  ['\nreturn (v > 0 ? x : ns)[i];', /between a whole buffer and another/],
  ['const a = { t: 1 }, b = { t: 2 }, c = v > 0 ? a : b;\nc.t = 3;', /Make a new one/],
  ['const a = { t: 1 }, b = { t: 2 }, c = v > 0 ? a : b;\na.t = 3;', /Make a new one/],
  ['const a = { t: 1 }, c = v > 0 ? a : { t: 2 };\nreturn c === a;', /Compare a member/],
  ["\nreturn 'v is ' + v;", /no strings.*print/],
  ['\nprint(`v is ${v}`);', /no strings.*print/],
  ['if (v > 0)\nreturn next();', /something new each time/],
  ['const all = [1, 1]; for (let k = 2; k < n; k++)\nall[k] = v;', /cannot grow/],
  ['\nignore(v > 0); return 1;', /nothing uses this condition.*'use kernel'/],
  ['\nreturn firstOf([1, 2], (t) => t > v);', /nothing uses this condition.*'use kernel'/],
  ['\nconsole.log(v);', /print/],
  ["if (v < 0)\nthrow new Error('negative');", /cannot throw.*negative.*assert/],
  ['\nreturn x * 2;', /buffer is not a number/],
  ['\nx[i] = 1;', /"x" is an input/],
  ['\nreturn x.reduce((a, b) => a + b);', /buffer has no reduce\(\).*loop/],
  ['const q = f32x2(v, 1), p = q;\np.x = 2;', /only through a let/],
  ['const p = f32x2(v, 1);\nif (p > 0) return 1;', /all\(\) or any\(\)/],
  ['const p = f32x2(v, 1);\np.add(p);', /nothing uses the result/],
  ['try {\nreturn x[v]; } catch { return 0; }', /must be an integer/],
  ['\nwhile (true) v += 1;', /never ends/],
];

test.each(MISTAKES)('%j is refused at its line', (statements, cure) => {
  const compute = marked(`({ v, n, i, x, ns }) => { ${statements} }`, undefined, host());
  let error;
  try {
    kernelOf(compute);
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(KernelError);
  expect(error.message).toMatch(cure);
  expect(error.location).toMatch(/^case\.js:2:\d+$/);
});

test.each([
  ['const f =\nasync () => {};', /cannot wait or yield/],
  ['\nclass A {}', /outside the function/],
  ['try {} finally\n{}', /no "finally"/],
  ["let a;\n'use kernel';", /first statement/],
  ["\neval('1');", /eval cannot/],
  ['switch (1) { case 0: let a; default:\na = 1; }', /before the switch/],
])('the transform refuses %j', (statements, cure) => {
  const transforming = () => marked(`() => { ${statements} }`);
  expect(transforming).toThrow(cure);
  expect(transforming).toThrow(/case\.js:2:/);
});

test('a marked body that was not transformed names both ways to do so', () => {
  const body = new Function("'use kernel'; return { out: 1 };");
  expect(() => lang.kernel('k', { out: lang.output(lang.f32) }, body)).toThrow(
    /isobit\/plugin.*isobit\/register/,
  );
});
