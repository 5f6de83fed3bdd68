/** Every operation of the IR, on every scalar that it takes. */
import {
  apply,
  define,
  fromBits,
  isNarrow,
  isWide,
  OPS,
  resultType,
  scalarOf,
  toBits,
  type Op,
  type Scalar,
  type Value,
} from '@isobit/ir';
import golden from '../../golden/operations.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { type Area, type Case } from '../suite/case.ts';
import { edgesOf, literalsOf } from './lane-wise/edges.ts';
import { exactCase, type Exact } from './lane-wise/exact-case.ts';
import { answerTo } from './lane-wise/oracles.ts';
import { combinations, type Row } from './lane-wise/table.ts';

function drawRows(operands: readonly Scalar[]): Row[] {
  const dice = new Dice(operands.length);
  const draw = (scalar: Scalar): number =>
    scalar === 'f32'
      ? dice.floatBits(-12, 26)
      : scalar === 'bool'
        ? dice.below(2)
        : dice.word() >>> dice.pick([0, 0, 9, 20]);
  const lists = operands.map((scalar, k) =>
    k === 2 ? edgesOf(scalar).slice(0, 2) : edgesOf(scalar),
  );
  return [...combinations(lists), ...Array.from({ length: 64 }, () => operands.map(draw))];
}

function operationsOn(scalar: Scalar): Exact[] {
  return (Object.keys(OPS) as Op[]).flatMap((op) => {
    const { arity, scalars, yields, native } = OPS[op];
    if (native || !scalars.includes(scalar)) return [];
    const operands: Scalar[] =
      op === 'select' ? ['bool', scalar, scalar] : Array(arity).fill(scalar);
    const givens =
      yields === 'given'
        ? scalars.filter((each) => each !== scalar && !isWide(each) && !isNarrow(each))
        : [undefined];
    return givens.map((given): Exact => {
      const result = scalarOf(resultType(op, operands, given)!);
      return {
        name: given ? `${op} to ${given}` : op,
        operands,
        result,
        rows: drawRows(operands),
        answer: (row) => answerTo(op, scalar, result, row),
        apply(...args) {
          const type = resultType(
            op,
            args.map((arg) => arg.type),
            given,
          )!;
          return define(type, { kind: 'op', op, args: args.map((arg) => arg.operand()) });
        },
      };
    });
  });
}

/** The subject with literals for its last operand, for its first, and for all of them. */
function withLiterals(subject: Exact): Exact[] {
  const { name, operands } = subject;
  const last = operands.length - 1;
  const literals = literalsOf(operands[last]);
  const fixing = (words: readonly (number | undefined)[]): Exact => ({
    ...subject,
    name: `${name}(${words.map((word, k) => (word === undefined ? 'x' : `0x${words[k]!.toString(16)}`)).join(', ')})`,
    literals: words.flatMap((word, position) => (word === undefined ? [] : position)),
    rows: combinations(
      words.map((word, k) => (word === undefined ? edgesOf(operands[k]) : [word])),
    ),
  });
  if (last !== 1)
    return literals
      .slice(-2)
      .map((word) => fixing(operands.map((_, k) => (k === last ? word : undefined))));
  return [
    ...literals.map((word) => fixing([undefined, word])),
    ...[literals[0], literals.at(-1)].map((word) => fixing([word, undefined])),
    fixing(literals.slice(-2)),
  ];
}

/** Expressions whose bits change if a compiler fuses, reorders or cancels. */
function expressions(): Exact[] {
  type Algebra<T> = Record<'add' | 'sub' | 'mul', (a: T, b: T | number) => T>;
  type Formula = <T>(f: Algebra<T>, a: T, b: T, c: T) => T;
  const formulas: Record<string, Formula> = {
    'a * b + c': ({ add, mul }, a, b, c) => add(mul(a, b), c),
    'a * b + a * c': ({ add, mul }, a, b, c) => add(mul(a, b), mul(a, c)),
    'b - ((a + b) - a)': ({ add, sub }, a, b) => sub(b, sub(add(a, b), a)),
    '(a * 3) * 7.1': ({ mul }, a) => mul(mul(a, 3), 7.1),
    '(a + 0.1) + 1000': ({ add }, a) => add(add(a, 0.1), 1000),
    '(a + b) + (c - a)': ({ add, sub }, a, b, c) => add(add(a, b), sub(c, a)),
  };
  const inKernel: Algebra<Value<'f32'>> = {
    add: (a, b) => a.add(b),
    sub: (a, b) => a.sub(b),
    mul: (a, b) => a.mul(b),
  };
  const { fround } = Math;
  const onHost: Algebra<number> = {
    add: (a, b) => fround(a + fround(b)),
    sub: (a, b) => fround(a - fround(b)),
    mul: (a, b) => fround(a * fround(b)),
  };
  const dice = new Dice(3);
  const rows = [0, -65, -122].flatMap((scale) =>
    Array.from({ length: 64 }, () => [0, 1, 2].map(() => dice.floatBits(scale - 4, scale + 4))),
  );
  return Object.entries(formulas).map(([name, formula]) => ({
    name,
    operands: ['f32', 'f32', 'f32'],
    result: 'f32',
    rows,
    apply: (a, b, c) => formula(inKernel, a as Value<'f32'>, b as Value<'f32'>, c as Value<'f32'>),
    answer: ([a, b, c]) =>
      toBits('f32', formula(onHost, fromBits('f32', a), fromBits('f32', b), fromBits('f32', c))),
  }));
}

