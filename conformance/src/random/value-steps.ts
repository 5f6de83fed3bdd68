import {
  apply,
  coerce,
  define,
  lanesOf,
  OPS,
  resultType,
  scalarOf,
  select,
  shuffle,
  withScalar,
  type Op,
  type Type,
  type Value,
} from '@isobit/ir';
import { tame, unionOf, type Item, type Span } from './items.ts';
import type { Scope } from './scope.ts';

const EXACT_OPS = (Object.keys(OPS) as Op[]).filter((op) => !OPS[op].native);
const ROUNDING: readonly Op[] = ['add', 'add', 'sub', 'sub', 'mul', 'mul', 'mul', 'div', 'sqrt'];

function spanAfter(op: Op, args: readonly Item[]): Span {
  const [a, b] = args.map(({ span }) => span);
  const [lowest, highest] = unionOf(args);
  if (op === 'add' || op === 'sub') return [lowest - 24, highest + 1];
  if (op === 'mul') return [a[0] + b[0], a[1] + b[1]];
  if (op === 'div') return [a[0] - b[1], a[1] - b[0]];
  if (op === 'convert' && scalarOf(args[0].value.type) !== 'f32') return [0, 32];
  if (op === 'bitcast') return [-7, 1];
  return [Math.min(lowest, 0), Math.max(highest, 0)];
}

/** Changes an operation's operands, where needed, so that its result is in the exact domain. */
function keptInDomain(op: Op, args: Item[], result: Type): Item[] {
  if (scalarOf(result) !== 'f32') return args;
  const safe = ROUNDING.includes(op) ? args.map(tame) : args;
  const { value, span } = safe.at(-1)!;
  const withLast = (last: Value): Item[] =>
    safe.with(-1, { value: last, span: [Math.min(span[0], 0), Math.max(span[1], 0)] });
  if (op === 'sqrt') return withLast(apply('abs', value));
  if (op === 'div')
    return withLast(select(apply<'bool'>('eq', value, 0), coerce(result, 1), value));
  if (op !== 'bitcast') return safe;
  return withLast((value as Value<'u32'>).bitcast('u32').and(0x83ffffff).or(0x3c000000));
}

function applyOp(scope: Scope, op: Op, type: Type): Item {
  const { arity, scalars } = OPS[op];
  const given = scope.dice.pick(scalars.filter((each) => each !== scalarOf(type)));
  const types = Array<Type>(arity).fill(type);
  if (op === 'select') types[0] = withScalar(type, 'bool');
  const result = resultType(op, types, given)!;
  const args = keptInDomain(
    op,
    types.map((each) => scope.pick(each)),
    result,
  );
  const value = define(result, { kind: 'op', op, args: args.map((arg) => arg.value.operand()) });
  return { value, span: spanAfter(op, args) };
}

export function anyOp(scope: Scope): void {
  for (let left = 1 + scope.dice.below(2); left > 0; left--) {
    const op = scope.dice.pick(EXACT_OPS);
    scope.add(applyOp(scope, op, scope.drawType(OPS[op].scalars)));
  }
}

/** A chain of the operations that drivers like to fuse and reorder. */
export function floatOps(scope: Scope): void {
  const type = scope.drawType(['f32']);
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
  const available = sources.reduce((total, { value }) => total + lanesOf(value.type), 0);
  const lanes = Array.from({ length: lanesOf(type) }, () => dice.below(available));
  const values = sources.map(({ value }) => value);
  scope.add({ value: shuffle(values, lanes), span: unionOf(sources) });
}

/** A condition on which neighbouring invocations usually disagree. */
export function condition(scope: Scope): Value<'bool'> {
  if (scope.dice.oneIn(3)) return scope.pickTame('bool');
  const op = scope.dice.pick(['lt', 'le', 'gt', 'ge'] as const);
  return applyOp(scope, op, scope.dice.pick(['f32', 'i32', 'u32'] as const)).value as Value<'bool'>;
}
