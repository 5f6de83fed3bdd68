/** How values and control flow differ between four neighbouring invocations that run side by side. */
import { isConstant, type ExpressionOf, type Operand } from '@isobit/ir';
import { exitsOf, nestedIn, usesOf, type Step, type StepOf, type Steps } from './steps.ts';

export const WIDTH = 4;
const LARGEST_STRIDE = 0x10000;

/** A branch that only some lanes take, or a region. */
type Enclosure = StepOf<'if' | 'for' | 'region'>;

export class Spread {
  /** Regions that some lanes may leave before the others. */
  readonly uneven = new Set<object>();
  /** Assignments that must spare the lanes that are switched off. */
  readonly masked = new Set<Step>();
  readonly #varying = new Set<number>();
  readonly #strides = new Map<number, number>();
  readonly #declaredAt = new Map<number, number>();
  readonly #localArrays: ReadonlySet<string>;

  constructor({ counter, body }: StepOf<'for'>, localArrays: ReadonlySet<string>) {
    this.#localArrays = localArrays;
    this.#strides.set(counter.id, 1);
    for (let known = -1; known !== this.#varying.size + this.uneven.size;) {
      known = this.#varying.size + this.uneven.size;
      this.#visit(body, []);
    }
  }

  /** How much greater a value is in each lane than in the one before, if that is a constant. */
  strideOf(operand: Operand): number | undefined {
    if (isConstant(operand)) return 0;
    return this.#varying.has(operand.id) ? undefined : (this.#strides.get(operand.id) ?? 0);
  }

  isUniform(operand: Operand): boolean {
    return this.strideOf(operand) === 0;
  }

  /** Whether lanes may go different ways at this step. */
  parts(step: Step): boolean {
    if (step.kind === 'if') return !step.isGuard && !this.isUniform(step.condition);
    if (step.kind === 'for') return !this.isUniform(step.from) || !this.isUniform(step.to);
    return step.kind === 'region' && this.uneven.has(step.label);
  }

  /** Whether some lanes may be switched off when `steps` end. */
  losesLanes(steps: Steps): boolean {
    return exitsOf(steps).some(({ label }) => this.uneven.has(label));
  }

  /** Holds a uniform value in every lane. */
  broadcast(id: number): void {
    this.#varying.add(id);
  }

  #visit(steps: Steps, around: readonly Enclosure[]): void {
    const partsSince = (depth: number): boolean =>
      around.slice(depth).some((outer) => this.parts(outer));
    for (const step of steps) {
      if (step.kind === 'let') {
        const stride = this.#strideOfLet(step);
        if (stride === undefined || stride < 0 || stride > LARGEST_STRIDE)
          this.#varying.add(step.result.id);
        else this.#strides.set(step.result.id, stride);
      } else if (step.kind === 'var' || step.kind === 'set') {
        const { id } = step.variable;
        if (step.kind === 'var') this.#declaredAt.set(id, around.length);
        if (partsSince(this.#declaredAt.get(id)!)) this.masked.add(step);
        if (this.masked.has(step) || !this.isUniform(step.value)) this.#varying.add(id);
      } else if (step.kind === 'leave') {
        const target = around.findIndex(
          (outer) => outer.kind === 'region' && outer.label === step.label,
        );
        if (partsSince(target)) this.uneven.add(step.label);
      } else {
        if (step.kind === 'for' && !this.isUniform(step.from)) this.#varying.add(step.counter.id);
        const encloses = step.kind === 'if' || step.kind === 'for' || step.kind === 'region';
        for (const nested of nestedIn(step))
          this.#visit(nested, encloses ? [...around, step] : around);
      }
    }
  }

  #strideOfLet(step: StepOf<'let'>): number | undefined {
    const { result, expression } = step;
    if (expression.kind === 'load' && this.#localArrays.has(expression.memory)) return undefined;
    if (usesOf(step).every((use) => this.isUniform(use))) return 0;
    const isInteger = result.type === 'u32' || result.type === 'i32';
    return expression.kind === 'op' && isInteger ? this.#strideOfOp(expression) : undefined;
  }

  #strideOfOp({ op, args }: ExpressionOf<'op'>): number | undefined {
    const [a, b] = args.map((arg) => this.strideOf(arg));
    if (op === 'bitcast' || op === 'convert') return a;
    if (a === undefined || b === undefined) return undefined;
    if (op === 'add') return a + b;
    if (op === 'sub') return a - b;
    const factor = args.find(isConstant)?.bits[0];
    if (factor === undefined) return undefined;
    if (op === 'mul') return (a + b) * factor;
    return op === 'shl' && b === 0 ? a * ((1 << factor) >>> 0) : undefined;
  }
}