/** Sums, products and quotients that land among the subnormals, where a second rounding shows. */
function underflows(): Exact[] {
  const dice = new Dice(149);
  const tiny = (): number => (dice.below(2) * 0x80000000 + dice.below(0x2000000)) >>> 0;
  const pairs: Record<string, () => Row> = {
    add: () => [tiny(), tiny()],
    sub: () => [tiny(), dice.floatBits(-126, -98)],
    mul: () =>
      dice.oneIn(2)
        ? [tiny(), dice.floatBits(-3, 1)]
        : [dice.floatBits(-66, -62), dice.floatBits(-66, -62)],
    div: () => [tiny(), dice.oneIn(4) ? tiny() : dice.floatBits(-1, 3)],
    sqrt: () => [tiny()],
  };
  return operationsOn('f32')
    .filter(({ name }) => name in pairs)
    .map((subject) => ({ ...subject, rows: Array.from({ length: 256 }, pairs[subject.name]) }));
}

/** Tests of a word that a compiler may take for tests of a float, and so flush a small integer. */
function maskTests(): Exact[] {
  const tests = [
    [0x7fffffff, 'eq', 0],
    [0x7fffffff, 'ne', 0],
    [0x7fffffff, 'gt', 0],
    [0x7fffffff, 'eq', 1],
    [0x7fffffff, 'gt', 0x7f800000],
    [0x7f800000, 'eq', 0],
    [0x7f800000, 'eq', 0x7f800000],
  ] as const;
  return tests.map(([mask, op, bound]) => ({
    name: `(a & 0x${mask.toString(16)}) ${op} 0x${bound.toString(16)}`,
    operands: ['u32'],
    result: 'bool',
    rows: edgesOf('f32').map((word) => [word]),
    apply: (a) => apply(op, (a as Value<'u32'>).and(mask), bound),
    answer: ([a]) => answerTo(op, 'u32', 'bool', [a & mask, bound]),
  }));
}

function inSoftFloat(): Exact[] {
  const converts = (['i32', 'u32'] as const).flatMap((scalar) =>
    operationsOn(scalar)
      .filter(({ name }) => name === 'convert to f32')
      .map((subject) => ({ ...subject, name: `convert from ${scalar}` })),
  );
  return [...operationsOn('f32'), ...converts];
}

function flushed(subject: Exact): Exact {
  const flush = (bits: number): number =>
    (bits & 0x7fffffff) <= 0x00800000 ? (bits & 0x80000000) >>> 0 : bits;
  const answer = (row: Row): number => {
    const word = subject.answer(
      row.map((bits, k) => (subject.operands[k] === 'f32' ? flush(bits) : bits)),
    );
    return subject.result === 'f32' ? flush(word) : word;
  };
  return { ...subject, answer };
}

const alsoOnVectors = (subject: Exact): Exact[] => [
  subject,
  { ...subject, name: `${subject.name} on ${subject.operands[0]}x4`, lanes: 4 },
];

function casesOn(scalar: Scalar): Case[] {
  const asVectors = (subject: Exact): Exact => ({ ...subject, lanes: 4 });
  return [
    exactCase(`${scalar} loaded`, () => operationsOn(scalar)),
    exactCase(`${scalar}x4 loaded`, () => operationsOn(scalar).map(asVectors)),
    exactCase(`${scalar} with literals`, () =>
      operationsOn(scalar)
        .flatMap(withLiterals)
        .map((subject, k) => ({ ...subject, lanes: ([1, 1, 2, 1, 3, 1, 4] as const)[k % 7] })),
    ),
  ];
}

export const operations: Area = {
  name: 'operations',
  golden,
  skipsVariants: true,
  cases: () => [
    ...(['f32', 'i32', 'u32', 'bool'] as const).flatMap(casesOn),
    exactCase('expressions that compilers rewrite', () => expressions().flatMap(alsoOnVectors)),
    exactCase('results around the subnormals', () => underflows().flatMap(alsoOnVectors)),
    exactCase('masks that look like tests of a float', () => maskTests().flatMap(alsoOnVectors)),
    exactCase('soft float, on subnormals, infinities and NaN too', inSoftFloat, {
      softFloat: true,
    }),
    exactCase('tiny floats flushed', () => operationsOn('f32').map(flushed), {
      flush: true,
    }),
  ],
};
