import { holdsMeeting } from '../analysis/phases.ts';
import { currentTrace } from '../builder/trace.ts';
import { apply, coerce, define, Value } from '../builder/value.ts';
import { FRACTION, MAGNITUDE, power } from '../maths/float-bits.ts';
import {
  isConstant,
  type Constant,
  type Expression,
  type ExpressionOf,
  type Kernel,
  type Operand,
  type Statement,
} from '../nodes.ts';
import { evaluateOp, OPS, type Op } from '../ops.ts';
import { isWide, lanesOf, scalarOf, type Type } from '../types.ts';
import { isOnWide } from '../walk.ts';
import { mapBodies, rewriteInto, traceBeside, type Rule, type RoutineCache } from './rewrite.ts';

type Definitions = Map<number, Expression>;

const COMMUTATIVE: readonly Op[] = ['add', 'mul', 'and', 'or', 'xor'];
const IGNORE_ZERO: readonly Op[] = ['add', 'sub', 'or', 'xor', 'shl', 'shr'];

const folded: RoutineCache = new WeakMap();

/**
 * Evaluates what is known at compile time, with the interpreter's rounding. Algebra is applied to
 * integers alone: even `x + 0` changes a float, when `x` is negative zero.
 */
export function fold(kernel: Kernel): Kernel {
  return mapBodies(
    kernel,
    (body, routine) => {
      const trace = traceBeside(kernel.name, body, routine?.parameters);
      const rule = foldingRule(new Map());
      // Even a branch that is never taken ends a phase, which shows in the order of atomics.
      const unlessMeeting: Rule = (statement) =>
        holdsMeeting(statement) ? undefined : rule(statement);
      return trace.block(() => rewriteInto(trace, body, kernel.sequence ? unlessMeeting : rule));
    },
    folded,
  );
}

export const isOnFloats = (statement: Statement): boolean =>
  statement.kind === 'let' &&
  statement.expression.kind === 'op' &&
  [statement.result, ...statement.expression.args].some(({ type }) => scalarOf(type) === 'f32');

/** The part of folding that is safe before lowering has applied the float mode. */
export function foldIntegers(kernel: Kernel): Kernel {
  const [trace, rule] = [traceBeside(kernel.name, kernel.body), foldingRule(new Map())];
  const body = trace.block(() =>
    rewriteInto(trace, kernel.body, (statement) =>
      isOnFloats(statement) ? undefined : rule(statement),
    ),
  );
  return { ...kernel, body };
}

function foldingRule(definitions: Definitions): Rule {
  return (statement) => {
    if (statement.kind === 'if' && isConstant(statement.condition)) {
      const taken = statement.condition.bits[0] ? statement.accept : statement.reject;
      for (const inner of taken) currentTrace().add(inner);
      return 'replaced';
    }
    // These have been folded already, in `wide/`, which most pages leave out.
    if (statement.kind !== 'let' || isOnWide(statement)) return undefined;
    const { result, expression } = statement;
    definitions.set(result.id, expression);
    if (expression.kind === 'op')
      return keepingPlace(statement.at, () => foldOp(expression, result.type, definitions));
    return expression.kind === 'shuffle'
      ? foldShuffle(expression, result.type, definitions)
      : undefined;
  };
}

/** Gives an operation's replacement its place in the user's source. */
function keepingPlace(at: string | undefined, fold: () => Value | undefined): Value | undefined {
  const { statements } = currentTrace().scope;
  const position = statements.length;
  const value = fold();
  if (at && statements[position]) statements[position] = { ...statements[position], at };
  return value;
}

/** The word in every lane of a constant, if they all agree. */
export function splatBits(operand: Operand): number | undefined {
  return isConstant(operand) && operand.bits.every((word) => word === operand.bits[0])
    ? operand.bits[0]
    : undefined;
}

/** An operation's value, if its operands are constants and it may be evaluated ahead. */
export function constantResult({ op, args }: ExpressionOf<'op'>, type: Type): Constant | undefined {
  if (!args.every(isConstant) || op === 'opaque' || OPS[op].native) return undefined;
  if (isWide(type) || isWide(args[0].type)) return undefined;
  const words = args.map(({ bits }) => bits);
  return { type, bits: evaluateOp(op, words, args.at(-1)!.type, type) };
}

