import { describe, expect, test } from 'vitest';
import * as ir from '../src/index.ts';

const { kernel, uniform, input, output, inout, collective, storage, atomic, f32, u32, i32 } = ir;
const { when, range, loop, variable, breakLoop, continueLoop, exit, barrier, localIndex, fn } = ir;

const floats = (...values) => new Uint32Array(Float32Array.from(values).buffer);
const run = (built, count, buffers, uniforms = []) => {
  const words = buffers.map((buffer) => Uint32Array.from(buffer));
  ir.interpret(built, { count, buffers: words, uniforms });
  return words.map((buffer) => [...buffer]);
};

describe('meaning', () => {
  test('saxpy rounds after each operation', () => {
    const saxpy = kernel(
      'saxpy',
      { a: uniform(f32), x: input(f32), y: input(f32), out: output(f32) },
      ({ a, x, y }, i) => ({ out: a.mul(x.at(i)).add(y.at(i)) }),
    );
    const [a, x, y] = [1 + 2 ** -12, 1 + 2 ** -12, -(1 + 2 ** -11)];
    // A fused multiply-add would leave 2^-24.
    expect(run(saxpy, 1, [floats(x), floats(y), [9]], floats(a))[2]).toEqual([0]);
  });

  test('words out of range read as zero, and no access wraps round', () => {
    const peek = kernel(
      'peek',
      { at: input(u32), x: input(u32), out: output(ir.u32x4) },
      ({ at, x }, i) => ({
        out: x.vectorAt(at.at(i), 4),
      }),
    );
    expect(run(peek, 2, [[1, 0xffffffff], [5, 6, 7], Array(8).fill(9)])[2]).toEqual([
      6, 7, 0, 0, 0, 0, 0, 0,
    ]);
  });

  test('an output slot starts as zero, an inout slot as it was, and unowned elements stay', () => {
    const touch = kernel(
      'touch',
      { out: output(u32, { slot: 2 }), both: inout(u32, { slot: 2 }) },
      ({ out, both }, i) => {
        out.set(7, i);
        both.set(both.get(1).add(1), i);
      },
    );
    const start = [1, 2, 3, 4, 5, 6, 7];
    const wanted = [
      [7, 0, 0, 7, 0, 0, 7],
      [3, 2, 3, 5, 5, 6, 7],
    ];
    expect(run(touch, 3, [start, start])).toEqual(wanted);
    expect(run(ir.expandOwnSlots(touch), 3, [start, start])).toEqual(wanted);
  });

  test('loops, variables and functions', () => {
    const square = fn('square', [u32], (x) => x.mul(x));
    const sum = kernel('sum', { out: output(u32) }, (_, i) => {
      const total = variable(u32(0));
      range(0, 100, (k) => {
        when(k.gt(i), breakLoop);
        when(k.eq(2), continueLoop);
        total.set(total.add(square(k)));
      });
      return { out: total };
    });
    expect(run(sum, 5, [Array(5).fill(0)])[0]).toEqual([0, 1, 1, 10, 26]);
    expect(run(ir.deserialiseKernel(ir.serialiseKernel(sum)), 5, [Array(5).fill(0)])[0]).toEqual([
      0, 1, 1, 10, 26,
    ]);
  });

  test('collectives combine with what is there, the highest store wins, and emits are bounded', () => {
    const emit = kernel(
      'emit',
      {
        least: collective(i32, 'min'),
        last: collective(u32, 'store'),
        hits: collective(u32, 'add', { emits: 2 }),
      },
      ({ least, last, hits }, i) => {
        least.emit(i.and(1), i.to(i32).neg());
        last.emit(i.shr(1), i);
        range(0, i, () => hits.emit(0, 1));
      },
    );
    expect(run(emit, 3, [[-9, 0], [0], [100]])).toEqual([[-9 >>> 0, -1 >>> 0], [1], [103]]);
    expect(() => run(emit, 4, [[-9, 0], [0], [100]])).toThrow(/"hits" more than 2 times/);
  });

  test('the emits that are counted are those of the longest path', () => {
    const boundOf = (body) =>
      kernel('k', { hits: collective(u32, 'add') }, ({ hits }, i) => body(() => hits.emit(0, 1), i))
        .memories[0].emits;
    const leave = (hit, i) => when(i.eq(0), () => (hit(), hit(), ir.exit()));
    expect(boundOf((hit, i) => (hit(), leave(hit, i), hit()))).toBe(3);
    expect(boundOf((hit, i) => range(0, i, () => leave(hit, i)))).toBe(2);
    const skip = (hit, i) => (hit(), when(i.eq(0), ir.continueLoop), ir.exit());
    expect(boundOf((hit, i) => range(0, 5, () => skip(hit, i)))).toBe(5);
  });

  test('a barrier shows each invocation what its workgroup wrote', () => {
    const reverse = kernel(
      'reverse',
      { out: storage(u32), groups: atomic(u32) },
      ({ out, groups }, i) => {
        const tile = ir.workgroupArray(u32, 4);
        tile.put(localIndex(), i);
        barrier();
        out.put(i, tile.at(u32(3).sub(localIndex())));
        groups.update('add', 0, 1);
      },
      { workgroupSize: 4 },
    );
    expect(run(reverse, 5, [Array(6).fill(0), [0]])).toEqual([[3, 2, 1, 0, 7, 6], [8]]);
  });
});

