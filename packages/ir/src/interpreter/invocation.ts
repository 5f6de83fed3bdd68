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
} from '../nodes.ts';
import { isWide, wordsOf, type Type } from '../types.ts';
import { evaluateAnyOp } from '../wide/evaluate.ts';

/** Each lane's words. */
export type Words = readonly number[];

/** Told of each statement that an invocation has run to its end. */
export type Observer = (statement: Statement, wordsOf: (operand: Operand) => Words) => void;

/** What one invocation sees of the dispatch. */
export interface Surroundings {
  readonly observe?: Observer;
  builtin(name: Builtin): number;
  uniform(name: string): Words;
  length(memory: string): number;
  load(memory: string, index: number, offset: number, words: number): Words;
  store(memory: string, index: number, offset: number, value: Words): void;
  clear(memory: string): void;
  emit(memory: string, index: number, value: Words): void;
}

/** A number is the label of the block that is being left. */
type Jump = 'break' | 'continue' | 'return' | number | undefined;

/** The statements of a kernel or routine, as one invocation runs them. */
export class Invocation {
  /** How it left its last phase, until it rejoins its workgroup. */
  jump: Jump;
  readonly surroundings: Surroundings;
  readonly #values: Words[] = [];
  #returned: Words | undefined;

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  /** Runs a block in which invocations do not meet. */
  run(block: Block): Jump {
    for (const statement of block) {
      let jump: Jump;
      switch (statement.kind) {
        case 'let':
          this.#values[statement.result.id] = this.#evaluate(
            statement.expression,
            statement.result.type,
          );
          break;
        case 'var':
        case 'set':
          this.#values[statement.variable.id] = this.words(statement.value);
          break;
        case 'store':
          this.#store(statement, this.words(statement.value));
          break;
        case 'emit':
          this.surroundings.emit(
            statement.memory,
            this.word(statement.index),
            this.words(statement.value),
          );
          break;
        case 'if':
          jump = this.run(this.word(statement.condition) ? statement.accept : statement.reject);
          break;
        case 'loop':
        case 'for':
          jump = this.#repeat(statement);
          break;
        case 'block':
          jump = this.run(statement.body);
          if (jump === statement.label) jump = undefined;
          break;
        case 'leave':
          return statement.label;
        case 'clear':
          this.surroundings.clear(statement.memory);
          break;
        case 'return':
          this.#returned = statement.value && this.words(statement.value);
          return 'return';
        default:
          return statement.kind as Jump;
      }
      if (jump !== undefined) return jump;
      this.#observe(statement);
    }
    return undefined;
  }

  /** Goes on from a meeting, with what it gave. */
  pass(statement: Statement, result: Words): void {
    if (statement.kind === 'let') this.#values[statement.result.id] = result;
    this.#observe(statement);
  }

  /** Whether a loop has this round, counting from zero. If so, its counter is set. */
  startRound(loop: StatementOf<'loop' | 'for'>, round: number): boolean {
    if (loop.kind === 'loop') return true;
    const counter =
      round === 0 ? this.word(loop.from) : (this.word(loop.counter) + loop.step) >>> 0;
    this.#values[loop.counter.id] = [counter];
    return counter < this.word(loop.to);
  }

  word(operand: Operand): number {
    return this.words(operand)[0];
  }

  #observe(statement: Statement): void {
    this.surroundings.observe?.(statement, (operand) => this.words(operand));
  }

  #repeat(loop: StatementOf<'loop' | 'for'>): Jump {
    for (let round = 0; this.startRound(loop, round); round++) {
      const jump = this.run(loop.body);
      if (jump === 'break') break;
      if (jump !== undefined && jump !== 'continue') return jump;
    }
    return undefined;
  }

  words(operand: Operand): Words {
    return isConstant(operand) ? operand.bits : this.#values[operand.id];
  }

  #load({ memory, index, offset }: Access, type: Type): Words {
    return this.surroundings.load(memory, this.word(index), offset, wordsOf(type));
  }

  #store({ memory, index, offset }: Access, value: Words): void {
    this.surroundings.store(memory, this.word(index), offset, value);
  }

  #evaluate(expression: Expression, type: Type): Words {
    const args = 'args' in expression ? expression.args.map((arg) => this.words(arg)) : [];
    switch (expression.kind) {
      case 'op':
        return evaluateAnyOp(expression.op, args, expression.args.at(-1)!.type, type);
      case 'shuffle': {
        const available = args.flat();
        if (!isWide(type)) return expression.lanes.map((lane) => available[lane]);
        return expression.lanes.flatMap((lane) => available.slice(2 * lane, 2 * lane + 2));
      }
      case 'call':
        return this.#call(expression.routine, args);
      case 'builtin':
        return [this.surroundings.builtin(expression.builtin)];
      case 'uniform':
        return this.surroundings.uniform(expression.uniform);
      case 'length':
        return [this.surroundings.length(expression.memory)];
      case 'get':
        return this.#values[expression.variable.id];
      case 'load':
        return this.#load(expression, type);
      case 'atomic':
        return this.#atomic(expression, args, type);
      default:
        throw new Error(`one invocation cannot answer a ${expression.kind} by itself`);
    }
  }

  #call(routine: Routine, args: Words[]): Words {
    const callee = new Invocation(this.surroundings);
    routine.parameters.forEach(({ id }, position) => (callee.#values[id] = args[position]));
    callee.run(routine.body);
    return callee.#returned!;
  }

  #atomic(atomic: ExpressionOf<'atomic'>, args: Words[], type: Type): Words {
    const earlier = this.#load(atomic, type);
    if (atomic.op === 'exchange') this.#store(atomic, args[0]);
    else if (atomic.op === 'compareExchange')
      this.#store(atomic, earlier.every((word, k) => word === args[0][k]) ? args[1] : earlier);
    else if (atomic.op !== 'load')
      this.#store(atomic, evaluateAnyOp(atomic.op, [earlier, args[0]], type, type));
    return earlier;
  }
}
