/**
 * Makes each computed NaN the one NaN, but only where its bits can be seen. A copied NaN keeps its
 * bits, so where copies and results merge, a shadow value says which NaN is meant. That keeps the
 * test out of a loop that updates a loaded value. Nor can bits be seen in an array that holds nothing
 * but results, such as running sums, so what is loaded from one counts as computed.
 */
import { fromWords, toWords } from '../bits.ts';
import { currentTrace } from '../builder/trace.ts';
import { coerce, define, select, Value } from '../builder/value.ts';
import {
  isConstant,
  type Block,
  type Constant,
  type Expression,
  type Kernel,
  type Operand,
  type Reference,
  type Statement,
} from '../nodes.ts';
import { scalarOf } from '../types.ts';
import { accessedType, accessOf, mapOperands, operandsOf, statementsIn } from '../walk.ts';
import { mapBodies, rewriteInto, traceBeside, type Rule, type RoutineCache } from './rewrite.ts';

/** Where a value's NaN can come from, as a set of these. With neither, it is the one NaN. */
const COPIED = 1;
const COMPUTED = 2;
const MERGED = COPIED | COMPUTED;

const isFloat = ({ type }: Operand): boolean => type[0] === 'f';

function holdsOtherNan({ type, bits }: Constant): boolean {
  const scalar = scalarOf(type);
  const canonical = fromWords(scalar, bits).flatMap((lane) => toWords(scalar, lane));
  return canonical.some((word, k) => word !== bits[k]);
}

const isMove = (expression: Expression): boolean =>
  expression.kind === 'shuffle' ||
  expression.kind === 'get' ||
  (expression.kind === 'op' && expression.op === 'select');

/** Whether every NaN is the same to it. */
function isBlind(expression: Expression): boolean {
  if (expression.kind === 'call') return expression.routine.normalFloats === true;
  return expression.kind === 'op' && expression.op !== 'bitcast' && expression.op !== 'opaque';
}

/** Takes every array that holds more than results out of `ofResults`. */
function originsIn(
  body: Block,
  parameters: readonly Reference[],
  ofResults: Set<string | undefined>,
): (operand: Operand) => number {
  const origins = new Map(parameters.map(({ id }) => [id, COPIED]));
  const originOf = (operand: Operand): number =>
    isConstant(operand) ? Number(holdsOtherNan(operand)) * COPIED : (origins.get(operand.id) ?? 0);

  function originAt(statement: Statement): number {
    const sources = operandsOf(statement).filter(isFloat);
    if (statement.kind === 'let' && !isMove(statement.expression)) {
      const { expression } = statement;
      if (!isBlind(expression))
        return ofResults.has(accessOf(statement)?.memory) ? COMPUTED : COPIED;
      return expression.kind === 'op' && sources.length > 0 ? COMPUTED : 0;
    }
    if (statement.kind === 'let' && statement.expression.kind === 'get')
      sources.push(statement.expression.variable);
    return sources.reduce((all, source) => all | originOf(source), 0);
  }

  const statements = statementsIn(body);
  for (let hasGrown = true; hasGrown;) {
    hasGrown = false;
    for (const statement of statements) {
      const target = targetOf(statement);
      if (!target || !isFloat(target)) continue;
      const origin = originOf(target) | originAt(statement);
      hasGrown ||= origin !== originOf(target);
      origins.set(target.id, origin);
    }
  }
  const { size } = ofResults;
  for (const statement of statements) {
    const memory = accessOf(statement)?.memory;
    if (!ofResults.has(memory)) continue;
    const isCopy = statement.kind === 'store' && originOf(statement.value) & COPIED;
    if (isCopy || scalarOf(accessedType(statement)) !== 'f32') ofResults.delete(memory);
  }
  return ofResults.size < size ? originsIn(body, parameters, ofResults) : originOf;
}

function targetOf(statement: Statement): Reference | undefined {
  if (statement.kind === 'let') return statement.result;
  return 'variable' in statement ? statement.variable : undefined;
}

function canonicalisingRule(
  originOf: (operand: Operand) => number,
  ofResults: Set<string | undefined>,
): Rule {
  const trace = currentTrace();
  const shadows = new Map<number, Reference>();

  /** What the operand is, in the lanes where it is a NaN. */
  function nanOf(operand: Operand): Operand {
    if (!isFloat(operand) || originOf(operand) === COPIED) return operand;
    const shadow = isConstant(operand) ? undefined : shadows.get(operand.id);
    return shadow ?? coerce(operand.type, NaN).operand();
  }

  function seen(operand: Operand): Operand {
    if (!isFloat(operand) || !(originOf(operand) & COMPUTED)) return operand;
    const value = new Value<'f32'>(operand);
    return select(value.ne(value), new Value<'f32'>(nanOf(operand)), value).operand();
  }

  function addShadow(statement: Statement, { id, type }: Reference): void {
    const moved = mapOperands(statement, nanOf);
    if (moved.kind === 'let') {
      const { expression } = moved;
      const shadowed =
        expression.kind === 'get'
          ? { ...expression, variable: shadows.get(expression.variable.id)! }
          : expression;
      shadows.set(id, define(type, shadowed).operand() as Reference);
    } else if ('variable' in moved) {
      if (moved.kind === 'var') shadows.set(id, trace.reference(type));
      trace.add({ kind: moved.kind, variable: shadows.get(id)!, value: moved.value });
    }
  }

  return (statement) => {
    const target = targetOf(statement);
    if (target && (statement.kind !== 'let' || isMove(statement.expression))) {
      if (originOf(target) === MERGED) addShadow(statement, target);
      return undefined;
    }
    if (statement.kind === 'let' && isBlind(statement.expression)) return undefined;
    if (ofResults.has(accessOf(statement)?.memory)) return undefined;
    trace.add(mapOperands(statement, seen));
    return 'replaced';
  };
}

const canonicalised: RoutineCache = new WeakMap();

export function canonicaliseNans(kernel: Kernel): Kernel {
  return mapBodies(
    kernel,
    (body, routine) => {
      if ((routine ?? kernel).normalFloats) return body;
      const ofResults = new Set(
        kernel.memories.flatMap(({ space, type, name }) =>
          space !== 'buffer' && type[0] === 'f' ? name : [],
        ),
      );
      const originOf = originsIn(body, routine?.parameters ?? [], ofResults);
      const trace = traceBeside(kernel.name, body, routine?.parameters);
      return trace.block(() => rewriteInto(trace, body, canonicalisingRule(originOf, ofResults)));
    },
    canonicalised,
  );
}
