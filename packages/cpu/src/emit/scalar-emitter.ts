import {
  isConstant,
  isOnWide,
  isWide,
  KernelError,
  lanesOf,
  scalarOf,
  type Access,
  type Block,
  type Expression,
  type ExpressionOf,
  type Kernel,
  type Operand,
  type Reference,
  type Routine,
  type Statement,
  type StatementOf,
  type Type,
} from '@isobit/ir';
import {
  block,
  branch,
  call,
  doWhile,
  get,
  i32,
  loop,
  memoryOp,
  op,
  set,
  when,
  WIDTH,
  type Code,
} from '../wasm/code.ts';
import { atomic, clear, load, store, type Site } from './access.ts';
import { argumentWord } from './arguments.ts';
import { END, FIRST, FRAME, type Extent } from './frame.ts';
import { valueTypeOf, type Locals } from './locals.ts';
import {
  constant,
  extractLane,
  scalarConstant,
  scalarOp,
  selectVectors,
  shiftVector,
  vectorOp,
} from './operations.ts';
import { pickLanes, picksOf } from './shuffles.ts';
import { wide } from './wide-hook.ts';

/** What the functions of one module share. */
export interface Surroundings {
  readonly task: Kernel;
  readonly extents: ReadonlyMap<string, Extent>;
  indexOf(routine: Routine): number;
  /** The body of a `vector` loop, which hands its uniform parts back to `scalar`. */
  vectorBody(scalar: ScalarEmitter, loop: StatementOf<'for'>): Code;
}

/** Translates statements for one invocation at a time. */
export class ScalarEmitter {
  readonly locals: Locals;
  readonly #surroundings: Surroundings;
  readonly #homes: number[] = [];
  /** Vectors whose lanes are all the same. */
  readonly #splats = new Set<number>();
  readonly #selected = new Set<number>();

  constructor(locals: Locals, surroundings: Surroundings) {
    this.locals = locals;
    this.#surroundings = surroundings;
  }

