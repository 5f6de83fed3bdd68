/**
 * Keeps a driver's compiler from changing a float's bits.
 *
 * A compiler rewrites only patterns that it can see: one operation feeding another (fusing,
 * reassociating), a telling constant (`x * 0`, `x + 0`), or a choice between the operands of a
 * comparison (which becomes a `min` with its own idea of zero's sign). So every float operation is
 * given operands of which the compiler knows nothing, and signs are handled as integers.
 */
import { currentTrace } from '../builder/trace.ts';
import { apply, define, select, Value } from '../builder/value.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, ONE, SIGN } from '../maths/float-bits.ts';
import { literalLike, type Flag, type Float, type Word } from '../maths/lane-wise.ts';
import {
  isConstant,
  memoryNamed,
  type Block,
  type ExpressionOf,
  type Kernel,
  type Operand,
  type Reference,
} from '../nodes.ts';
import type { Op } from '../ops.ts';
import { scalarOf, withScalar, type Type } from '../types.ts';
import { mapOperands, operandsOf, statementsIn } from '../walk.ts';
import { mapBodies, rewrite, rewriteInto, traceBeside, type Rule } from './rewrite.ts';

const isFloat = ({ type }: { type: Type }): boolean => scalarOf(type) === 'f32';
const opaque = <V extends Value>(value: V): V => apply('opaque', value) as V;
const unknownWord = (model: Word, bits: number): Word => opaque(literalLike(model, bits));

/**
 * For a value that may have been through `opaque` already. That is an exclusive or with a run-time
 * zero, and a compiler cancels two in a row, but not one followed by an addition.
 */
function hideAgain(x: Float): Float {
  const bits = bitsOf(x);
  return floatOf(bits.add(unknownWord(bits, 0)));
}

export function guardFloats(kernel: Kernel): Kernel {
  const guarded = mapBodies(kernel, (body, routine) => {
    if (routine?.guarded) return body;
    const trace = traceBeside(kernel.name, body, routine?.parameters);
    const isNormalOnly = (routine ?? kernel).normalFloats === true;
    const rule = guardingRule(kernel, valuesMeetingOperations(body), isNormalOnly);
    return trace.block(() => rewriteInto(trace, body, rule));
  });
  return hideLiterals(guarded, (bits) => !isNormal(bits) || (bits & MAGNITUDE) === ONE);
}

/** For unguarded code: shading languages refuse infinities and NaN in constant expressions. */
export function hideUnwritableLiterals(kernel: Kernel): Kernel {
  return hideLiterals(kernel, (bits) => !isWritable(bits));
}

const isNormal = (bits: number): boolean => (bits & INFINITY) !== 0 && (~bits & INFINITY) !== 0;
const isWritable = (bits: number): boolean => bits === 0 || isNormal(bits);

function hideLiterals(kernel: Kernel, isTelling: (bits: number) => boolean): Kernel {
  const mustHide = (operand: Operand): boolean =>
    isConstant(operand) && isFloat(operand) && operand.bits.some(isTelling);
  const hide = (operand: Operand): Operand => {
    if (!isConstant(operand) || !mustHide(operand)) return operand;
    if (operand.bits.every(isWritable)) return opaque(new Value(operand)).operand();
    const words = new Value<'u32'>({ ...operand, type: withScalar(operand.type, 'u32') });
    return floatOf(opaque(words)).operand();
  };
  return rewrite(kernel, (statement) => {
    if (!operandsOf(statement).some(mustHide)) return undefined;
    if (statement.kind === 'let' && 'op' in statement.expression) {
      const { op, args } = statement.expression;
      if (op === 'opaque') return new Value(hide(args[0]));
    }
    currentTrace().add(mapOperands(statement, hide));
    return 'replaced';
  });
}

