import { describe, expect, test } from 'vitest';
import { rewriteOps } from '../src/passes/rewrite.ts';
import {
  apply,
  f32,
  fn,
  isConstant,
  lower,
  OPS,
  scalarOf,
  validate,
  type Kernel,
  type Op,
  type Target,
  type Value,
} from '../src/index.ts';
import {
  mapKernel,
  mismatches,
  operandPairs,
  operationKernel,
  OPERATIONS,
  operationsIn,
  runMap,
  type Operation,
} from './lowering-kit.ts';
import { onFlushingDevice } from './flushing-device.ts';

const GPU: Target = { ieee: false, lacks: [] };
const IEEE: Target = { ieee: true, lacks: [] };
const hasFloat = ({ from, to }: Operation) => from === 'f32' || to === 'f32';

function expectGuarantees(lowered: Kernel, target: Target) {
  validate(lowered);
  for (const { op, args, result } of operationsIn(lowered)) {
    expect(target.lacks).not.toContain(op);
    if (op !== 'opaque' && !OPS[op].native) expect(args.every(isConstant), op).toBe(false);
    if (op === 'div' || op === 'rem') expect(scalarOf(result.type)).not.toBe('i32');
    if (target.ieee) expect(OPS[op].native).toBeUndefined();
    else if (op === 'div' || op === 'sqrt') expect(scalarOf(result.type)).toBe('u32');
  }
}

/** Compares a lowered operation with the operation's definition. */
function differences(operation: Operation, lowered: Kernel, isFlushing = false, random = 300) {
  const { op, from } = operation;
  let [a, b] = operandPairs(from, random);
  if (OPS[op].arity === 1) a = b = Uint32Array.from(new Set(a));
  const expected = runMap(operationKernel(operation), a, b);
  const run = () => runMap(lowered, a, b);
  return mismatches(isFlushing ? onFlushingDevice(run) : run(), expected, [a, b]);
}

describe('for a GPU', () => {
  test.each(OPERATIONS)('$op from $from to $to keeps its meaning', (operation) => {
    const lowered = lower(operationKernel(operation, 2), GPU);
    expectGuarantees(lowered, GPU);
    expect(differences(operation, lowered, true)).toEqual([]);
  });

  const withEstimatesOff = (lowered: Kernel, ulps: number) =>
    rewriteOps(lowered, (op, [a, ...rest]) =>
      OPS[op].native
        ? apply<'f32'>(op, a, ...rest)
            .bitcast('i32')
            .add(ulps)
            .bitcast('f32')
        : undefined,
    );

  test.each(['div', 'sqrt'] as const)('%s is exact from estimates up to 6 ulp out', (op) => {
    const operation = { op, from: 'f32', to: 'f32' } as const;
    const lowered = lower(operationKernel(operation, 4), GPU);
    for (const ulps of [-6, -2, 3, 6])
      expect(differences(operation, withEstimatesOff(lowered, ulps), true, 2000)).toEqual([]);
    expect(differences(operation, withEstimatesOff(lowered, 4000), true)).not.toEqual([]);
  });

  test('dividing by a power of two is a multiplication', () => {
    const lowered = lower(
      mapKernel('f32', 1, (a) => a.div(-8)),
      GPU,
    );
    expect(operationsIn(lowered).map(({ op }) => op)).not.toContain('nativeDiv');
    expect(runMap(lowered, Uint32Array.of(0x40400000))).toEqual(Uint32Array.of(0xbec00000));
  });

  test('fast mode calls the native forms and has no guard', () => {
    const smooth = fn('smooth', [f32], (x) => x.mul(x), { fast: 'nativeTanh' });
    const source = mapKernel('f32', 1, (a, b) => smooth(a.div(b).sqrt().mul(a).add(b)));
    const opsFor = (target: Target) =>
      operationsIn(lower(source, target, { fast: true }))
        .map(({ op }) => op)
        .filter((op) => op !== 'bitcast');
    expect(opsFor(GPU)).toEqual(['nativeDiv', 'nativeSqrt', 'mul', 'add', 'nativeTanh']);
    expect(opsFor(IEEE)).toEqual(['div', 'sqrt', 'mul', 'add', 'mul']);
  });
});

describe('lacking operations', () => {
  const INTEGER_OPS: Op[] = ['mulHigh', 'countOnes', 'leadingZeros', 'trailingZeros', 'div', 'rem'];
  INTEGER_OPS.push('shr', 'convert', 'min', 'max', 'abs', 'neg', 'not');
  const replaceable = OPERATIONS.filter(
    ({ op }) => INTEGER_OPS.includes(op) || ['floor', 'round', 'sqrt'].includes(op),
  );

  test.each(replaceable)('$op from $from to $to is built from others', (operation) => {
    const target = { ieee: true, lacks: [operation.op] };
    const lowered = lower(operationKernel(operation, 4), target);
    expectGuarantees(lowered, target);
    expect(differences(operation, lowered, false, 100)).toEqual([]);
  });

  test('all can be lacking at once', () => {
    const source = mapKernel('i32', 2, (x, y) => {
      const [a, b] = [x, y] as Value[] as Value<'i32'>[];
      return a.rem(b).add(a.shr(b).leadingZeros()).to('f32').div(3).to('i32');
    });
    const target = { ieee: false, lacks: INTEGER_OPS };
    const lowered = lower(source, target);
    expectGuarantees(lowered, target);
    const [a, b] = operandPairs('i32', 6).map((words) => words.slice(-6));
    expect(runMap(lowered, a, b)).toEqual(runMap(source, a, b));
  });

  test('one that cannot be replaced is an error', () => {
    const source = operationKernel({ op: 'and', from: 'u32', to: 'u32' });
    expect(() => lower(source, { ieee: true, lacks: ['and'] })).toThrow(/lacks and/);
  });
});

describe('soft float', () => {
  test.each(OPERATIONS.filter(hasFloat))('$op from $from to $to is IEEE', (operation) => {
    const lowered = lower(operationKernel(operation, 4), GPU, { softFloat: true });
    expectGuarantees(lowered, GPU);
    expect(JSON.stringify(lowered)).not.toContain('f32');
    expect(differences(operation, lowered, false, 2000)).toEqual([]);
  });
});
