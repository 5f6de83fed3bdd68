import { samplePrograms } from '@isobit/conformance/random';
import { checkKernel } from '@isobit/conformance/testing';
import { describe, expect, test } from 'vitest';
import {
  atomic,
  barrier,
  print,
  f32,
  f32x2,
  fn,
  input,
  interpretChecked,
  kernel,
  localIndex,
  output,
  storage,
  u32,
  uniform,
  when,
  workgroupArray,
  workgroupIndex,
} from '../src/index.ts';

const messages = (findings) =>
  findings.map(({ message }) => message.replace(/(,| at) \S*checked\.test\.ts:\d+:\d+/g, ''));

describe('the exact domain', () => {
  const scale = kernel(
    'scale',
    { a: uniform(f32), x: input(f32), out: output(f32) },
    ({ a, x }, i) => ({
      out: x.at(i).mul(a).add(1).sqrt(),
    }),
  );

  test('a kernel that stays inside has no findings', () => {
    expect(checkKernel(scale, 3, { a: 2, x: Float32Array.of(0, -0, 1e30) })).toEqual([]);
  });

  test.for([
    [1e-20, 1e-20, 'mul', 'subnormal'],
    [1e20, 1e20, 'mul', 'infinite'],
    [1, -3, 'sqrt', 'NaN'],
    [1, 1e-40, 'load', 'subnormal'],
  ])('%s * %s is blamed once, on %s', ([a, value, operation, how]) => {
    const findings = checkKernel(scale, 4, { a, x: Float32Array.of(1, 1, value, value) });
    expect(findings).toMatchObject([{ kind: 'domain', kernel: 'scale', operation, index: 2 }]);
    expect(findings[0].message).toContain(`which is ${how}`);
  });

  test('uniforms and literals count', () => {
    expect(messages(checkKernel(scale, 1, { a: NaN, x: Float32Array.of(1) }))).toEqual([
      'kernel "scale", invocation 0: uniform "a" gives NaN, which is NaN',
    ]);
    const least = kernel('least', { out: output(f32) }, (_, i) => ({ out: f32(i).min(Infinity) }));
    expect(checkKernel(least, 1, {})[0].message).toContain('min takes the literal Infinity');
  });

  test('the message names the function, the value and the operands', () => {
    const invert = fn('invert', [f32x2], (v) => f32x2(1).div(v).named('inverse'));
    const inverses = kernel('inverses', { out: output(f32x2) }, (_, i) => ({
      out: invert(f32x2(2, f32(i).sub(5))),
    }));
    expect(messages(checkKernel(inverses, 9, {}))).toEqual([
      'kernel "inverses", function "invert", value "inverse", invocation 5: div of (1, 1) and (2, 0) gives (0.5, Infinity), which is infinite',
    ]);
  });
});

test('accesses past a buffer or a slot are found, even by one lane', () => {
  const pairs = kernel('pairs', { x: input(u32), out: output(u32, { slot: 2 }) }, ({ x, out }, i) =>
    out.set(x.vectorAt(i, 2), i.div(3)),
  );
  expect(checkKernel(pairs, 2, { x: new Uint32Array(3) })).toEqual([]);
  expect(messages(checkKernel(pairs, 4, { x: new Uint32Array(3) }))).toEqual([
    'kernel "pairs", invocation 2: load of x[2] runs past the length of 3',
    'kernel "pairs", invocation 3: store to out[1] runs past the slot of 2',
  ]);
});

describe('races', () => {
  const inGroups = (body) => {
    const built = kernel('k', { s: storage(u32), n: atomic(u32) }, body, { workgroupSize: 4 });
    return checkKernel(built, 8, { s: new Uint32Array(8), n: new Uint32Array(1) });
  };

  test('a barrier orders workgroup memory', () => {
    const swap =
      (meet) =>
      ({ s }, i) => {
        const tile = workgroupArray(u32, 4);
        tile.put(localIndex(), i);
        meet();
        s.put(i, tile.at(localIndex().xor(1)));
      };
    expect(inGroups(swap(barrier))).toEqual([]);
    expect(messages(inGroups(swap(() => {})))[0]).toBe(
      'kernel "k", invocation 1: store to tile[1] races with invocation 0',
    );
  });

  test('a barrier does not order different workgroups', () => {
    const readAfter =
      (distance) =>
      ({ s }, i) => {
        s.put(i, 1);
        barrier();
        print(s.at(i.xor(distance)));
      };
    expect(inGroups(readAfter(1))).toEqual([]);
    expect(inGroups(readAfter(4))[0]).toMatchObject({ kind: 'race', operation: 'store', index: 4 });
  });

  test("a write races with another's read even after reads of its own", () => {
    const findings = inGroups(({ s }) => {
      const read = s.at(workgroupIndex()).add(s.at(workgroupIndex()));
      when(localIndex().eq(3), () => s.put(workgroupIndex(), read));
    });
    expect(findings).toMatchObject([{ kind: 'race', index: 3 }]);
  });

  test('atomics and shared reads do not race', () => {
    expect(inGroups(({ s, n }) => void n.update('add', 0, s.at(0)))).toEqual([]);
  });
});

test('arguments are checked, and left as they were', () => {
  const mark = kernel('mark', { s: storage(u32) }, ({ s }, i) => s.put(i, 1));
  const s = new Uint32Array(2);
  checkKernel(mark, 2, { s });
  expect([...s]).toEqual([0, 0]);
  expect(() => checkKernel(mark, 2, {})).toThrow('"s" is missing');
  expect(() => checkKernel(mark, 2, { s: new Float32Array(2) })).toThrow('takes a Uint32Array');
});

test('random programs go out of range and meet odd floats, but never race', () => {
  const programs = samplePrograms({
    runs: 80,
    scheduled: true,
    subgroups: true,
    collectives: true,
  });
  const findings = programs.flatMap((program) => interpretChecked(program.kernel, program));
  expect(new Set(findings.map(({ kind }) => kind))).toEqual(new Set(['range', 'domain']));
});