/** The ids whose floats may reach an operation. The rest are only moved to memory that is not read. */
function valuesMeetingOperations(body: Block): Set<number> {
  const statements = statementsIn(body).toReversed();
  /** Ids, and the names of memories. */
  const meeting = new Set<number | string>();
  for (let known = -1; known !== meeting.size;) {
    known = meeting.size;
    for (const statement of statements) {
      let meets = statement.kind !== 'emit';
      if ('variable' in statement) meets = meeting.has(statement.variable.id);
      if (statement.kind === 'store') meets = meeting.has(statement.memory);
      if (statement.kind === 'let') {
        const { expression, result } = statement;
        const isMove =
          expression.kind === 'shuffle' || (expression.kind === 'op' && expression.op === 'select');
        if (isMove) meets = meeting.has(result.id);
        if (expression.kind === 'load') meeting.add(expression.memory);
        if (expression.kind === 'get' && meeting.has(result.id))
          meeting.add(expression.variable.id);
      }
      if (!meets) continue;
      for (const operand of operandsOf(statement))
        if (!isConstant(operand)) meeting.add(operand.id);
    }
  }
  return meeting as Set<number>;
}

function guardingRule(kernel: Kernel, meeting: ReadonlySet<number>, isNormalOnly: boolean): Rule {
  return (statement) => {
    if (statement.kind !== 'let') return undefined;
    const { expression, result } = statement;
    if (expression.kind === 'op') {
      const operation = isNormalOnly ? expression : withoutDifference(expression);
      return guardOperation(operation, result, operation !== expression || meeting.has(result.id));
    }
    if (expression.kind !== 'load' || !isFloat(result) || !meeting.has(result.id)) return undefined;
    // The compiler can see the zero that is read out of range, and what this kernel stored.
    const memory = memoryNamed(kernel, expression.memory);
    const loaded = define(result.type as 'f32', expression);
    return 'access' in memory && memory.access === 'input' ? opaque(loaded) : hideAgain(loaded);
  };
}

const negated = (x: Float): Float => floatOf(bitsOf(x).add(unknownWord(bitsOf(x), SIGN)));

/** A compiler that finds both operands to be one value takes `x - x` for zero, even of an infinity. */
function withoutDifference(expression: ExpressionOf<'op'>): ExpressionOf<'op'> {
  const { op, args } = expression;
  if (op !== 'sub' || !isFloat(args[0]) || args.some(isConstant)) return expression;
  return { kind: 'op', op: 'add', args: [args[0], negated(new Value(args[1])).operand()] };
}

function guardOperation(
  expression: ExpressionOf<'op'>,
  result: Reference,
  meetsOperation: boolean,
): Value | undefined {
  const { op, args } = expression;
  if (op === 'select' || !(isFloat(result) || isFloat(args[0]))) return undefined;
  const [a, b] = args.map((arg) => new Value<'f32'>(arg));
  switch (op) {
    case 'eq':
    case 'ne':
    case 'lt':
    case 'le':
    case 'gt':
    case 'ge':
      return compareUnseen(op, a, b);
    case 'min':
      return select(compareUnseen('lt', b, a), b, a);
    case 'max':
      return select(compareUnseen('lt', a, b), b, a);
    case 'neg':
      return negated(a);
    case 'abs':
      return floatOf(magnitudeOf(a));
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
      // A literal that reaches here through a function or variable may round to a visible zero.
      return floatOf(magnitudeOf(apply(op, a)).or(bitsOf(a).and(unknownWord(bitsOf(a), SIGN))));
    case 'opaque':
      return isConstant(args[0]) ? undefined : hideAgain(a);
    default: {
      if (!isFloat(result) || !meetsOperation) return undefined;
      const value = define(result.type as 'f32', expression);
      const isCopy = op === 'bitcast' || (op === 'convert' && isFloat(args[0]));
      return isCopy ? hideAgain(value) : opaque(value);
    }
  }
}

function magnitudeOf(x: Float): Word {
  const bits = bitsOf(x);
  return bits.and(unknownWord(bits, MAGNITUDE));
}

/** Compares a copy of one operand, unless a literal rules out that both are zeros. */
function compareUnseen(op: Op, a: Float, b: Float): Flag {
  const literal = [a.operand(), b.operand()].find(isConstant);
  if (literal?.bits.every((bits) => (bits & MAGNITUDE) !== 0)) return apply(op, a, b);
  const copy = (x: Float): Float => hideAgain(literal ? opaque(x) : x);
  return isConstant(a.operand()) ? apply(op, copy(a), b) : apply(op, a, copy(b));
}
