import {
  isConstant,
  lanesOf,
  scalarOf,
  type ExpressionOf,
  type Operand,
  type Reference,
  type Routine,
  type Type,
} from '@isobit/ir';
import type { Formula, Place, Step, StepOf, Steps } from '../program/steps.ts';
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
  type Code,
} from '../wasm/code.ts';
import { atomic, clear, load, store, type Site } from './access.ts';
import { FRAME, type Extent } from './frame.ts';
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
import { WideEmitter } from './wide-emitter.ts';

/** Translates steps for one invocation at a time. */
export class Emitter {
  readonly locals: Locals;
  readonly #extents: ReadonlyMap<string, Extent>;
  readonly #indexOf: (routine: Routine) => number;
  readonly #localArrays: ReadonlySet<string>;
  readonly #homes: number[] = [];
  /** Vectors whose lanes are all the same. */
  readonly #splats = new Set<number>();
  readonly #selected = new Set<number>();

  constructor(
    locals: Locals,
    extents: ReadonlyMap<string, Extent>,
    indexOf: (routine: Routine) => number,
    localArrays: ReadonlySet<string> = new Set(),
  ) {
    this.#localArrays = localArrays;
    this.locals = locals;
    this.#extents = extents;
    this.#indexOf = indexOf;
  }

  bind({ id, type }: Reference, local: number = this.locals.take(valueTypeOf(type))): number {
    return (this.#homes[id] = local);
  }

  operand(operand: Operand): Code {
    return isConstant(operand) ? constant(operand) : get(this.#homes[operand.id]);
  }

  lane(operand: Operand, lane: number): Code {
    const scalar = scalarOf(operand.type);
    if (isConstant(operand)) return scalarConstant(scalar, operand.bits[lane]);
    return lanesOf(operand.type) === 1
      ? this.operand(operand)
      : extractLane(scalar, this.operand(operand), lane);
  }

  extentOf(memory: string): Extent {
    return this.#extents.get(memory)!;
  }

  steps(steps: Steps): Code {
    return this.locals.scope(() => steps.map((step) => this.step(step)));
  }

  step(step: Step): Code {
    switch (step.kind) {
      case 'let': {
        const { result, expression } = step;
        const local = this.bind(result);
        if (lanesOf(result.type) > 1 && this.#givesSplat(expression)) this.#splats.add(result.id);
        else this.#splats.delete(result.id);
        if (expression.kind === 'op' && expression.op === 'select') this.#selected.add(result.id);
        return this.locals.scope(() => {
          if (expression.kind !== 'atomic')
            return set(local, this.#formula(expression, result.type));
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
        return set(this.bind(step.variable), this.operand(step.value));
      case 'set':
        return set(this.#homes[step.variable.id], this.operand(step.value));
      case 'store':
        return store(this.#site(step), step.value.type, this.operand(step.value));
      case 'clear':
        return clear(this.#extents.get(step.memory)!);
      case 'if':
        return when(this.operand(step.condition), this.steps(step.accept), this.steps(step.reject));
      case 'loop':
        return loop(step, [this.steps(step.body), branch(step)]);
      case 'for':
        return this.counted(step, () =>
          step.isWide
            ? new WideEmitter(this, step, this.#localArrays).steps(step.body)
            : this.steps(step.body),
        );
      case 'region':
        return block(step.label, this.steps(step.body));
      case 'leave':
        return branch(step.label);
      case 'barrier':
        return [];
    }
  }

  counted({ counter, from, to, step }: StepOf<'for'>, body: () => Code): Code {
    return this.locals.scope(() => {
      const local = this.bind(counter);
      const more = op('i32.lt_u', get(local), this.operand(to));
      const advance = set(local, op('i32.add', get(local), i32(step)));
      return [set(local, this.operand(from)), when(more, doWhile([body(), advance], more))];
    });
  }

  #isSplat(operand: Operand): boolean {
    return isConstant(operand)
      ? operand.bits.every((bits) => bits === operand.bits[0])
      : this.#splats.has(operand.id);
  }

  #givesSplat(formula: Formula): boolean {
    if (formula.kind === 'op') return formula.args.every((arg) => this.#isSplat(arg));
    return formula.kind === 'shuffle' && formula.lanes.every((lane) => lane === formula.lanes[0]);
  }

  #site({ memory, index, offset, copy, isSafe = false }: Place): Site {
    const extent = this.#extents.get(memory)!;
    const size = 4 * extent.stride;
    let address = op('i32.add', extent.base, op('i32.mul', this.operand(index), i32(size)));
    if (copy)
      address = op(
        'i32.add',
        address,
        op('i32.mul', this.operand(copy), i32(size * extent.fixedLength!)),
      );
    return {
      extent,
      index: this.operand(index),
      offset,
      address,
      bytes: extent.offset + 4 * offset,
      isSafe,
      isErratic: !isConstant(index) && this.#selected.has(index.id),
    };
  }

  #formula(formula: Exclude<Formula, { kind: 'atomic' }>, type: Type): Code {
    switch (formula.kind) {
      case 'op':
        return this.#operation(formula, type);
      case 'shuffle':
        return pickLanes(picksOf(formula), type, (operand) => this.operand(operand));
      case 'call':
        return call(
          this.#indexOf(formula.routine),
          formula.args.map((arg) => this.operand(arg)),
        );
      case 'get':
        return this.operand(formula.variable);
      case 'argument':
        return memoryOp(`${valueTypeOf(type)}.load`, 4 * formula.word, get(FRAME));
      case 'load':
        return load(this.#site(formula), type, this.locals);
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
