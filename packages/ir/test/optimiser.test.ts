import { checkRandomPrograms, runInterpreted } from '@isobit/conformance/random';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  accessedType,
  accessOf,
  barrier,
  breakLoop,
  buffersOf,
  coarsen,
  coarseningOf,
  eliminateBoundsChecks,
  exit,
  fn,
  foldComparisons,
  hoistInvariants,
  inlineCalls,
  inout,
  input,
  interpret,
  kernel,
  labelJumps,
  lanesOf,
  LaneUniformity,
  localArray,
  localIndex,
  loopOverInvocations,
  memoryNamed,
  output,
  positionsOf,
  range,
  removeDeadCode,
  replaceArraysWithScalars,
  simplify,
  statementsIn,
  u32,
  u32x2,
  uniform,
  unrollLoops,
  validate,
  variable,
  vectoriseLoops,
  when,
} from '../src/index.ts';

const optimised = (source) =>
  [
    loopOverInvocations,
    labelJumps,
    (each) => inlineCalls(each, 1000),
    unrollLoops,
    replaceArraysWithScalars,
    foldComparisons,
    hoistInvariants,
    (each) => vectoriseLoops(each, { width: 4, pays: () => true }),
    eliminateBoundsChecks,
    removeDeadCode,
    hoistInvariants,
  ].reduce((each, pass) => pass(each), source);

/** Runs the task over all units, and fails if an access that is marked as in bounds is not. */
function runOptimised({ kernel: source, count, buffers: given, uniforms = [] }) {
  const task = optimised(source);
  const buffers = given.map((words) => words.slice());
  const units = Math.ceil(count / (source.workgroupSize ?? 1));
  let proven = 0;
  const observe = (statement, wordsOf) => {
    const access = accessOf(statement);
    if (!access?.inBounds) return;
    const memory = memoryNamed(task, access.memory);
    const words = memory.length * memory.stride || buffers[buffersOf(task).indexOf(memory)].length;
    const first = wordsOf(access.index)[0] * memory.stride + access.offset;
    if (first + lanesOf(accessedType(statement)) > words) throw new Error('a false proof');
    proven++;
  };
  // The task runs as one invocation, so it is told the count as a constant.
  const withCount = JSON.parse(JSON.stringify(task), (_, node) =>
    node?.builtin === 'count'
      ? { kind: 'op', op: 'bitcast', args: [{ type: 'u32', bits: [count] }] }
      : node,
  );
  interpret(withCount, { count: 1, buffers, uniforms: [...uniforms, 0, units] }, () => observe);
  return { buffers, proven };
}

test('the optimiser keeps the results of random programs, and proves no false bound', async () => {
  let proofs = 0;
  const run = (program) => {
    const { buffers, proven } = runOptimised(program);
    proofs += proven;
    return buffers;
  };
  await checkRandomPrograms(run, { runs: 40, seed: 3, scheduled: true });
  expect(proofs).toBeGreaterThan(100);
});

test('what the index analysis says of a random index holds, however it wraps', () => {
  const word = fc.constantFrom(0, 1, 2, 3, 4, 7, 8, 0x40000000, 0x80000000, 0xfffffffe, 0xffffffff);
  const op = fc.constantFrom(
    'add',
    'add',
    'sub',
    'mul',
    'mul',
    'shl',
    'shr',
    'and',
    'or',
    'min',
    'max',
    'rem',
  );
  const leaf = fc.oneof(fc.constantFrom('i', 'k', 'k', 'a', 'b'), word);
  const node = (part) => fc.oneof(leaf, fc.tuple(op, part, part), fc.tuple(op, part, part));
  const indices = node(node(node(leaf)));
  const found = { proofs: 0, bounds: 0, alignments: 0 };

  const holds = (tree, a, b, step) => {
    const parameters = { a: uniform(u32), b: uniform(u32), x: input(u32), out: output(u32) };
    const source = kernel('index', parameters, ({ x, ...uniforms }, i) => {
      const total = variable(u32(0));
      const addRound = (k) => {
        const build = (part) =>
          Array.isArray(part)
            ? build(part[1])[part[0]](build(part[2]))
            : ({ ...uniforms, i, k }[part] ?? u32(part));
        total.set(total.mul(3).add(x.at(build(tree))));
      };
      range(0, uniforms.a.and(3).add(2), addRound, { step });
      return { out: total };
    });
    const buffers = [Uint32Array.from({ length: 40 }, (_, k) => k + 1), new Uint32Array(5)];
    const program = { kernel: simplify(source), count: 5, buffers, uniforms: [a, b] };
    const { buffers: actual, proven } = runOptimised(program);
    found.proofs += proven;

    const positions = positionsOf(program.kernel);
    interpret(program.kernel, program, (index) => (statement, wordsOf) => {
      const access = accessOf(statement);
      if (access?.memory !== 'x') return;
      const [{ alignment, bound }, [position]] = [positions.get(access), wordsOf(access.index)];
      expect(position % alignment).toBe(0);
      if (bound) expect(position).toBeLessThanOrEqual(bound.slope * index + bound.base);
      found.bounds += Number(bound?.slope > 0);
      found.alignments += Number(alignment > 1);
    });
    expect(actual).toEqual(buffers);
  };
  fc.assert(fc.property(indices, word, word, fc.constantFrom(1, 2), holds), {
    numRuns: 150,
    seed: 1,
  });
  expect(Math.min(...Object.values(found))).toBeGreaterThan(100);
});