  bind({ id, type }: Reference, local: number = this.locals.take(valueTypeOf(type))): number {
    return (this.#homes[id] = local);
  }

  operand(operand: Operand): Code {
    if (!isConstant(operand)) return get(this.#homes[operand.id]);
    return isWide(operand.type) ? wide.constant(operand) : constant(operand);
  }

  lane(operand: Operand, lane: number): Code {
    const scalar = scalarOf(operand.type);
    if (isConstant(operand)) return scalarConstant(scalar, operand.bits[lane]);
    return lanesOf(operand.type) === 1
      ? this.operand(operand)
      : extractLane(scalar, this.operand(operand), lane);
  }

  extentOf(memory: string): Extent {
    return this.#surroundings.extents.get(memory)!;
  }

  block(statements: Block): Code {
    return this.locals.scope(() => statements.map((statement) => this.statement(statement)));
  }

  statement(statement: Statement): Code {
    switch (statement.kind) {
      case 'let': {
        const { result, expression } = statement;
        const local = this.bind(result);
        const isOnWords = !isOnWide(statement);
        if (lanesOf(result.type) > 1 && isOnWords && this.#givesSplat(expression))
          this.#splats.add(result.id);
        else this.#splats.delete(result.id);
        if (expression.kind === 'op' && expression.op === 'select') this.#selected.add(result.id);
        return this.locals.scope(() => {
          if (!isOnWords && (expression.kind === 'op' || expression.kind === 'shuffle')) {
            const codes = expression.args.map((arg) => this.operand(arg));
            return set(local, wide.evaluate(expression, result.type, codes));
          }
          if (expression.kind !== 'atomic')
            return set(local, this.#expression(expression, result.type));
          const args = expression.args.map((arg) => this.operand(arg));
          return atomic(
            this.#site(expression),
            expression.op,
            result.type,
            args,
            local,
            this.locals,
          );
        });
      }
      case 'var':
        return set(this.bind(statement.variable), this.operand(statement.value));
      case 'set':
        return set(this.#homes[statement.variable.id], this.operand(statement.value));
      case 'store':
        return store(this.#site(statement), statement.value.type, this.operand(statement.value));
      case 'clear':
        return clear(this.extentOf(statement.memory));
      case 'if':
        return when(
          this.operand(statement.condition),
          this.block(statement.accept),
          this.block(statement.reject),
        );
      case 'loop':
        return loop(statement, [this.block(statement.body), branch(statement)]);
      case 'for':
        return statement.schedule === 'vector'
          ? this.counted({ ...statement, step: WIDTH }, () =>
              this.#surroundings.vectorBody(this, statement),
            )
          : this.counted(statement, () => this.block(statement.body));
      case 'block':
        return block(statement.label, this.block(statement.body));
      case 'leave':
        return branch(statement.label);
      case 'return':
        return op('return', this.operand(statement.value!));
      default:
        return this.#refuse(statement.kind);
    }
  }

  counted({ counter, from, to, step }: StatementOf<'for'>, body: () => Code): Code {
    return this.locals.scope(() => {
      const local = this.bind(counter);
      const more = op('i32.lt_u', get(local), this.operand(to));
      const advance = set(local, op('i32.add', get(local), i32(step)));
      return [set(local, this.operand(from)), when(more, doWhile([body(), advance], more))];
    });
  }

  #refuse(what: string): never {
    throw new KernelError(
      this.#surroundings.task.name,
      `"${what}" must be lowered before the CPU can run it`,
    );
  }

  #argument(expression: Expression, type: Type): Code {
    const { task } = this.#surroundings;
    const uniform = expression.kind === 'uniform' && expression.uniform;
    if (uniform === task.uniforms.at(-2)!.name) return get(FIRST);
    if (uniform === task.uniforms.at(-1)!.name) return get(END);
    const word =
      argumentWord(task, expression) ??
      this.#refuse(expression.kind === 'builtin' ? expression.builtin : expression.kind);
    return memoryOp(`${valueTypeOf(type)}.load`, 4 * word, get(FRAME));
  }

  #isSplat(operand: Operand): boolean {
    return isConstant(operand)
      ? operand.bits.every((bits) => bits === operand.bits[0])
      : this.#splats.has(operand.id);
  }

  #givesSplat(expression: Expression): boolean {
    if (expression.kind === 'op') return expression.args.every((arg) => this.#isSplat(arg));
    return (
      expression.kind === 'shuffle' &&
      expression.lanes.every((lane) => lane === expression.lanes[0])
    );
  }

  #site({ memory, index, offset, inBounds = false }: Access): Site {
    const extent = this.extentOf(memory);
    const size = 4 * extent.stride;
    const address = op('i32.add', extent.base, op('i32.mul', this.operand(index), i32(size)));
    return {
      extent,
      index: this.operand(index),
      offset,
      address,
      bytes: extent.offset + 4 * offset,
      inBounds,
      isErratic: !isConstant(index) && this.#selected.has(index.id),
    };
  }

  #expression(expression: Exclude<Expression, { kind: 'atomic' }>, type: Type): Code {
    switch (expression.kind) {
      case 'op':
        return this.#operation(expression, type);
      case 'shuffle':
        return pickLanes(picksOf(expression), type, (operand) => this.operand(operand));
      case 'call':
        return call(
          this.#surroundings.indexOf(expression.routine),
          expression.args.map((arg) => this.operand(arg)),
        );
      case 'get':
        return this.operand(expression.variable);
      case 'load':
        return load(this.#site(expression), type, this.locals);
      default:
        return this.#argument(expression, type);
    }
  }

  #operation({ op: name, args }: ExpressionOf<'op'>, type: Type): Code {
    const codes = args.map((arg) => this.operand(arg));
    const [from, to] = [scalarOf(args.at(-1)!.type), scalarOf(type)];
    if (lanesOf(type) === 1) return scalarOp(name, codes, from, to);
    if (name === 'select') return selectVectors(codes, args);
    if ((name === 'shl' || name === 'shr') && this.#isSplat(args[1])) {
      return shiftVector(name, from, codes[0], this.lane(args[1], 0));
    }
    return vectorOp(name, codes, from, to, lanesOf(type));
  }
}
