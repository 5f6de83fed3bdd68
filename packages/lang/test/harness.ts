import { interpret } from '@isobit/ir';
import { transform } from '@isobit/transform';
import * as lang from 'isobit/lang';

const { f32, i32, input, kernel, output, u32 } = lang;

/** Marks the first function in `source`, transforms it, and gives what the text evaluates to. */
export function marked(source, prepare = (text) => text, scope = {}) {
  const text = prepare(`globalThis.made = ${source.replace(/=> \{/, "=> {'use kernel';")}`);
  const link = (name) => ({ at: 0, text: `const ${name} = arguments[0];` });
  const { code } = transform(text, { path: 'case.js', link });
  new Function('_', ...Object.keys(scope), code)(lang.$runtime, ...Object.values(scope));
  return globalThis.made;
}

/** For each invocation: a float, a signed integer and an unsigned one. */
export const INPUTS = {
  x: Float32Array.of(1.5, -2.5, 0, 7, 0.25, -0.5, 3, 12.75, -8, 2.5, 5, -0),
  ns: Int32Array.of(3, -7, 0, 12, -1, 5, -20, 1, 2, -3, 100, 4),
  us: Uint32Array.of(0, 1, 2, 7, 10, 3, 4000000000, 255, 5, 2147483648, 16, 4294967295),
};

export const PARAMETERS = { x: input(f32), ns: input(i32), us: input(u32) };

/** A kernel whose result is `compute({ v, n, u, i, x, ns, us })`. */
export function kernelOf(compute, type = f32) {
  return kernel('case', { ...PARAMETERS, out: output(type) }, ({ x, ns, us }, i) => {
    'use kernel';
    return { out: compute({ v: x[i], n: ns[i], u: us[i], i, x, ns, us }) };
  });
}

export function interpreted(built, inputs = INPUTS, Result = Float32Array) {
  const out = new Result(inputs.x.length);
  const buffers = [...Object.values(inputs), out].map(({ buffer }) => new Uint32Array(buffer));
  interpret(built, { count: out.length, buffers });
  return out;
}

/** The same, as JavaScript runs it. */
export function inJavaScript(compute, { x, ns, us } = INPUTS, Result = Float32Array) {
  return Result.from(x, (v, i) => compute({ v, n: ns[i], u: us[i], i, x, ns, us }));
}
