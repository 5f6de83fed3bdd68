import {
  define,
  lanesOf,
  OPS,
  resultType,
  scalarOf,
  shuffle,
  withScalar,
  type Op,
  type Scalar,
  type Type,
  type Value,
} from '@isobit/ir';
import type { Scope } from './scope.ts';

const EXACT_OPS = (Object.keys(OPS) as Op[]).filter((op) => !OPS[op].native);
const ROUNDING: readonly Op[] = ['add', 'add', 'sub', 'sub', 'mul', 'mul', 'mul', 'div', 'sqrt'];

function applyOp(scope: Scope, op: Op, type: Type): Value {
  const { arity, scalars } = OPS[op];
  const fits = (each: Scalar): boolean => op !== 'bitcast' || !!resultType(op, [type], each);
  const given = scope.dice.pick(
    scope.allowed(scalars).filter((each) => each !== scalarOf(type) && fits(each)),
  );
  const types = Array<Type>(arity).fill(type);
  if (op === 'select') types[0] = withScalar(type, 'bool');
  const result = resultType(op, types, given)!;
  return define(result, { kind: 'op', op, args: types.map((each) => scope.pick(each).operand()) });
}

export function anyOp(scope: Scope): void {
  for (let left = 1 + scope.dice.below(2); left > 0; left--) {
    const op = scope.dice.pick(EXACT_OPS);
    scope.add(applyOp(scope, op, scope.drawType(OPS[op].scalars)));
  }
}

/** A chain of the operations that drivers like to fuse and reorder. */
export function floatOps(scope: Scope): void {
  const type = scope.drawType(['f32', 'f64']);
  for (let left = 1 + scope.dice.below(3); left > 0; left--) {
    scope.add(applyOp(scope, scope.dice.pick(ROUNDING), type));
  }
}

export function anyShuffle(scope: Scope): void {
  const { dice } = scope;
  const type = scope.drawType();
  const sources = Array.from({ length: 1 + dice.below(3) }, () =>
    scope.pick(scope.drawType([scalarOf(type)])),
  );
  const available = sources.reduce((total, value) => total + lanesOf(value.type), 0);
  const lanes = Array.from({ length: lanesOf(type) }, () => dice.below(available));
  scope.add(shuffle(sources, lanes));
}

/** A condition on which neighbouring invocations usually disagree. */
export function condition(scope: Scope): Value<'bool'> {
  if (scope.dice.oneIn(3)) return scope.pick('bool');
  const op = scope.dice.pick(['lt', 'le', 'gt', 'ge'] as const);
  return applyOp(scope, op, scope.dice.pick(scope.allowed(OPS[op].scalars))) as Value<'bool'>;
}
