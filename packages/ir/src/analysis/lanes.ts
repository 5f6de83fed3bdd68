import { isConstant, type Operand, type Statement, type StatementOf } from '../nodes.ts';
import { exitsOf, statementsIn } from '../walk.ts';
import { IndexAnalysis } from './indices.ts';
import { dependenceOf, type Uniformity } from './uniformity.ts';

const LARGEST_STRIDE = 0x10000;

/** The uniformity of a loop's body across neighbouring rounds, which run side by side in lanes. */
export class LaneUniformity {
  /** Each lane has its own copy of these. */
  readonly localArrays: ReadonlySet<string>;
  readonly #uniformity: Uniformity;
  readonly #strides = new Map<number, number>();

  constructor({ counter, body }: StatementOf<'for'>, localArrays: ReadonlySet<string>) {
    this.localArrays = localArrays;
    this.#uniformity = dependenceOf(
      body,
      ({ expression }) => expression.kind === 'load' && localArrays.has(expression.memory),
      { given: [counter.id], byScope: true },
    );
    this.#strides.set(counter.id, 1);
    // Only values with a stride are taken apart, so each can be computed from its first lane alone.
    const strided = new Map<number, Statement>();
    const indices = new IndexAnalysis(strided);
    for (const statement of statementsIn(body)) {
      if (statement.kind !== 'let' || statement.expression.kind !== 'op') continue;
      const { result, expression } = statement;
      if (this.isUniform(result) || expression.args.some((arg) => this.strideOf(arg) === undefined))
        continue;
      strided.set(result.id, statement);
      const stride = indices.strideOf(result, counter, (atom) => this.isUniform(atom)) ?? 0;
      if (stride > 0 && stride <= LARGEST_STRIDE) this.#strides.set(result.id, stride);
    }
  }

  isUniform(operand: Operand): boolean {
    return isConstant(operand) || !this.#uniformity.varying.has(operand.id);
  }

  /** How much greater a value is in each lane than in the one before, if that is a constant. */
  strideOf(operand: Operand): number | undefined {
    return isConstant(operand) || this.isUniform(operand) ? 0 : this.#strides.get(operand.id);
  }

  /** Whether an assignment must spare the lanes that are switched off. */
  isMasked(assignment: Statement): boolean {
    return this.#uniformity.masked.has(assignment);
  }

  /** Whether lanes may go different ways at this statement. */
  diverges(statement: Statement): boolean {
    if (statement.kind === 'if') return !statement.isGuard && !this.isUniform(statement.condition);
    if (statement.kind === 'for')
      return !this.isUniform(statement.from) || !this.isUniform(statement.to);
    return statement.kind === 'block' && this.#uniformity.uneven.has(statement.label);
  }

  /** Whether some lanes may have been switched off by the end of a statement. */
  losesLanes(statement: Statement): boolean {
    return exitsOf(statement).some((exit) => this.#uniformity.uneven.has(exit as number));
  }
}
