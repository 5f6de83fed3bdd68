import {
  isConstant,
  type Access,
  type Block,
  type Builtin,
  type Expression,
  type ExpressionOf,
  type Operand,
  type Routine,
  type Statement,
  type StatementOf,
  type SubgroupOp,
} from '../nodes.ts';
import { evaluateOp } from '../ops.ts';
import { lanesOf, type Type } from '../types.ts';

/** One word per lane. */
export type Words = readonly number[];

/** Where an invocation waits for its workgroup: a barrier, or a subgroup operation to be answered. */
export type Meeting =
  { readonly op: SubgroupOp; readonly type: Type; readonly args: number[] } | 'barrier';

/** Told of each statement that an invocation has run to its end. */
export type Observer = (statement: Statement, wordsOf: (operand: Operand) => Words) => void;

/** What one invocation sees of the dispatch. */
export interface Surroundings {
  readonly observe?: Observer;
  builtin(name: Builtin): number;
  uniform(name: string): Words;
  length(memory: string): number;
  load(memory: string, index: number, offset: number, lanes: number): Words;
  store(memory: string, index: number, offset: number, value: Words): void;
  clear(memory: string): void;
  emit(memory: string, index: number, value: Words): void;
}

/** A number is the label of the block that is being left. */
type Outcome = 'break' | 'continue' | number | { readonly returned: Words | undefined } | undefined;
type Running<T> = Generator<Meeting, T, number>;

/** The statements of a kernel or routine, as one invocation runs them. */
export class Invocation {
  readonly #surroundings: Surroundings;
  readonly #values: Words[] = [];

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  *run(block: Block): Running<Outcome> {
    for (const statement of block) {
      let outcome: Outcome;
      switch (statement.kind) {
        case 'let': {
          const { result, expression } = statement;
          this.#values[result.id] =
            expression.kind === 'subgroup'
              ? [
                  yield {
                    op: expression.op,
                    type: result.type,
                    args: expression.args.map((arg) => this.#word(arg)),
                  },
                ]
              : this.#evaluate(expression, result.type);
          break;
        }
        case 'var':
        case 'set':
          this.#values[statement.variable.id] = this.#words(statement.value);
          break;
        case 'store':
          this.#store(statement, this.#words(statement.value));
          break;
        case 'emit':
          this.#surroundings.emit(
            statement.memory,
            this.#word(statement.index),
            this.#words(statement.value),
          );
          break;
        case 'if':
          outcome = yield* this.run(
            this.#word(statement.condition) ? statement.accept : statement.reject,
          );
          break;
        case 'loop':
        case 'for':
          outcome = yield* this.#repeat(statement);
          break;
        case 'barrier':
          yield 'barrier';
          break;
        case 'block':
          outcome = yield* this.run(statement.body);
          if (outcome === statement.label) outcome = undefined;
          break;
        case 'leave':
          return statement.label;
        case 'clear':
          this.#surroundings.clear(statement.memory);
          break;
        case 'return':
          return { returned: statement.value && this.#words(statement.value) };
        default:
          return statement.kind;
      }
      if (outcome !== undefined) return outcome;
      this.#surroundings.observe?.(statement, (operand) => this.#words(operand));
    }
    return undefined;
  }

  *#repeat(loop: StatementOf<'loop' | 'for'>): Running<Outcome> {
    const [from, to, step] =
      loop.kind === 'for' ? [this.#word(loop.from), this.#word(loop.to), loop.step] : [0, 1, 0];
    for (let counter = from; counter < to; counter = (counter + step) >>> 0) {
      if (loop.kind === 'for') this.#values[loop.counter.id] = [counter];
      const outcome = yield* this.run(loop.body);
      if (outcome === 'break') break;
      if (outcome !== undefined && outcome !== 'continue') return outcome;
    }
    return undefined;
  }

  #words(operand: Operand): Words {
    return isConstant(operand) ? operand.bits : this.#values[operand.id];
  }

  #word(operand: Operand): number {
    return this.#words(operand)[0];
  }

  #load({ memory, index, offset }: Access, type: Type): Words {
    return this.#surroundings.load(memory, this.#word(index), offset, lanesOf(type));
  }

  #store({ memory, index, offset }: Access, value: Words): void {
    this.#surroundings.store(memory, this.#word(index), offset, value);
  }

  #evaluate(expression: Exclude<Expression, { kind: 'subgroup' }>, type: Type): Words {
    const args = 'args' in expression ? expression.args.map((arg) => this.#words(arg)) : [];
    switch (expression.kind) {
      case 'op':
        return evaluateOp(expression.op, args, expression.args.at(-1)!.type, type);
      case 'shuffle': {
        const available = args.flat();
        return expression.lanes.map((lane) => available[lane]);
      }
      case 'call':
        return this.#call(expression.routine, args);
      case 'builtin':
        return [this.#surroundings.builtin(expression.builtin)];
      case 'uniform':
        return this.#surroundings.uniform(expression.uniform);
      case 'length':
        return [this.#surroundings.length(expression.memory)];
      case 'get':
        return this.#values[expression.variable.id];
      case 'load':
        return this.#load(expression, type);
      case 'atomic':
        return this.#atomic(expression, args, type);
    }
  }

  #call(routine: Routine, args: Words[]): Words {
    const callee = new Invocation(this.#surroundings);
    routine.parameters.forEach(({ id }, position) => (callee.#values[id] = args[position]));
    return (callee.run(routine.body).next().value as { returned: Words }).returned;
  }

  #atomic(atomic: ExpressionOf<'atomic'>, args: Words[], type: Type): Words {
    const earlier = this.#load(atomic, type);
    if (atomic.op === 'exchange') this.#store(atomic, args[0]);
    else if (atomic.op === 'compareExchange')
      this.#store(atomic, earlier[0] === args[0][0] ? args[1] : earlier);
    else if (atomic.op !== 'load')
      this.#store(atomic, evaluateOp(atomic.op, [earlier, args[0]], type, type));
    return earlier;
  }
}