describe('errors name the kernel and the line', () => {
  let line;
  const mark = (value) => (
    (line = Number(/:(\d+):\d+\)?$/.exec(new Error().stack.split('\n')[2])[1])),
    value
  );

  test.each([
    ['expected f32 but got u32', ({ x }, i) => void x.at(i).add(mark(i))],
    ['expected u32 but got 1.5', (_, i) => void i.add(mark(1.5))],
    ['expected u32 but got -1', (_, i) => void i.add(mark(-1))],
    ['sqrt does not take u32', (_, i) => void mark(i).sqrt()],
    ['has no lane 1', (_, i) => void mark(i).y],
    ['JavaScript operators do not work', (_, i) => void (mark(i) + 1)],
    ['break is outside any loop', () => mark(breakLoop)()],
    ['never ends', () => mark(loop)(() => {})],
    ['needs the kernel to have a workgroupSize', () => mark(barrier)()],
    [
      'inside a branch or loop that has ended',
      (_, i) => {
        let escaped;
        ir.range(0, 2, () => (escaped = i.add(1)));
        mark(escaped).add(1);
      },
    ],
  ])('%s', (problem, body) => {
    let error;
    try {
      kernel('faulty', { x: input(f32) }, body);
    } catch (caught) {
      error = caught;
    }
    expect(error).toBeInstanceOf(ir.KernelError);
    expect(error.message).toContain(problem);
    expect(error.message).toMatch(new RegExp(`^kernel "faulty" at .*builder.test.ts:${line}:`));
  });

  test.each([
    ['a branch', (i) => when(i.eq(0), barrier)],
    ['an early exit', (i) => (when(i.eq(0), () => exit()), barrier())],
    ['a later break', (i) => range(0, 4, () => (barrier(), when(i.eq(0), breakLoop)))],
    [
      'a variable set in a branch',
      (i) => {
        const rounds = variable(u32(1));
        when(i.eq(0), () => rounds.set(2));
        range(0, rounds, barrier);
      },
    ],
  ])('a barrier that %s lets some miss', (_, body) => {
    expect(() =>
      kernel('apart', {}, (_parameters, i) => void body(i), { workgroupSize: 4 }),
    ).toThrow(/builder.test.ts:\d+:\d+: only some invocations may reach this barrier/);
  });

  test('a stored kernel that is damaged or too new', () => {
    const text = ir.serialiseKernel(kernel('copy', { out: output(u32) }, (_, i) => ({ out: i })));
    expect(() => ir.deserialiseKernel(text.replace(/"version":\d+/, '"version":99'))).toThrow(
      /version 99/,
    );
    expect(() => ir.deserialiseKernel(text.replace('"output"', '"input"'))).toThrow(
      /cannot be written/,
    );
    expect(() => ir.deserialiseKernel(text.slice(0, -9))).toThrow(ir.InputError);
  });
});
