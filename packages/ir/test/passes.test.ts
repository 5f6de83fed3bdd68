import { checkDevice, checkRandomPrograms, runInterpreted } from '@isobit/conformance/random';
import { describe, expect, test } from 'vitest';
import {
  atomic,
  barrier,
  collective,
  deserialiseKernel,
  expandOwnSlots,
  f32,
  inout,
  input,
  kernel,
  localArray,
  lower,
  output,
  range,
  referenceDevice,
  serialiseKernel,
  simplify,
  statementsIn,
  u32,
  validate,
  variable,
  when,
} from '../src/index.ts';

describe('random programs keep their results and stay valid', () => {
  const passes = {
    simplify,
    expandOwnSlots,
    serialise: (source) => deserialiseKernel(serialiseKernel(source)),
    'lower for a GPU': (source) => lower(source, { ieee: false, lacks: [] }),
  };
  test.for(Object.keys(passes))('%s', (name) =>
    checkRandomPrograms(
      (program) => {
        const changed = passes[name](program.kernel);
        validate(changed);
        return runInterpreted({ ...program, kernel: changed });
      },
      { runs: 40, seed: name.length, collectives: true, scheduled: true, subgroups: true },
    ),
  );

  test('behind the device contract', () => checkDevice(referenceDevice(), { runs: 20 }));
});

test('under a store collective the highest invocation wins, even if it emits before a barrier', () => {
  const body = ({ bin }, i) => {
    when(i.eq(1), () => bin.emit(0, 11));
    barrier();
    when(i.eq(0), () => bin.emit(0, 10));
  };
  const late = kernel('late', { bin: collective(u32, 'store') }, body, { workgroupSize: 2 });
  const [bin] = runInterpreted({ kernel: late, count: 2, buffers: [new Uint32Array(1)] });
  expect(bin[0]).toBe(11);
});

/** What is left of a body, as the names of its statements and operations. */
function simplified(parameters, body) {
  return statementsIn(simplify(kernel('k', parameters, body)).body).map((statement) =>
    statement.kind === 'let'
      ? (statement.expression.op ?? statement.expression.kind)
      : statement.kind,
  );
}

describe('folding', () => {
  test.for([
    ['rounds after each step', () => f32(16777216).add(1).add(1), 0x4b800000],
    ['does not fuse', () => f32(4097).mul(4097).sub(16785408), 0],
    ['keeps the sign of zero', () => f32(-3).mul(0), 0x80000000],
    ['rounds a quotient to nearest', () => f32(1).div(3), 0x3eaaaaab],
  ])('%s', ([, value, bits]) => {
    const { body } = simplify(kernel('k', { out: output(f32) }, () => ({ out: value() })));
    expect(body).toMatchObject([{ kind: 'store', value: { bits: [bits] } }]);
  });

  test('applies algebra to integers and not to floats', () => {
    const body = ({ v }) => ({ v: v.get().add(0).mul(1).mul(0).add(3).add(4) });
    expect(simplified({ v: inout(u32) }, body)).toEqual(['store']);
    expect(simplified({ v: inout(f32) }, body)).toEqual([
      'load',
      'add',
      'mul',
      'mul',
      'add',
      'add',
      'store',
    ]);
  });
});

describe('common subexpressions', () => {
  test('are computed once', () => {
    const square = ({ x }, i) => ({ out: x.at(i).add(2).mul(x.at(i).add(2)) });
    expect(simplified({ x: input(f32), out: output(f32) }, square)).toEqual([
      'builtin',
      'load',
      'add',
      'mul',
      'store',
    ]);
  });

  test('do not include memory that was written in between', () => {
    const twice = ({ v }) => [1, 2].forEach(() => v.set(v.get().not()));
    expect(simplified({ v: inout(u32) }, twice)).toEqual([
      'load',
      'not',
      'store',
      'load',
      'not',
      'store',
    ]);
  });
});

describe('dead code', () => {
  test('takes unread variables, arrays, loops and branches with it', () => {
    const left = simplified({ out: output(u32) }, ({ out }, i) => {
      const [sum, unread] = [variable(u32(0)), localArray(u32, 4)];
      range(0, i, (k) => {
        sum.set(sum.add(k));
        unread.put(k, sum);
      });
      when(u32(1).gt(2), () => out.set(7));
      out.set(i);
    });
    expect(left).toEqual(['builtin', 'store']);
  });

  test('spares an atomic whose result is unused', () => {
    expect(simplified({ n: atomic(u32) }, ({ n }) => void n.update('xor', 0, 1))).toEqual(['xor']);
  });
});