test('each invocation keeps its own local array across a barrier, with nothing past its end', () => {
  const body = ({ out }) => {
    const own = localArray(u32, 3);
    range(0, 5, (k) => own.put(k, localIndex().mul(10).add(k)));
    own.put(0x40000000, 99);
    barrier();
    out.set(own.vectorAt(localIndex(), 2));
  };
  const source = kernel('own', { out: output(u32x2) }, body, { workgroupSize: 4 });
  const [out] = runOptimised({ kernel: source, count: 4, buffers: [new Uint32Array(8)] }).buffers;
  expect([...out]).toEqual([0, 1, 11, 12, 22, 0, 0, 0]);
});

test('a routine that returns from inside a loop is inlined as a block', () => {
  const root = fn('root', [u32], (square) => {
    range(0, 100, (k) => when(k.mul(k).ge(square), () => exit(k)));
    return u32(100);
  });
  const source = kernel('roots', { out: output(u32) }, (_, i) => ({ out: root(i.mul(4)) }));
  const inlined = inlineCalls(source, 100);
  expect(statementsIn(inlined.body).map(({ kind }) => kind)).toContain('block');
  const [out] = runInterpreted({ kernel: inlined, count: 5, buffers: [new Uint32Array(5)] });
  expect([...out]).toEqual([0, 2, 3, 4, 4]);
  expect(() => validate(inlined)).toThrow('only the optimiser may write a block');
});

test('a kernel as it is written cannot claim that an access is in bounds', () => {
  const source = kernel('copy', { x: input(u32), out: output(u32) }, ({ x }, i) => ({
    out: x.at(i),
  }));
  const body = source.body.map((each) =>
    each.kind === 'store' ? { ...each, inBounds: true } : each,
  );
  expect(() => validate({ ...source, body })).toThrow('only the optimiser may mark');
});

test('lanes share a counter of their own loop, but not what they carry out of it', () => {
  const source = kernel(
    'search',
    { n: uniform(u32), x: input(u32), out: output(u32) },
    ({ n, x }, i) => {
      const found = variable(u32(0), 'found');
      range(0, n, (k) => {
        const twice = variable(k, 'twice');
        when(x.at(i.mul(3).add(k).named('place')).eq(0), breakLoop);
        twice.set(twice.add(k));
        found.set(twice);
      });
      return { out: found };
    },
  );
  const loop = labelJumps(loopOverInvocations(source)).body.at(-1);
  const lanes = new LaneUniformity(loop, new Set());
  const strideOf = (name) => {
    const definition = statementsIn(loop.body).find((each) => each.name === name);
    return lanes.strideOf(definition.result ?? definition.variable);
  };
  expect(['twice', 'place', 'found'].map(strideOf)).toEqual([0, 3, undefined]);
});

describe.for(['loop', 'unrolled'] as const)('coarsening, %s', (form) => {
  const run = (source, words, count, ...buffers) => {
    const coarsening = coarseningOf(source, words);
    const coarse = coarsen(source, coarsening, form);
    validate(coarse);
    const given = buffers.map((each) => Uint32Array.from(each));
    return runInterpreted({ kernel: coarse, count: count / coarsening.factor, buffers: given }).map(
      (each) => [...each],
    );
  };

  test('an early return ends one invocation of the four', () => {
    const source = kernel('odd', { x: input(u32), out: output(u32) }, ({ x, out }, i) => {
      when(x.at(i).and(1).eq(0), exit);
      out.set(x.at(i).add(x.at(i.add(1))));
    });
    const [, out] = run(source, 1, 8, [1, 2, 3, 5, 8, 13, 21, 35], Array(8).fill(7));
    expect(out).toEqual([3, 0, 8, 13, 0, 34, 56, 35]);
  });

  test('slots of two words go in pairs', () => {
    const source = kernel('swap', { pairs: inout(u32, { slot: 2 }) }, ({ pairs }) => {
      const [a, b] = [pairs.get(0), pairs.get(1)];
      pairs.set(b, 0);
      pairs.set(a.add(pairs.get(0)), 1);
    });
    expect(run(source, 2, 4, [1, 2, 3, 4, 5, 6, 7, 8])).toEqual([[2, 3, 4, 7, 6, 11, 8, 15]]);
  });

  test('a slot past the end of its buffer reads as zero after a store', () => {
    const source = kernel('cut', { short: inout(u32), out: output(u32) }, ({ short }) => {
      short.set(5);
      return { out: short.get() };
    });
    expect(run(source, 1, 4, [0, 0], [9, 9, 9, 9])[1]).toEqual([5, 5, 0, 0]);
  });
});
