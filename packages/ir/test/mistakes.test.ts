import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  add64,
  atomic,
  bool,
  exit,
  f32,
  f32x3,
  fn,
  inout,
  input,
  interpret,
  kernel,
  KernelError,
  loopWhile,
  matrix,
  output,
  range,
  select,
  struct,
  u32,
  u32x2,
  uniform,
  variable,
  when,
} from '../src/index.ts';

const ownLines = readFileSync(import.meta.filename, 'utf8').split('\n');

const map = (f) =>
  kernel('map', { x: input(f32), flags: input(u32), out: output(f32) }, (handles, i) => ({
    out: f(handles.x.at(i), i, handles),
  }));

function errorOf(build) {
  try {
    build();
  } catch (error) {
    return error;
  }
  return undefined;
}

/** Each is the cure that its error must name, some text on the line to blame, and the mistake. */
const MISTAKES = {
  if: [
    /when\(\)/,
    'v.gt(0)',
    (v) => {
      if (v.gt(0)) return v;
      return f32(0);
    },
  ],
  '?:': [/select\(\)/, 'v.gt(1)', (v) => (v.gt(1) ? v : f32(0))],
  '&&': [/\.and\(\)/, 'v.gt(2)', (v) => select(v.gt(2) && v.lt(3), v, 0)],
  '!': [/\.not\(\)/, 'v.gt(3)', (v) => select(bool(!v.gt(3)), v, 0)],
  'if on a variable': [
    /when\(\)/,
    'bool(false)',
    (v) => {
      const found = variable(bool(false));
      when(v.gt(0), () => found.set(true));
      return found ? v : f32(0);
    },
  ],
  'if in a function': [
    /select\(\)/,
    'a.lt(0)',
    (v) => {
      return fn('relu', [f32], (a) => (a.lt(0) ? f32(0) : a))(v);
    },
  ],
  'a value returned from when': [
    /goes nowhere.*select/,
    'when(',
    (v) => {
      when(v.lt(0), () => f32(0));
      return v;
    },
  ],
  'outputs returned from when': [
    /goes nowhere/,
    'when(',
    (v) => {
      when(v.lt(0), () => ({ out: v.neg() }));
      return v;
    },
  ],
  'an assignment in when': [
    /variable\(\)/,
    'when(',
    (v) => {
      let result = v;
      when(v.lt(0), () => {
        result = f32(0);
      });
      return result;
    },
  ],
  'a return in when': [
    /exit\(\)/,
    'when(',
    (v) => {
      when(v.lt(0), () => {
        return;
      });
      return v;
    },
  ],
  'a call in place of a branch': [
    /\(\) =>/,
    'when(',
    (v, _, { out }) => {
      when(v.lt(0), out.set(0));
      return v;
    },
  ],
  'a value in place of a test': [
    /\(\) =>/,
    'loopWhile(',
    (v) => {
      loopWhile(v.lt(0), () => {});
      return v;
    },
  ],
  'an async branch': [
    /async/,
    'when(',
    (v) => {
      when(v.lt(0), async () => {});
      return v;
    },
  ],
  'a discarded update': [
    /sum\.set\(/,
    'sum.add(v)',
    (v) => {
      const sum = variable(f32(0));
      sum.add(v);
      return sum;
    },
  ],
  'a discarded update beside a stored one': [
    /sum\.set\(/,
    'sum.mul(2)',
    (v) => {
      const sum = variable(v);
      range(0, 3, () => {
        sum.set(sum.add(v));
        sum.mul(2);
      });
      return sum;
    },
  ],
  'a discarded chain': [
    /sum\.set\(/,
    'sum.mul(v)',
    (v) => {
      const sum = variable(v);
      sum.mul(v).add(1);
      return sum;
    },
  ],
  'a JavaScript index': [/\.at\(\)/, 'x[i]', (_, i, { x }) => x[i]],
  'two indices': [/one index/, 'x.at(i, 1)', (_, i, { x }) => x.at(i, 1)],
  'two addends': [/chain/, 'v.add(1, 2)', (v) => v.add(1, 2)],
  'an index into an own element': [
    /leave out the index/,
    'out.set(v, i)',
    (v, i, { out }) => {
      out.set(v, i);
      return v;
    },
  ],
};

describe('a mistake is refused, with its line and its cure', () => {
  test.each(Object.keys(MISTAKES))('%s', (name) => {
    const [cure, blamed, body] = MISTAKES[name];
    const error = errorOf(() => map(body));
    expect(error).toBeInstanceOf(KernelError);
    expect(error.message).toMatch(cure);
    const [, line] = /mistakes\.test\.ts:(\d+)/.exec(error.location);
    expect(ownLines[line - 1]).toContain(blamed);
  });

  const flagged = { flags: input(u32), out: output(f32) };
  const switched = { isOn: uniform(u32), out: output(f32) };
  test.each([
    [/"out" is never set/, { out: output(f32) }, () => {}],
    [/nothing uses this result/, { x: inout(f32) }, ({ x }) => void x.get().add(1)],
    [/\.ne\(0\)/, flagged, ({ flags }, i) => ({ out: flags.at(i) ? 1 : 0 })],
    [/\.ne\(0\)/, flagged, (_, i) => ({ out: !i.and(1) ? 1 : 0 })],
    [
      /\.ne\(0\)/,
      flagged,
      ({ flags, out }, i) => {
        const isAlive = flags.at(i);
        if (isAlive) out.set(1);
      },
    ],
    [/number isOn.*\.ne\(0\)/, switched, ({ isOn }) => ({ out: isOn ? 1 : 0 })],
    [/number h\.isOn/, switched, (h) => ({ out: h.isOn ? 1 : 0 })],
    [/number i,/, flagged, (_, i) => ({ out: i ? 1 : 0 })],
    [
      /result of total\.add\(1\)/,
      flagged,
      ({ flags }, i) => {
        const total = f32(flags.at(i));
        total.add(1);
        return { out: total };
      },
    ],
    [
      /returned from range\(\) goes nowhere/,
      flagged,
      ({ out }) => {
        out.set(0);
        range(0, 4, (k) => ({ out: f32(k) }));
      },
    ],
    [/"x" needs a role/, { x: f32 }, () => {}],
  ])('%s', (message, parameters, body) => {
    expect(() => kernel('k', parameters, body)).toThrow(message);
  });

  test('a misspelt option', () => {
    expect(() => output(f32, { slots: 2 })).toThrow(/unknown option "slots"/);
    expect(() => kernel('k', {}, () => {}, { workGroupSize: 8 })).toThrow(/workgroupSize/);
    expect(() => fn('twice', [f32], f32, (x) => x.mul(2))).toThrow(/options must be an object/);
    expect(() => map((v) => (range(0, 8, () => {}, 2), v))).toThrow(/step/);
  });
});

describe('what only looks like a mistake runs', () => {
  const isDebugging = false;
  test.each(
    Object.entries({
      'a spare value': (v) => (v.mul(2), v),
      'a spare load': (v, i, { flags }) => (flags.at(i), v),
      'a spare lane': (v) => select(f32x3(v).gt(-9).lanes()[0], v, 0),
      'a spare word': (v, i) => v.add(f32(add64(u32x2(i, 0), u32x2(1, 0)).y)),
      'a spare result of a variable that is done with': (v) => {
        const held = variable(v);
        const results = { same: held.mul(1), twice: held.mul(2) };
        return results.same;
      },
      'a spare result of a reading that is used': (v) => {
        const held = variable(v);
        const now = held.get();
        const results = { same: now.mul(1), twice: now.mul(2) };
        held.set(results.same);
        return held;
      },
      'a spare load beside a test of a JavaScript value': (v, i, { flags }) => {
        const spare = flags.at(i);
        return isDebugging ? f32(spare) : v;
      },
      'a branch that is specialised away': (v, _, { out }) => {
        let calls = 0;
        when(v.lt(0), () => {
          calls += 1;
          if (isDebugging) out.set(calls);
        });
        return v;
      },
      'an empty first branch': (v) => {
        const held = variable(v);
        when(
          v.lt(9),
          () => {},
          () => held.set(0),
        );
        return held;
      },
      'a branch that returns a host value': (v) => {
        const [held, log] = [variable(f32(0)), []];
        when(v.lt(9), () => (held.set(v), log.push('set')));
        return held;
      },
    }),
  )('%s', (_, body) => {
    const [x, out] = [Float32Array.of(1, -2, 3), new Float32Array(3)];
    const buffers = [x, new Float32Array(3), out].map(({ buffer }) => new Uint32Array(buffer));
    interpret(map(body), { count: 3, buffers });
    expect(out).toEqual(x);
  });

  test("a branch that returns an atomic's result", () => {
    const count = kernel('count', { n: atomic(u32) }, ({ n }, i) => {
      when(i.gt(0), () => n.update('add', 0, 1));
      when(i.gt(1), () => [0, 1].map((k) => n.update('add', k, 10)));
    });
    const n = new Uint32Array(2);
    interpret(count, { count: 3, buffers: [n] });
    expect([...n]).toEqual([12, 10]);
  });

  test('unused members and uniforms, an early exit, and the index as a position in a row', () => {
    const Item = struct({ id: u32, mass: f32, turn: matrix(2) });
    const parameters = { n: uniform(u32), items: inout(Item), rows: output(u32, { slot: 2 }) };
    const identity = kernel('identity', parameters, ({ items, rows }, i) => {
      when(items.get().mass.gt(0), exit);
      rows.set(1, i);
    });
    const rows = new Uint32Array(4);
    interpret(identity, { count: 2, buffers: [new Uint32Array(12), rows], uniforms: [0] });
    expect([...rows]).toEqual([1, 0, 0, 1]);
  });
});
