/** The functions that are built from the IR's operations. */
import {
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atanh,
  cbrt,
  cosh,
  expm1,
  log10,
  log1p,
  sinh,
  add64,
  atan2,
  cos,
  dot,
  exp,
  exp2,
  f32x2,
  f32x3,
  fromBits,
  input,
  kernel,
  length,
  log,
  log2,
  mul64,
  mulWide,
  output,
  packHalves,
  philox,
  pow,
  reciprocal,
  rsqrt,
  sin,
  tan,
  tanh,
  toBits,
  u32x2,
  u32x4,
  unitFloat,
  unpackHalves,
  type Value,
} from '@isobit/ir';
import golden from '../../golden/maths.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { ulpDistance } from '../mismatch.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';
import { edgesOf } from './lane-wise/edges.ts';
import { exactCase, type Exact } from './lane-wise/exact-case.ts';
import { combinations, describeRow, runTable, type Row, type Subject } from './lane-wise/table.ts';

type Float = Value<'f32'>;
type Word = Value<'u32'>;

interface Approximate extends Subject {
  readonly ulps: number;
  ideal(...operands: number[]): number;
}

const NOTABLE = [
  1e9,
  1e22,
  Math.PI,
  Math.PI / 2,
  355,
  88.7,
  -87.3,
  9.1,
  0.5625,
  1e-20,
  127,
  -125,
  -90,
  -103,
  -140,
];

function approximate(
  name: string,
  apply: (...operands: Float[]) => Value,
  ideal: Approximate['ideal'],
  { exponents = [[-12, 12]], ulps = 2 }: { exponents?: [number, number][]; ulps?: number } = {},
): Approximate {
  const dice = new Dice(name.length);
  const edges = [...edgesOf('f32'), ...NOTABLE.map((value) => toBits('f32', value))];
  const lists = exponents.map((_, k) =>
    edges.filter((_word, position) => k === 0 || position < 6 * (4 - exponents.length)),
  );
  const drawn = Array.from({ length: 256 }, () => exponents.map((span) => dice.floatBits(...span)));
  return {
    name,
    operands: exponents.map(() => 'f32'),
    result: 'f32',
    rows: [...combinations(lists), ...drawn],
    apply,
    ideal,
    ulps,
  };
}

function functions(): Approximate[] {
  const everything: [number, number] = [-126, 127];
  return [
    approximate('exp', exp, Math.exp, { exponents: [[-8, 7]] }),
    approximate('exp2', exp2, (x) => Math.pow(2, x), { exponents: [[-8, 7]] }),
    approximate('log', log, Math.log),
    approximate('log2', log2, Math.log2),
    approximate('tanh', tanh, Math.tanh, { exponents: [[-8, 4]] }),
    approximate('rsqrt', rsqrt, (x) => 1 / Math.sqrt(x), { exponents: [everything] }),
    approximate('reciprocal', reciprocal, (x) => 1 / x, { exponents: [everything] }),
    approximate('sin', sin, Math.sin, { exponents: [[-6, 40]] }),
    approximate('cos', cos, Math.cos, { exponents: [[-6, 40]] }),
    approximate('tan', tan, Math.tan, { exponents: [[-6, 40]] }),
    approximate('atan2', atan2, Math.atan2, {
      exponents: [
        [-8, 8],
        [-8, 8],
      ],
    }),
    // C makes any power of one, and JavaScript does not.
    approximate('pow', pow, (x, y) => (x === 1 ? 1 : Math.pow(x, y)), {
      exponents: [
        [-6, 6],
        [-4, 5],
      ],
      ulps: 4,
    }),
  ];
}

function derivedFunctions(): Approximate[] {
  const belowOne = { exponents: [[-12, -1]] as [number, number][], ulps: 3 };
  const moderate = { exponents: [[-12, 7]] as [number, number][], ulps: 3 };
  return [
    approximate('asin', asin, Math.asin, belowOne),
    approximate('acos', acos, Math.acos, belowOne),
    approximate('atan', atan, Math.atan),
    approximate('sinh', sinh, Math.sinh, moderate),
    approximate('cosh', cosh, Math.cosh, moderate),
    approximate('asinh', asinh, Math.asinh, moderate),
    approximate('acosh', acosh, Math.acosh, moderate),
    approximate('atanh', atanh, Math.atanh, belowOne),
    approximate('expm1', expm1, Math.expm1, moderate),
    approximate('log1p', log1p, Math.log1p, moderate),
    approximate('log10', log10, Math.log10),
    approximate('cbrt', cbrt, Math.cbrt),
    approximate(
      'rem',
      (x, y) => x.rem(y),
      (x, y) => x % y,
      {
        exponents: [
          [-10, 40],
          [-10, 10],
        ],
        ulps: 0,
      },
    ),
  ];
}

