import { lanesOf, scalarOf, vectorOf } from '../types.ts';
import { construct } from './constructors.ts';
import { fail } from './trace.ts';
import { Value, type Like } from './value.ts';

export type Side = 2 | 3 | 4;
export type Column<R extends Side> = Value<`f32x${R}`>;
export type Float = Value<'f32'>;

/** `C` columns of `R` floats each. Sums run from the first column to the last. */
export class Matrix<C extends Side = Side, R extends Side = Side> {
  readonly columns: readonly Column<R>[];

  constructor(columns: readonly Column<R>[]) {
    const type = columns[0]?.type;
    const isColumn = (column: Value): boolean => column instanceof Value && column.type === type;
    const isWhole = columns.length >= 2 && columns.length <= 4 && columns.every(isColumn);
    if (!isWhole || !/^f(32|16)/.test(type) || lanesOf(type) < 2) {
      fail('a matrix takes two to four columns, all f32 vectors of one size');
    }
    this.columns = columns;
  }

  add(other: Matrix<C, R>): Matrix<C, R> {
    return this.#paired(other, (a, b) => a.add(b));
  }

  sub(other: Matrix<C, R>): Matrix<C, R> {
    return this.#paired(other, (a, b) => a.sub(b));
  }

  mul<K extends Side>(matrix: Matrix<K, C>): Matrix<K, R>;
  mul(vector: Column<C>): Column<R>;
  mul(scale: Like<'f32'>): Matrix<C, R>;
  mul(other: Matrix | Value | number): Matrix | Value {
    const columns = this.columns as readonly Value[] as Float[];
    if (other instanceof Matrix) {
      return new Matrix(other.columns.map((column) => this.mul(column as Column<C>)));
    }
    if (typeof other === 'number' || lanesOf(other.type) === 1) {
      return new Matrix(columns.map((column) => column.mul(other as Float) as never));
    }
    if (other.type !== vectorOf(scalarOf(columns[0].type), columns.length)) {
      fail(`a matrix of ${columns.length} columns cannot multiply a ${other.type}`);
    }
    const terms = columns.map((column, k) => column.mul(other.lane(k) as Float));
    return terms.reduce((sum, term) => sum.add(term));
  }

  transpose(): Matrix<R, C> {
    const entries = this.#entries();
    const type = vectorOf(scalarOf(entries[0][0].type), entries.length);
    const row = (k: number): Float[] => entries.map((column) => column[k]);
    return new Matrix(entries[0].map((_, k) => construct(type, row(k)) as Column<C>));
  }

  determinant<N extends Side>(this: Matrix<N, N>): Float {
    const entries = this.#entries();
    if (entries.length !== entries[0].length) fail('only a square matrix has a determinant');
    return byCofactors(entries);
  }

  #entries(): Float[][] {
    return this.columns.map((column) => column.lanes() as Value[] as Float[]);
  }

  #paired(other: Matrix<C, R>, join: (a: Float, b: Float) => Float): Matrix<C, R> {
    if (other.columns?.length !== this.columns.length) fail('expected a matrix of the same size');
    return new Matrix(
      this.columns.map((column, k) => join(column as never, other.columns[k] as never) as never),
    );
  }
}

function byCofactors([first, ...rest]: Float[][]): Float {
  if (rest.length === 0) return first[0];
  return first
    .map((entry, row) => entry.mul(byCofactors(rest.map((column) => column.toSpliced(row, 1)))))
    .reduce((sum, term, row) => (row % 2 ? sum.sub(term) : sum.add(term)));
}
