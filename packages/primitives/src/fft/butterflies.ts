/** All of the transform's arithmetic. Strategies run it on one line at a time, or on a vector of them. */
import type { Value } from '@isobit/ir';
import { times } from '../names.ts';
import { floatsOf, type Floats, type Precision } from '../precision.ts';
import { rootsOfUnity } from './roots.ts';

type Lanes = 'f32' | 'f32x4';
export type Complex<T extends Lanes> = readonly [real: Value<T>, imaginary: Value<T>];

/** What is done to each input and each product. */
export type Rounding = <T extends Lanes>(x: Value<T>) => Value<T>;

/** How a plan computes. Only singles are worth normalising. */
export type Arithmetic = Precision | 'normalised';

export const floatsIn = (arithmetic: Arithmetic): Floats =>
  floatsOf(arithmetic === 'double' ? 'double' : 'single');

/** 2^-72. */
const COARSENER = 1 / (0x1000000 * 0x1000000 * 0x1000000);

/**
 * For normalised data it rounds to a multiple of 2^-96. Sums of such values, and their products
 * with a root of unity, are never subnormal.
 */
export function roundingFor(arithmetic: Arithmetic): Rounding {
  const isNormalised = arithmetic === 'normalised';
  return (x) => (isNormalised ? x.add(COARSENER as never).sub(COARSENER as never) : x);
}

function scaled<T extends Lanes>(x: Value<T>, factor: number | Value<'f32'>): Value<T> {
  return x.mul(factor as never);
}

/** An input, conjugated if `sign` is -1. */
export function enter<T extends Lanes>(
  [re, im]: Complex<T>,
  sign: Value<'f32'>,
  round: Rounding,
): Complex<T> {
  return [round(re), scaled(round(im), sign)];
}

/** A result, with each part multiplied by its own factor. */
export function leave<T extends Lanes>([re, im]: Complex<T>, scale: Complex<'f32'>): Complex<T> {
  return [scaled(re, scale[0]), scaled(im, scale[1])];
}

export function product<T extends Lanes>(
  [a, b]: Complex<T>,
  [c, d]: Complex<T>,
  round: Rounding,
): Complex<T> {
  return [round(a.mul(c).sub(b.mul(d))), round(a.mul(d).add(b.mul(c)))];
}

function sumAndDifference<T extends Lanes>([a, b]: Complex<T>, [c, d]: Complex<T>): Complex<T>[] {
  return [
    [a.add(c), b.add(d)],
    [a.sub(c), b.sub(d)],
  ];
}

/** x - iy and x + iy. */
function quarterTurned<T extends Lanes>([a, b]: Complex<T>, [c, d]: Complex<T>): Complex<T>[] {
  return [
    [a.add(d), b.sub(c)],
    [a.sub(d), b.add(c)],
  ];
}

/** x · exp(-πi/4). */
function eighthTurned<T extends Lanes>([a, b]: Complex<T>, round: Rounding): Complex<T> {
  return [round(scaled(a.add(b), Math.SQRT1_2)), round(scaled(b.sub(a), Math.SQRT1_2))];
}

function evenButterfly<T extends Lanes>(
  inputs: readonly Complex<T>[],
  round: Rounding,
): Complex<T>[] {
  const radix = inputs.length;
  if (radix === 1) return [...inputs];
  const [evens, odds] = [0, 1].map((parity) =>
    evenButterfly(
      inputs.filter((_, position) => position % 2 === parity),
      round,
    ),
  );
  const pairs = evens.map((even, k) => {
    const eighths = (8 * k) / radix;
    const odd = eighths % 2 === 1 ? eighthTurned(odds[k], round) : odds[k];
    return eighths < 2 ? sumAndDifference(even, odd) : quarterTurned(even, odd);
  });
  return [0, 1].flatMap((half) => pairs.map((pair) => pair[half]));
}

function oddButterfly<T extends Lanes>(
  [first, ...rest]: readonly Complex<T>[],
  round: Rounding,
): Complex<T>[] {
  const radix = rest.length + 1;
  const roots = rootsOfUnity(radix, floatsOf('double'));
  const pairs = times(rest.length / 2, (r) => sumAndDifference(rest[r], rest.at(-1 - r)!));
  const total = (terms: Value<T>[]): Value<T> => terms.reduce((sum, term) => sum.add(term));
  const byPart = (part: (which: number) => Value<T>): Complex<T> => [part(0), part(1)];
  /** Sums weighted by cosines (side 0), or differences weighted by minus sines (side 1). */
  const weighted = (k: number, side: number, part: number): Value<T> =>
    round(
      total(
        pairs.map((pair, r) => scaled(pair[side][part], roots[2 * ((k * (r + 1)) % radix) + side])),
      ),
    );

  const outputs = [byPart((part) => total([first[part], ...pairs.map(([sum]) => sum[part])]))];
  for (let k = 1; k <= pairs.length; k++) {
    [outputs[radix - k], outputs[k]] = quarterTurned(
      byPart((part) => first[part].add(weighted(k, 0, part))),
      byPart((part) => weighted(k, 1, part)),
    );
  }
  return outputs;
}

/** The forward transform of 2, 4, 8 or an odd number of values. */
export function butterfly<T extends Lanes>(
  inputs: readonly Complex<T>[],
  round: Rounding,
): Complex<T>[] {
  return inputs.length % 2 === 0 ? evenButterfly(inputs, round) : oddButterfly(inputs, round);
}
