import {
  isConstant,
  lanesOf,
  scalarOf,
  type ExpressionOf,
  type Operand,
  type Reference,
  type Type,
} from '@isobit/ir';
import { Spread, WIDTH } from '../program/spread.ts';
import {
  placeOf,
  stepsIn,
  usesOf,
  type Place,
  type Step,
  type StepOf,
  type Steps,
} from '../program/steps.ts';
import {
  block,
  branch,
  branchIf,
  get,
  loop,
  op,
  set,
  shuffle,
  v128,
  when,
  type Code,
  type Label,
} from '../wasm/code.ts';
import { clear } from './access.ts';
import type { Emitter } from './emitter.ts';
import type { Locals } from './locals.ts';
import { selectVectors, shiftVector, splat, vectorConstant, vectorOp } from './operations.ts';
import { picksOf } from './shuffles.ts';
import { loadWide, storeWide, type WideSite } from './wide-access.ts';

interface Flow {
  /** Whether some lanes may be switched off. If not, the mask's local is out of date. */
  readonly isMasked: boolean;
  /** Where to go when no lane is left on: the nearest point at which some come back. */
  readonly join?: Label;
}

/**
 * Translates a loop's body for four invocations at a time. What they share, or what rises evenly
 * across them, stays with the scalar emitter. Where they part ways, a mask says which are running.
 */
export class WideEmitter {
  readonly #scalar: Emitter;
  readonly #locals: Locals;
  readonly #localArrays: ReadonlySet<string>;
  readonly #spread: Spread;
  readonly #homes: number[][] = [];
  /** For each uneven region, the local that holds the lanes waiting at its end. */
  readonly #waiting = new Map<object, number>();
  readonly #active: number;