function isAcceptable(found: number, ideal: number, ulps: number): boolean {
  if (Number.isNaN(ideal) || Number.isNaN(found)) return Number.isNaN(ideal) && Number.isNaN(found);
  if (found === 0 && Math.fround(ideal) === 0) return Object.is(found, ideal * 0);
  return ulpDistance('f32', toBits('f32', found), toBits('f32', ideal)) <= ulps;
}

function approximateCase(name: string, list: () => Approximate[]): Case {
  return defineCase({
    name,
    run: (engine) => runTable(engine, list()),
    check(outputs) {
      for (const subject of list()) {
        subject.rows.forEach((row, index) => {
          const found = Number(outputs[subject.name][index]);
          const ideal = subject.ideal(...row.map((word) => fromBits('f32', word)));
          if (isAcceptable(found, ideal, subject.ulps)) return;
          throw new Error(
            `${subject.name} of ${describeRow(subject, index)} is ${found}, over ${subject.ulps} ulp from ${ideal}`,
          );
        });
      }
    },
  });
}

/** A driver may work out a call on a literal as it compiles, with other arithmetic. */
function onLiterals(): Approximate[] {
  const chosen: Record<string, number[]> = {
    cos: [1e9],
    exp: [0.1],
    log: [3],
    rsqrt: [7],
    pow: [1.5, 2.5],
  };
  return functions()
    .filter(({ name }) => name in chosen)
    .map((subject) => ({
      ...subject,
      rows: [chosen[subject.name].map((value) => toBits('f32', value))],
      literals: [subject.operands.length - 1],
    }));
}

function halfValue(half: number): number {
  const [exponent, fraction] = [(half >> 10) & 31, half & 1023];
  const size =
    exponent === 31
      ? Infinity
      : ((exponent ? 1024 + fraction : 2 * fraction) * (1 << exponent)) / 0x2000000;
  return half & 0x8000 ? -size : size;
}

/** Searches the halves in order. Past the largest, the next would be 65536. */
function nearestHalf(bits: number): number {
  const size = Math.abs(fromBits('f32', bits));
  if (Number.isNaN(size)) return 0x7e00;
  let below = 0;
  for (let step = 0x4000; step > 0; step >>= 1) {
    if (below + step < 0x7c00 && halfValue(below + step) <= size) below += step;
  }
  const middle = (halfValue(below) + Math.min(halfValue(below + 1), 65536)) / 2;
  return (
    (size > middle || (size === middle && below & 1) ? below + 1 : below) | ((bits >>> 16) & 0x8000)
  );
}

