/** Random expressions of halves and integers, each with its value in plain JavaScript. */
import { construct, f16, fma, i32, select, type Value } from '@isobit/ir';
import type { Dice } from '../../dice.ts';
import { EDGE_HALVES, halfFromBits, nearestHalf } from '../../oracles/halves.ts';

/** The builder applies the same operations to both kinds. */
export type Lane = Value<'f16'>;
export type Kind = 'f16' | 'i32';

/** `H` is what a kernel's body has at hand. */
export interface Term<H> {
  readonly text: string;
  build(handles: H): Lane;
  valueAt(invocation: number): number;
}

type Operation = [
  name: string,
  build: (...args: Lane[]) => Value,
  compute: (...args: number[]) => number,
];

const toEven = (x: number): number =>
  Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);

const ON_EITHER: Operation[] = [
  ['min', (a, b) => a.min(b), (a, b) => (b < a ? b : a)],
  ['max', (a, b) => a.max(b), (a, b) => (a < b ? b : a)],
  ['add', (a, b) => a.add(b), (a, b) => a + b],
  ['sub', (a, b) => a.sub(b), (a, b) => a - b],
  ['neg', (a) => a.neg(), (a) => -a],
  ['abs', (a) => a.abs(), (a) => Math.abs(a)],
  ['less', (a, b) => select(a.lt(b), a.add(1), b.sub(1)), (a, b) => (a < b ? a + 1 : b - 1)],
];

const OPERATIONS: Record<Kind, Operation[]> = {
  f16: [
    ...ON_EITHER,
    ['mul', (a, b) => a.mul(b), (a, b) => a * b],
    ['div', (a, b) => a.div(b), (a, b) => a / b],
    ['rem', (a, b) => a.rem(b), (a, b) => a % b],
    ['fma', (a, b, c) => fma(a, b, c), (a, b, c) => a * b + c],
    ['sqrt', (a) => a.abs().sqrt(), (a) => Math.sqrt(Math.abs(a))],
    ['floor', (a) => a.floor(), (a) => Math.floor(a)],
    ['round', (a) => a.round(), (a) => toEven(a)],
    ['tenth', (a) => a.to('f32').mul(0.1).to('f16'), (a) => Math.fround(a * Math.fround(0.1))],
  ],
  i32: [...ON_EITHER, ['mul', (a, b) => a.mul(b), (a, b) => Math.imul(a, b)]],
};

const settled = (kind: Kind, value: number): number =>
  kind === 'f16' ? nearestHalf(value) : value | 0;

function converted<H>(kind: Kind, term: Term<H>): Term<H> {
  const limit = (x: number): number => Math.min(Math.max(x, -0x80000000), 0x7fffffff);
  return {
    text: `${kind}(${term.text})`,
    build: (handles) => construct(kind as 'f16', [term.build(handles)]),
    valueAt: (invocation) => settled(kind, limit(term.valueAt(invocation))),
  };
}

function literal<H>(dice: Dice, kind: Kind): Term<H> {
  const value = kind === 'f16' ? halfFromBits(dice.pick(EDGE_HALVES)) : dice.below(600) - 300;
  const build = (): Lane => (kind === 'f16' ? f16(value) : (i32(value) as Value as Lane));
  return { text: String(value), build, valueAt: () => value };
}

/** `load` gives a term that reads one of the inputs, with its kind. */
export function randomTerm<H>(
  dice: Dice,
  kind: Kind,
  depth: number,
  load: () => [Kind, Term<H>],
): Term<H> {
  if (depth === 0) {
    if (dice.oneIn(6)) return literal(dice, kind);
    const [own, term] = load();
    return own === kind ? term : converted(kind, term);
  }
  if (dice.oneIn(8))
    return converted(kind, randomTerm(dice, kind === 'f16' ? 'i32' : 'f16', depth - 1, load));
  const [name, build, compute] = dice.pick(OPERATIONS[kind]);
  const args = Array.from({ length: build.length }, () =>
    randomTerm(dice, kind, dice.below(depth), load),
  );
  return {
    text: `${name}(${args.map(({ text }) => text).join(', ')})`,
    build: (handles) => build(...args.map((arg) => arg.build(handles))) as Lane,
    valueAt: (invocation) => settled(kind, compute(...args.map((arg) => arg.valueAt(invocation)))),
  };
}
