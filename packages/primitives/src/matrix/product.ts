/** What every strategy of `matmul` shares, above all the order of its sums. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  coerce,
  input,
  u32,
  uniform,
  variable,
  vectorOf,
  type Value,
  type Variable,
} from '@isobit/ir';
import { times } from '../names.ts';

/** An element's products are added from +0 in runs of this many, and so are the runs' totals. */
export const RUN = 256;

/** Integers wrap, so unsigned ones stand for signed ones too. Kernels are typed as if for `f32`. */
export type Entry = 'f32' | 'u32' | 'f64' | 'u64';
export type Quad = Value<'f32x4'>;

export interface MatmulShape {
  /** Of the first matrix, and of the product. */
  readonly rows: number;
  /** The first matrix's columns, and the second's rows. */
  readonly inner: number;
  /** Of the second matrix, and of the product. */
  readonly columns: number;
}

export interface Factors extends MatmulShape {
  readonly a: DeviceBuffer<'f32'>;
  readonly b: DeviceBuffer<'f32'>;
}

/** No side is zero. */
export type Multiply = (engine: Engine, factors: Factors) => DeviceBuffer;

// oxlint-disable-next-line typescript/explicit-function-return-type
export const factorParameters = (type: Entry) => ({
  rows: uniform(u32),
  inner: uniform(u32),
  columns: uniform(u32),
  a: input(type as 'f32'),
  b: input(type as 'f32'),
});

export const quadOf = (type: Entry): 'f32x4' => vectorOf(type, 4) as 'f32x4';

export function zeroedVectors(type: 'f32x4', count: number, name: string): Variable<'f32x4'>[] {
  return times(count, () => variable(coerce(type, 0), name));
}

/** Some drivers stop a shader's loops at 65,535 rounds in all, so a pass takes only this much of `inner`. */
const SPAN = 16 * RUN;

/** Gives a product of zeros, after `pass` has added each span of `inner` to it. */
export function inSpans(
  engine: Engine,
  { a, rows, inner, columns }: Factors,
  pass: (span: { product: DeviceBuffer<'f32'>; from: number; to: number }) => void,
): DeviceBuffer {
  const product = engine.allocate(a.type, rows * columns);
  for (let from = 0; from < inner; from += SPAN)
    pass({ product, from, to: Math.min(from + SPAN, inner) });
  return product;
}
