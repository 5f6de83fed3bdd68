import {
  apply,
  coerce,
  floatRemainder,
  Matrix,
  scalarOf,
  vectorOf,
  type Op,
  type Value,
} from '@isobit/ir';
import { complain } from '../errors.ts';
import {
  commonElement,
  composite,
  computed,
  concrete,
  constantOf,
  convertsTo,
  datumOf,
  lanesIn,
  withScalarType,
  type Datum,
  type Lane,
} from './datum.ts';
import { elementOf, isAbstract, isFloat, nameOf, type Element, type LanesType } from './types.ts';

interface Operator {
  readonly op: Op;
  readonly takes: readonly Element[];
  /** What it does to abstract lanes, which are both bigints or both numbers. */
  readonly evaluate: (a: number, b: number) => Lane | boolean;
}

export const INTEGERS: readonly Element[] = ['i32', 'u32', 'int'];
export const NUMBERS: readonly Element[] = [...INTEGERS, 'f32', 'f16', 'float'];
const BITS: readonly Element[] = [...INTEGERS, 'bool'];
const ANYTHING: readonly Element[] = [...NUMBERS, 'bool'];
const ARITHMETIC = ['+', '-', '*', '/', '%'];

const divisor = (b: number): number => (Number(b) === 0 ? complain('division by zero') : b);

const OPERATORS: Record<string, Operator> = {
  '+': { op: 'add', takes: NUMBERS, evaluate: (a, b) => a + b },
  '-': { op: 'sub', takes: NUMBERS, evaluate: (a, b) => a - b },
  '*': { op: 'mul', takes: NUMBERS, evaluate: (a, b) => a * b },
  '/': { op: 'div', takes: NUMBERS, evaluate: (a, b) => a / divisor(b) },
  '%': { op: 'rem', takes: NUMBERS, evaluate: (a, b) => a % divisor(b) },
  '&': { op: 'and', takes: BITS, evaluate: (a, b) => a & b },
  '|': { op: 'or', takes: BITS, evaluate: (a, b) => a | b },
  '^': { op: 'xor', takes: INTEGERS, evaluate: (a, b) => a ^ b },
  '==': { op: 'eq', takes: ANYTHING, evaluate: (a, b) => a === b },
  '!=': { op: 'ne', takes: ANYTHING, evaluate: (a, b) => a !== b },
  '<': { op: 'lt', takes: NUMBERS, evaluate: (a, b) => a < b },
  '<=': { op: 'le', takes: NUMBERS, evaluate: (a, b) => a <= b },
  '>': { op: 'gt', takes: NUMBERS, evaluate: (a, b) => a > b },
  '>=': { op: 'ge', takes: NUMBERS, evaluate: (a, b) => a >= b },
};

export function refuseOperands(what: string, operands: readonly Datum[]): never {
  return complain(`${what} does not take (${operands.map(({ type }) => nameOf(type)).join(', ')})`);
}

export function binary(symbol: string, left: Datum, right: Datum): Datum {
  const refuse = (): never => refuseOperands(`'${symbol}'`, [left, right]);
  const kinds = [left.type.kind, right.type.kind];
  if (kinds.some((kind) => kind !== 'lanes' && kind !== 'matrix')) refuse();
  if (symbol === '<<' || symbol === '>>') return shift(symbol, left, right) ?? refuse();
  if (kinds.includes('matrix')) return onMatrices(symbol, left, right) ?? refuse();

  const { op, takes, evaluate } = OPERATORS[symbol];
  const [first, second] = [left.type as LanesType, right.type as LanesType];
  const scalar = commonElement([first.scalar, second.scalar]) ?? refuse();
  const lanes = Math.max(first.lanes, second.lanes);
  const spreads = ARITHMETIC.includes(symbol) && Math.min(first.lanes, second.lanes) === 1;
  if (!takes.includes(scalar) || (first.lanes !== second.lanes && !spreads)) refuse();
  const [a, b] = [withScalarType(left, scalar), withScalarType(right, scalar)];

  if (isAbstract(scalar)) {
    const laneOf = ({ lanes }: Datum, lane: number): number =>
      (lanes![lane] ?? lanes![0]) as number;
    const results = Array.from({ length: lanes }, (_, k) => evaluate(laneOf(a, k), laneOf(b, k)));
    if (typeof results[0] === 'boolean') return constantOf('bool', results.map(Number));
    return constantOf(scalar, results as Lane[]);
  }
  return computed([a, b], () => {
    const [x, y] = [a, b].map(({ value }) => coerce(vectorOf(scalar, lanes) as 'f32', value!));
    if (op === 'rem' && isFloat(scalar)) return datumOf(floatRemainder(x, y));
    return datumOf(apply(op, x, y));
  });
}