  constructor(scalar: Emitter, invocations: StepOf<'for'>, localArrays: ReadonlySet<string>) {
    this.#scalar = scalar;
    this.#locals = scalar.locals;
    this.#localArrays = localArrays;
    this.#spread = new Spread(invocations, localArrays);
    this.#active = scalar.locals.take('v128');
    broadcastLoads(invocations.body, this.#spread);
  }

  steps(steps: Steps, flow: Flow = { isMasked: false }): Code {
    return this.#locals.scope(() =>
      steps.map((step) => {
        const code = this.#step(step, flow);
        const mayStopAll = this.#spread.parts(step) && this.#spread.losesLanes([step]);
        return mayStopAll ? [code, branchIf(flow.join!, this.#isNoneActive())] : code;
      }),
    );
  }

  #isNoneActive(): Code {
    return op('i32.eqz', op('v128.any_true', get(this.#active)));
  }

  #mask({ isMasked }: Flow): Code {
    return isMasked ? get(this.#active) : v128([-1]);
  }

  #step(step: Step, flow: Flow): Code {
    const spread = this.#spread;
    switch (step.kind) {
      case 'let':
        return spread.strideOf(step.result) === undefined
          ? this.#let(step)
          : this.#scalar.step(step);
      case 'var':
      case 'set':
        return spread.isUniform(step.variable) ? this.#scalar.step(step) : this.#assign(step);
      case 'store': {
        const mask = flow.isMasked ? get(this.#active) : undefined;
        return this.#locals.scope(() =>
          storeWide(this.#site(step), this.#vectors(step.value), mask, this.#locals),
        );
      }
      case 'clear': {
        const extent = this.#scalar.extentOf(step.memory);
        return clear({ ...extent, bytes: WIDTH * extent.bytes! });
      }
      case 'if': {
        if (spread.parts(step)) return this.#locals.scope(() => this.#bothWays(step, flow));
        const { condition, accept, reject } = step;
        const test = spread.isUniform(condition)
          ? this.#scalar.operand(condition)
          : op('i32x4.all_true', this.#vectors(condition));
        return when(test, this.steps(accept, flow), this.steps(reject, flow));
      }
      case 'loop':
        return loop(step, [this.steps(step.body, flow), branch(step)]);
      case 'for':
        return this.#scalar.counted(step, () => this.steps(step.body, flow));
      case 'region':
        if (spread.parts(step)) return this.#locals.scope(() => this.#unevenRegion(step, flow));
        return block(step.label, this.steps(step.body, flow));
      case 'leave': {
        const waiting = this.#waiting.get(step.label);
        if (waiting === undefined) return branch(step.label);
        return [
          set(waiting, op('v128.or', get(waiting), get(this.#active))),
          set(this.#active, v128([0])),
          branch(flow.join!),
        ];
      }
      case 'barrier':
        return [];
    }
  }

  #unevenRegion({ label, body }: StepOf<'region'>, flow: Flow): Code {
    const [active, waiting] = [this.#active, this.#locals.take('v128')];
    const start = set(active, this.#mask(flow));
    if (!this.#spread.losesLanes([{ kind: 'region', label, body }])) {
      // Every lane comes out here, so nobody need count those that leave.
      const entered = this.#locals.take('v128');
      this.#waiting.set(label, waiting);
      const inner = block(label, this.steps(body, { isMasked: true, join: label }));
      return [start, set(entered, get(active)), inner, set(active, get(entered))];
    }
    this.#waiting.set(label, waiting);
    const inner = block(label, this.steps(body, { isMasked: true, join: label }));
    return [
      start,
      set(waiting, v128([0])),
      inner,
      set(active, op('v128.or', get(active), get(waiting))),
    ];
  }

  #bothWays(step: StepOf<'if'>, flow: Flow): Code {
    const { accept, reject } = step;
    const active = this.#active;
    const [condition] = this.#vectors(step.condition);
    const [only] = accept;
    if (accept.length === 1 && only.kind === 'leave' && reject.length === 0) {
      const waiting = this.#waiting.get(only.label)!;
      const leaving = op('v128.and', get(active), condition);
      return [
        set(waiting, op('v128.or', get(waiting), leaving)),
        set(active, op('v128.andnot', get(active), condition)),
      ];
    }
    const side = (steps: Steps, instruction: string): Code => {
      const join = {};
      const enter = set(active, op(instruction, get(entered), condition));
      if (steps.length === 0) return enter;
      const skip = isWorthSkipping(steps) ? branchIf(join, this.#isNoneActive()) : [];
      return [enter, block(join, [skip, this.steps(steps, { isMasked: true, join })])];
    };
    const [entered, stayed] = [this.#locals.take('v128'), this.#locals.take('v128')];
    const after = this.#spread.losesLanes([step])
      ? op('v128.or', get(active), get(stayed))
      : get(entered);
    return [
      set(entered, this.#mask(flow)),
      side(accept, 'v128.and'),
      set(stayed, get(active)),
      side(reject, 'v128.andnot'),
      set(active, after),
    ];
  }

  #bind({ id, type }: Reference): number[] {
    return (this.#homes[id] = Array.from({ length: lanesOf(type) }, () =>
      this.#locals.take('v128'),
    ));
  }

  /** One vector for each lane of the operand's own type. */
  #vectors(operand: Operand): Code[] {
    const scalar = scalarOf(operand.type);
    const each = (make: (lane: number) => Code): Code[] =>
      Array.from({ length: lanesOf(operand.type) }, (_, lane) => make(lane));
    if (isConstant(operand)) return each((lane) => vectorConstant(scalar, [operand.bits[lane]]));
    const stride = this.#spread.strideOf(operand);
    if (stride === undefined) return this.#homes[operand.id].map(get);
    const value = this.#scalar.operand(operand);
    if (lanesOf(operand.type) > 1)
      return each((lane) => shuffle(value, value, [lane, lane, lane, lane]));
    const first = splat(scalar, value);
    return [
      stride === 0 ? first : op('i32x4.add', first, v128([0, stride, 2 * stride, 3 * stride])),
    ];
  }

  #assign(step: StepOf<'var' | 'set'>): Code {
    const values = this.#vectors(step.value);
    const homes = step.kind === 'var' ? this.#bind(step.variable) : this.#homes[step.variable.id];
    const isMasked = this.#spread.masked.has(step);
    return homes.map((home, lane) =>
      set(
        home,
        isMasked ? op('v128.bitselect', values[lane], get(home), get(this.#active)) : values[lane],
      ),
    );
  }

  #site({ memory, index, offset, isSafe = false }: Place): WideSite {
    const stride = this.#spread.strideOf(index);
    const extent = this.#scalar.extentOf(memory);
    const isLinear = stride !== undefined && stride * extent.stride <= LARGEST_LINEAR_GAP;
    return {
      extent,
      indices: this.#vectors(index)[0],
      linear: isLinear ? { first: this.#scalar.operand(index), stride } : undefined,
      offset,
      isSafe,
      isInterleaved: this.#localArrays.has(memory),
    };
  }

  #let({ result, expression }: StepOf<'let'>): Code {
    const homes = this.#bind(result);
    let values: Code[];
    switch (expression.kind) {
      case 'load':
        return this.#locals.scope(() => loadWide(this.#site(expression), homes, this.#locals));
      case 'op':
        values = this.#operation(expression, result.type);
        break;
      case 'shuffle':
        values = picksOf(expression).map(({ source, lane }) => this.#vectors(source)[lane]);
        break;
      case 'get':
        values = this.#vectors(expression.variable);
        break;
      default:
        throw new Error(`a ${expression.kind} cannot run across lanes`);
    }
    return homes.map((home, lane) => set(home, values[lane]));
  }

  #operation({ op: name, args }: ExpressionOf<'op'>, type: Type): Code[] {
    const [from, to] = [scalarOf(args.at(-1)!.type), scalarOf(type)];
    const vectors = args.map((arg) => this.#vectors(arg));
    return vectors[0].map((first, lane) => {
      if ((name === 'shl' || name === 'shr') && this.#spread.isUniform(args[1])) {
        return shiftVector(name, from, first, this.#scalar.lane(args[1], lane));
      }
      const codes = vectors.map((vector) => vector[lane]);
      return name === 'select'
        ? selectVectors(codes, args)
        : vectorOp(name, codes, from, to, WIDTH);
    });
  }
}

/** In words. A wider gap between lanes might not fit an instruction's offset. */
const LARGEST_LINEAR_GAP = 0x100000;
const LONGEST_UNSKIPPED = 8;

/** A few operations cost less than a branch that may be mispredicted. */
function isWorthSkipping(steps: Steps): boolean {
  const isPlain = (step: Step): boolean =>
    (step.kind === 'let' || step.kind === 'set') && !placeOf(step);
  return steps.length > LONGEST_UNSKIPPED || !steps.every(isPlain);
}

/** Loads a shared value straight into all lanes, where it is only wanted there. */
function broadcastLoads(body: Steps, spread: Spread): void {
  const wantedAsScalar = new Set<number>();
  for (const step of stepsIn(body).toReversed()) {
    if (
      step.kind === 'let' &&
      spread.isUniform(step.result) &&
      !wantedAsScalar.has(step.result.id)
    ) {
      const { expression } = step;
      if (expression.kind === 'shuffle' || (expression.kind === 'load' && expression.isSafe))
        spread.broadcast(step.result.id);
    }
    const isShift =
      step.kind === 'let' && step.expression.kind === 'op' && step.expression.op.startsWith('sh');
    const isLanewise =
      step.kind === 'let' &&
      spread.strideOf(step.result) === undefined &&
      !placeOf(step) &&
      !isShift;
    if (!isLanewise) for (const { id } of usesOf(step)) wantedAsScalar.add(id);
  }
}
