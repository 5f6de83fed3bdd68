/** Chooses the values to test at run time, so that no operation of a region can underflow. */
import { atLeast, FloatBounds, NORMAL_EXPONENT } from '../../analysis/float-bounds.ts';
import { arithmeticOf } from '../../analysis/size.ts';
import { isConstant, type Block, type Operand, type StatementOf } from '../../nodes.ts';
import { lanesOf } from '../../types.ts';
import { statementsIn } from '../../walk.ts';

/** That each lane of a float is zero, or at least 2 to the power `least` in magnitude. */
export interface Check {
  readonly operand: Operand;
  readonly least: number;
}

/** No sum of floats this large is subnormal. */
const ADDEND_EXPONENT = NORMAL_EXPONENT + 23;
/** The product of two such floats is large enough for an addend. */
const FACTOR_EXPONENT = Math.ceil(ADDEND_EXPONENT / 2);

/** `entering` holds what the variables that are set in the region, but declared before it, start as. */
export function checksFor(
  region: Block,
  proven: FloatBounds,
  entering: ReadonlyMap<number, Operand>,
): Check[] {
  const statements = statementsIn(region);
  const bounds = new FloatBounds(proven);
  const checks = new Map<number | Operand, Check>();
  const definitions = new Map<number, StatementOf<'let'>>();
  const firstValues = new Map(entering);
  const laterValues = new Map<number, Operand[]>();
  for (const statement of statements) {
    if (statement.kind === 'let') definitions.set(statement.result.id, statement);
    if (statement.kind === 'var') firstValues.set(statement.variable.id, statement.value);
    if (statement.kind !== 'set') continue;
    const { id } = statement.variable;
    laterValues.set(id, [...(laterValues.get(id) ?? []), statement.value]);
  }
  const definitionOf = (operand: Operand): StatementOf<'let'> | undefined =>
    isConstant(operand) ? undefined : definitions.get(operand.id);

  function demand(operand: Operand, least: number): void {
    if (bounds.of(operand).least >= least) return;
    const expression = definitionOf(operand)?.expression;
    const sources = expression?.kind === 'shuffle' ? expression.args : [];
    const isSplat = sources.length === 1 && lanesOf(sources[0].type) < lanesOf(operand.type);
    if (isSplat) demand(sources[0], least);
    else checks.set(isConstant(operand) ? operand : operand.id, { operand, least });
    if (!isConstant(operand)) bounds.assume(operand.id, atLeast(least, bounds.of(operand).grain));
  }

  /** A variable that only ever takes sums keeps its grain, so its first value is enough to test. */
  function firstValueOfTotal(operand: Operand): Operand | undefined {
    const expression = definitionOf(operand)?.expression;
    if (expression?.kind !== 'get') return undefined;
    const { id } = expression.variable;
    const isSum = (value: Operand): boolean => {
      const definition = definitionOf(value);
      return definition !== undefined && arithmeticOf(definition) === 'sum';
    };
    return laterValues.get(id)?.every(isSum) ? firstValues.get(id) : undefined;
  }

  function demandAddend(operand: Operand): void {
    if (bounds.of(operand).grain >= NORMAL_EXPONENT) return;
    const first = firstValueOfTotal(operand);
    if (!first || isConstant(operand)) return demand(operand, ADDEND_EXPONENT);
    demandAddend(first);
    bounds.assume(operand.id, atLeast(NORMAL_EXPONENT, NORMAL_EXPONENT));
  }

  function demandFactors([a, b]: readonly Operand[]): void {
    const isFirstSettled =
      isConstant(a) || (!isConstant(b) && bounds.of(a).least >= bounds.of(b).least);
    const [settled, other] = isFirstSettled ? [a, b] : [b, a];
    demand(settled, isConstant(settled) ? NORMAL_EXPONENT : FACTOR_EXPONENT);
    const { least } = bounds.of(settled);
    // Beside a tiny literal, ordinary values should still pass.
    const goal = least < FACTOR_EXPONENT ? NORMAL_EXPONENT : ADDEND_EXPONENT;
    demand(other, Math.max(goal - least, NORMAL_EXPONENT));
  }

  for (const statement of definitions.values()) {
    if (bounds.mayUnderflow(statement) && 'args' in statement.expression) {
      const { args } = statement.expression;
      if (arithmeticOf(statement) === 'sum') args.forEach(demandAddend);
      else demandFactors(args);
    }
    bounds.learn(statement);
  }
  return [...checks.values()];
}