function shift(symbol: string, left: Datum, right: Datum): Datum | undefined {
  const [type, countType] = [left.type, right.type];
  if (type.kind !== 'lanes' || countType.kind !== 'lanes' || type.lanes !== countType.lanes) {
    return undefined;
  }
  if (!INTEGERS.includes(type.scalar) || !convertsTo(countType.scalar, 'u32')) return undefined;
  const count = withScalarType(right, 'u32');
  if (left.lanes && count.constant) {
    const shifted = lanesIn(count).map((places, lane) => {
      const [bits, distance] = [left.lanes![lane] as bigint, BigInt(Math.min(Number(places), 64))];
      return symbol === '<<' ? bits << distance : bits >> distance;
    });
    return constantOf('int', shifted);
  }
  const bits = concrete(left).value!;
  return computed([left, count], () =>
    datumOf(apply(symbol === '<<' ? 'shl' : 'shr', bits, count.value!.to(scalarOf(bits.type)))),
  );
}

/** The float type in which these are computed. */
export const floatTypeOf = (...operands: Datum[]): 'f32' | 'f16' =>
  operands.some(({ type }) => elementOf(type) === 'f16') ? 'f16' : 'f32';

export function matrixIn(datum: Datum, scalar = floatTypeOf(datum)): Matrix {
  return new Matrix(withScalarType(datum, scalar).parts!.map(({ value }) => value as never));
}

export function datumOfMatrix({ columns }: Matrix): Datum {
  const parts = columns.map((column) => datumOf(column));
  const element = parts[0].type as LanesType;
  return composite({ kind: 'matrix', element, length: parts.length }, parts);
}

/** Columns and rows. A vector counts as a row on the left of a product, and a column on its right. */
function sidesOf({ type }: Datum, isLeft: boolean): [columns: number, rows: number] {
  if (type.kind === 'matrix') return [type.length, type.element.lanes];
  return isLeft ? [(type as LanesType).lanes, 1] : [1, (type as LanesType).lanes];
}

function onMatrices(symbol: string, left: Datum, right: Datum): Datum | undefined {
  const scalar = floatTypeOf(left, right);
  if ([left, right].some(({ type }) => !convertsTo(elementOf(type)!, scalar))) return undefined;
  const [first, second] = [sidesOf(left, true), sidesOf(right, false)];
  const scales = [first, second].some(([columns, rows]) => columns * rows === 1);
  const isSum = (symbol === '+' || symbol === '-') && String(first) === String(second);
  if (!isSum && !(symbol === '*' && (scales || first[0] === second[1]))) return undefined;
  return computed([left, right], () => {
    const [a, b] = [left, right].map((side) =>
      side.parts ? matrixIn(side, scalar) : (withScalarType(side, scalar).value as Value<'f32'>),
    );
    if (isSum) return datumOfMatrix((a as Matrix)[symbol === '+' ? 'add' : 'sub'](b as Matrix));
    const product: Matrix | Value =
      a instanceof Matrix
        ? a.mul(b as Matrix)
        : (scales ? (b as Matrix) : (b as Matrix).transpose()).mul(a);
    return product instanceof Matrix ? datumOfMatrix(product) : datumOf(product);
  });
}

export function unary(symbol: string, operand: Datum): Datum {
  const takes = { '-': ['i32', 'f32', 'f16', 'int', 'float'], '!': ['bool'], '~': INTEGERS }[
    symbol
  ]!;
  const { type, lanes, value } = operand;
  if (type.kind !== 'lanes' || !takes.includes(type.scalar)) {
    refuseOperands(`'${symbol}'`, [operand]);
  }
  if (!lanes)
    return computed([operand], () => datumOf(apply(symbol === '-' ? 'neg' : 'not', value!)));
  return constantOf(
    type.scalar,
    lanes.map((lane) => (symbol === '-' ? -lane : ~lane)),
  );
}