function foldOp(
  expression: ExpressionOf<'op'>,
  type: Type,
  definitions: Definitions,
): Value | undefined {
  const { op, args } = expression;
  if (op === 'opaque' || OPS[op].native) return undefined;
  const known = constantResult(expression, type);
  if (known) return new Value(known);
  if (op === 'select') {
    const condition = splatBits(args[0]);
    return condition === undefined ? undefined : new Value(args[condition ? 1 : 2]);
  }
  if (op === 'bitcast' || op === 'not') {
    const source = isConstant(args[0]) ? undefined : definitions.get(args[0].id);
    const undoes = source?.kind === 'op' && source.op === op && source.args[0].type === type;
    return undoes ? new Value(source.args[0]) : undefined;
  }
  const inverse = op === 'div' && exactInverseOf(args[1]);
  if (inverse) return apply('mul', new Value(args[0]), inverse);
  if (args.length !== 2 || args[0].type !== type || scalarOf(type) === 'f32') return undefined;
  const [left, right] = COMMUTATIVE.includes(op) && isConstant(args[0]) ? args.toReversed() : args;
  const constant = splatBits(right);
  return constant === undefined
    ? undefined
    : foldIdentity(op, new Value(left), constant, new Value(right));
}

/** For a float that is a power of two, and whose inverse is normal too. */
function exactInverseOf(divisor: Operand): Value | undefined {
  const isExact = (bits: number): boolean =>
    (bits & FRACTION) === 0 && (bits & MAGNITUDE) !== 0 && (bits & MAGNITUDE) < power(127);
  if (!isConstant(divisor) || scalarOf(divisor.type) !== 'f32' || !divisor.bits.every(isExact))
    return undefined;
  return new Value({ ...divisor, bits: divisor.bits.map((bits) => (power(127) - bits) >>> 0) });
}

function foldIdentity(
  op: Op,
  value: Value,
  constant: number,
  constantValue: Value,
): Value | undefined {
  const scalar = scalarOf(value.type);
  const allOnes = scalar === 'bool' ? 1 : 0xffffffff;
  if (constant === 0 && IGNORE_ZERO.includes(op)) return value;
  if (constant === 0 && (op === 'mul' || op === 'and')) return constantValue;
  if (constant === 1 && (op === 'mul' || op === 'div')) return value;
  if (constant === allOnes && (op === 'and' || op === 'or'))
    return op === 'and' ? value : constantValue;
  if (scalar !== 'u32' || constant === 0 || (constant & (constant - 1)) !== 0) return undefined;
  if (op === 'div') return apply('shr', value, 31 - Math.clz32(constant));
  if (op === 'rem')
    return constant === 1 ? coerce(value.type, 0) : apply('and', value, constant - 1);
  return undefined;
}

interface Lane {
  readonly source: Operand;
  readonly lane: number;
}

function pickedLanes({ args, lanes }: ExpressionOf<'shuffle'>): Lane[] {
  const available = args.flatMap((source) =>
    Array.from({ length: lanesOf(source.type) }, (_, lane) => ({ source, lane })),
  );
  return lanes.map((lane) => available[lane]);
}

function foldShuffle(
  shuffle: ExpressionOf<'shuffle'>,
  type: Type,
  definitions: Definitions,
): Value | undefined {
  const origin = (picked: Lane): Lane => {
    const definition = isConstant(picked.source) ? undefined : definitions.get(picked.source.id);
    return definition?.kind === 'shuffle' ? origin(pickedLanes(definition)[picked.lane]) : picked;
  };
  const origins = pickedLanes(shuffle).map(origin);
  const bits = origins.flatMap(({ source, lane }) => (isConstant(source) ? source.bits[lane] : []));
  if (bits.length === origins.length) return new Value({ type, bits });

  const [{ source: first }] = origins;
  if (
    isConstant(first) ||
    origins.some(({ source }) => isConstant(source) || source.id !== first.id)
  )
    return undefined;
  const lanes = origins.map(({ lane }) => lane);
  if (first.type === type && lanes.every((lane, position) => lane === position))
    return new Value(first);
  if (shuffle.args.length === 1 && (shuffle.args[0] as typeof first).id === first.id)
    return undefined;
  const expression: Expression = { kind: 'shuffle', args: [first], lanes };
  const simpler = define(type, expression);
  definitions.set((simpler.operand() as typeof first).id, expression);
  return simpler;
}