function onWords(): Exact[] {
  const dice = new Dice(64);
  const rows = [
    ...combinations(Array(4).fill([0, 0x80000001, 0xffffffff])),
    ...Array.from({ length: 64 }, () => [...dice.words(4)]),
  ];
  const join = (low: number, high: number): bigint => (BigInt(high) << 32n) + BigInt(low);
  const wide = (
    name: string,
    build: (...words: Word[]) => Value<'u32x2'>,
    answer: (row: Row) => bigint,
  ): Exact[] =>
    [0, 1].map((lane) => ({
      name: `${name} ${lane ? 'high' : 'low'}`,
      operands: ['u32', 'u32', 'u32', 'u32'],
      result: 'u32',
      rows,
      apply: (...words) => build(...(words as Word[])).lane(lane),
      answer: (row) => Number(BigInt.asUintN(32, answer(row) >> BigInt(32 * lane))),
    }));
  const halves = [
    0,
    1,
    0x3ff,
    0x400,
    0x3c00,
    0x7bff,
    0x8000,
    0xfc00,
    ...dice.words(64).map((word) => word & 0xbfff),
  ];
  const ties = halves.slice(0, 5).map((half) => (halfValue(half) + halfValue(half + 1)) / 2);
  const floats = [
    ...edgesOf('f32'),
    ...[...ties, 65519, 65520].map((value) => toBits('f32', value)),
    ...Array.from({ length: 128 }, () => dice.floatBits(-27, 17)),
  ];
  const moderate = Array.from({ length: 64 }, () => [0, 1, 2].map(() => dice.floatBits(-4, 4)));
  return [
    ...wide(
      'add64',
      (a, b, c, d) => add64(u32x2(a, b), u32x2(c, d)),
      ([a, b, c, d]) => join(a, b) + join(c, d),
    ),
    ...wide(
      'mul64',
      (a, b, c, d) => mul64(u32x2(a, b), u32x2(c, d)),
      ([a, b, c, d]) => join(a, b) * join(c, d),
    ),
    ...wide(
      'mulWide',
      (a, b) => mulWide(a, b),
      ([a, b]) => BigInt(a) * BigInt(b),
    ),
    {
      name: 'packHalves',
      operands: ['f32', 'f32'],
      result: 'u32',
      rows: floats.map((word, k) => [word, floats.at(-k)!]),
      apply: (x, y) => packHalves(f32x2(x as Float, y as Float)),
      answer: ([x, y]) => (nearestHalf(x) | (nearestHalf(y) << 16)) >>> 0,
    },
    ...[0, 1].map((lane): Exact => ({
      name: `unpackHalves ${'xy'[lane]}`,
      operands: ['u32'],
      result: 'f32',
      rows: halves.map((half, k) => [(half | (halves.at(-k)! << 16)) >>> 0]),
      apply: (word) => unpackHalves(word as Word).lane(lane),
      answer: ([word]) => toBits('f32', halfValue((word >>> (16 * lane)) & 0xffff)),
    })),
    {
      name: 'unitFloat',
      operands: ['u32'],
      result: 'f32',
      rows: combinations([edgesOf('u32')]),
      apply: (word) => unitFloat(word as Word),
      answer: ([word]) => toBits('f32', Math.floor(word / 256) / 16777216),
    },
    {
      name: 'dot',
      operands: ['f32', 'f32', 'f32'],
      result: 'f32',
      rows: moderate,
      apply: (...lanes) => dot(f32x3(...(lanes as Float[])), 3),
      answer: (row) =>
        toBits(
          'f32',
          row
            .map((word) => Math.fround(3 * fromBits('f32', word)))
            .reduce((sum, term) => Math.fround(sum + term)),
        ),
    },
  ];
}

/** The known answers that the generator's authors publish. */
function philoxCase(): Case {
  const draw = kernel(
    'draw',
    { counters: input(u32x4), keys: input(u32x2), out: output(u32x4) },
    ({ counters, keys }, i) => ({
      out: philox(counters.at(i), keys.at(i)),
    }),
  );
  const ones = 0xffffffff;
  return defineCase({
    name: 'philox',
    async run(engine) {
      const counters = Uint32Array.of(
        0,
        0,
        0,
        0,
        ones,
        ones,
        ones,
        ones,
        0x243f6a88,
        0x85a308d3,
        0x13198a2e,
        0x03707344,
      );
      const keys = Uint32Array.of(0, 0, ones, ones, 0xa4093822, 0x299f31d0);
      const { out } = engine.run(draw, 3, {
        counters: engine.buffer(counters, u32x4),
        keys: engine.buffer(keys, u32x2),
      });
      return { words: await out.read() };
    },
    expected: () => ({
      words: Uint32Array.from(
        [
          [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
          [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
          [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
        ].flat(),
      ),
    }),
  });
}

export const maths: Area = {
  name: 'maths',
  golden,
  skipsVariants: true,
  cases: () => [
    approximateCase('functions of f32, cos(1e9) among them', () => [
      ...functions(),
      approximate(
        'length',
        (x, y) => length(f32x2(x, y)),
        (x, y) => Math.sqrt(x * x + y * y),
        {
          exponents: [
            [-100, 100],
            [-100, 100],
          ],
        },
      ),
    ]),
    approximateCase('functions of f32x2', () =>
      functions().map((subject) => ({ ...subject, lanes: 2 })),
    ),
    approximateCase('inverse and hyperbolic functions, and the remainder', derivedFunctions),
    approximateCase('functions of literals', onLiterals),
    exactCase('wide integers, half floats and dot products', onWords),
    philoxCase(),
  ],
};
