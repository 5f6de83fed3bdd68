import {
  accessOf,
  isConstant,
  isOnWide,
  isWide,
  lanesOf,
  LaneUniformity,
  referencesOf,
  scalarOf,
  statementsIn,
  wordsOf,
  type Access,
  type Block,
  type ExpressionOf,
  type Operand,
  type Reference,
  type Statement,
  type StatementOf,
  type Type,
} from '@isobit/ir';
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
  WIDTH,
  type Code,
  type Label,
} from '../wasm/code.ts';
import { clear } from './access.ts';
import type { Locals } from './locals.ts';
import { selectVectors, shiftVector, splat, vectorConstant, vectorOp } from './operations.ts';
import type { ScalarEmitter } from './scalar-emitter.ts';
import { picksOf } from './shuffles.ts';
import { loadVectors, storeVectors, type VectorSite } from './vector-access.ts';
import { wide } from './wide-hook.ts';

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
export class VectorEmitter {
  readonly #scalar: ScalarEmitter;
  readonly #locals: Locals;
  readonly #lanes: LaneUniformity;
  /** Uniform values that are held in every lane all the same. */
  readonly #broadcast: ReadonlySet<number>;
  readonly #homes: number[][] = [];
  /** For each uneven block, the local that holds the lanes waiting at its end. */
  readonly #waiting = new Map<number, number>();
  readonly #active: number;

  constructor(
    scalar: ScalarEmitter,
    invocations: StatementOf<'for'>,
    localArrays: ReadonlySet<string>,
  ) {
    this.#scalar = scalar;
    this.#locals = scalar.locals;
    this.#lanes = new LaneUniformity(invocations, localArrays);
    this.#active = scalar.locals.take('v128');
    this.#broadcast = loadsToBroadcast(invocations.body, this.#lanes);
  }

  block(statements: Block, flow: Flow = { isMasked: false }): Code {
    return this.#locals.scope(() =>
      statements.map((statement) => {
        const code = this.#statement(statement, flow);
        const mayStopAll = this.#lanes.diverges(statement) && this.#lanes.losesLanes(statement);
        return mayStopAll ? [code, branchIf(flow.join!, this.#isNoneActive())] : code;
      }),
    );
  }

  #strideOf(operand: Operand): number | undefined {
    return !isConstant(operand) && this.#broadcast.has(operand.id)
      ? undefined
      : this.#lanes.strideOf(operand);
  }

  #isNoneActive(): Code {
    return op('i32.eqz', op('v128.any_true', get(this.#active)));
  }

  #mask({ isMasked }: Flow): Code {
    return isMasked ? get(this.#active) : v128([-1]);
  }

  #statement(statement: Statement, flow: Flow): Code {
    const lanes = this.#lanes;
    switch (statement.kind) {
      case 'let':
        return this.#strideOf(statement.result) === undefined
          ? this.#let(statement)
          : this.#scalar.statement(statement);
      case 'var':
      case 'set':
        return lanes.isUniform(statement.variable)
          ? this.#scalar.statement(statement)
          : this.#assign(statement);
      case 'store': {
        const mask = flow.isMasked ? get(this.#active) : undefined;
        const store = isOnWide(statement) ? wide.store : storeVectors;
        return this.#locals.scope(() =>
          store(this.#site(statement), this.#vectors(statement.value), mask, this.#locals),
        );
      }
      case 'clear': {
        const extent = this.#scalar.extentOf(statement.memory);
        return clear({ ...extent, bytes: WIDTH * extent.bytes! });
      }
      case 'if': {
        if (lanes.diverges(statement))
          return this.#locals.scope(() => this.#bothWays(statement, flow));
        const { condition, accept, reject } = statement;
        const test = lanes.isUniform(condition)
          ? this.#scalar.operand(condition)
          : op('i32x4.all_true', this.#vectors(condition));
        return when(test, this.block(accept, flow), this.block(reject, flow));
      }
      case 'loop':
        return loop(statement, [this.block(statement.body, flow), branch(statement)]);
      case 'for':
        return this.#scalar.counted(statement, () => this.block(statement.body, flow));
      case 'block':
        if (lanes.diverges(statement))
          return this.#locals.scope(() => this.#unevenBlock(statement, flow));
        return block(statement.label, this.block(statement.body, flow));
      case 'leave': {
        const waiting = this.#waiting.get(statement.label);
        if (waiting === undefined) return branch(statement.label);
        return [
          set(waiting, op('v128.or', get(waiting), get(this.#active))),
          set(this.#active, v128([0])),
          branch(flow.join!),
        ];
      }
      default:
        return this.#scalar.statement(statement);
    }
  }

  #unevenBlock({ label, body }: StatementOf<'block'>, flow: Flow): Code {
    const [active, waiting] = [this.#active, this.#locals.take('v128')];
    const start = set(active, this.#mask(flow));
    if (!this.#lanes.losesLanes({ kind: 'block', label, body })) {
      // Every lane comes out here, so nobody need count those that leave.
      const entered = this.#locals.take('v128');
      this.#waiting.set(label, waiting);
      const inner = block(label, this.block(body, { isMasked: true, join: label }));
      return [start, set(entered, get(active)), inner, set(active, get(entered))];
    }
    this.#waiting.set(label, waiting);
    const inner = block(label, this.block(body, { isMasked: true, join: label }));
    return [
      start,
      set(waiting, v128([0])),
      inner,
      set(active, op('v128.or', get(active), get(waiting))),
    ];
  }

  #bothWays(statement: StatementOf<'if'>, flow: Flow): Code {
    const { accept, reject } = statement;
    const active = this.#active;
    const [condition] = this.#vectors(statement.condition);
    const [only] = accept;
    if (accept.length === 1 && only.kind === 'leave' && reject.length === 0) {
      const waiting = this.#waiting.get(only.label)!;
      const leaving = op('v128.and', get(active), condition);
      return [
        set(waiting, op('v128.or', get(waiting), leaving)),
        set(active, op('v128.andnot', get(active), condition)),
      ];
    }
    const side = (statements: Block, instruction: string): Code => {
      const join = {};
      const enter = set(active, op(instruction, get(entered), condition));
      if (statements.length === 0) return enter;
      const skip = isWorthSkipping(statements) ? branchIf(join, this.#isNoneActive()) : [];
      return [enter, block(join, [skip, this.block(statements, { isMasked: true, join })])];
    };
    const [entered, stayed] = [this.#locals.take('v128'), this.#locals.take('v128')];
    const after = this.#lanes.losesLanes(statement)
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
    return (this.#homes[id] = Array.from({ length: wordsOf(type) }, () =>
      this.#locals.take('v128'),
    ));
  }

  /** One vector for each word of the operand's own type. */
  #vectors(operand: Operand): Code[] {
    const scalar = scalarOf(operand.type);
    const each = (make: (lane: number) => Code): Code[] =>
      Array.from({ length: lanesOf(operand.type) }, (_, lane) => make(lane));
    const stride = this.#strideOf(operand);
    if (stride === undefined) return this.#homes[(operand as Reference).id].map(get);
    const value = this.#scalar.operand(operand);
    if (isWide(operand.type)) return wide.spread(operand, value);
    if (isConstant(operand)) return each((lane) => vectorConstant(scalar, [operand.bits[lane]]));
    if (lanesOf(operand.type) > 1)
      return each((lane) => shuffle(value, value, [lane, lane, lane, lane]));
    const first = splat(scalar, value);
    return [
      stride === 0 ? first : op('i32x4.add', first, v128([0, stride, 2 * stride, 3 * stride])),
    ];
  }

  #assign(statement: StatementOf<'var' | 'set'>): Code {
    const values = this.#vectors(statement.value);
    const homes =
      statement.kind === 'var'
        ? this.#bind(statement.variable)
        : this.#homes[statement.variable.id];
    const isMasked = this.#lanes.isMasked(statement);
    const active = get(this.#active);
    const maskAt = (lane: number): Code =>
      isOnWide(statement) ? wide.maskAt(active, lane) : active;
    return homes.map((home, lane) =>
      set(
        home,
        isMasked ? op('v128.bitselect', values[lane], get(home), maskAt(lane)) : values[lane],
      ),
    );
  }

  #site({ memory, index, offset, inBounds = false }: Access): VectorSite {
    const stride = this.#strideOf(index);
    const extent = this.#scalar.extentOf(memory);
    const isLinear = stride !== undefined && stride * extent.stride <= LARGEST_LINEAR_GAP;
    return {
      extent,
      indices: this.#vectors(index)[0],
      linear: isLinear ? { first: this.#scalar.operand(index), stride } : undefined,
      offset,
      inBounds,
      isInterleaved: this.#lanes.localArrays.has(memory),
    };
  }

  #let({ result, expression }: StatementOf<'let'>): Code {
    const homes = this.#bind(result);
    const size = homes.length / lanesOf(result.type);
    let values: Code[];
    switch (expression.kind) {
      case 'load': {
        const load = isWide(result.type) ? wide.load : loadVectors;
        return this.#locals.scope(() => load(this.#site(expression), homes, this.#locals));
      }
      case 'op':
        values = this.#operation(expression, result.type);
        break;
      case 'shuffle':
        values = picksOf(expression).flatMap(({ source, lane }) =>
          this.#vectors(source).slice(size * lane, size * (lane + 1)),
        );
        break;
      case 'get':
        values = this.#vectors(expression.variable);
        break;
      default:
        throw new Error(`a ${expression.kind} cannot run across lanes`);
    }
    return homes.map((home, lane) => set(home, values[lane]));
  }

  #operation(expression: ExpressionOf<'op'>, type: Type): Code[] {
    const { op: name, args } = expression;
    const [from, to] = [scalarOf(args.at(-1)!.type), scalarOf(type)];
    const vectors = args.map((arg) => this.#vectors(arg));
    if (isWide(from) || isWide(to)) return wide.operateAcross(expression, type, vectors);
    return vectors[0].map((first, lane) => {
      if ((name === 'shl' || name === 'shr') && this.#lanes.isUniform(args[1])) {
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
function isWorthSkipping(statements: Block): boolean {
  const isPlain = (statement: Statement): boolean =>
    (statement.kind === 'let' || statement.kind === 'set') && !accessOf(statement);
  return statements.length > LONGEST_UNSKIPPED || !statements.every(isPlain);
}

/** A uniform value is best loaded straight into all lanes, where it is only wanted there. */
function loadsToBroadcast(body: Block, lanes: LaneUniformity): Set<number> {
  const [broadcast, wantedAsScalar] = [new Set<number>(), new Set<number>()];
  for (const statement of statementsIn(body).reverse()) {
    if (statement.kind === 'let') {
      const { expression, result } = statement;
      const { kind } = expression;
      const mayBroadcast = kind === 'shuffle' || (kind === 'load' && expression.inBounds);
      if (mayBroadcast && lanes.isUniform(result) && !wantedAsScalar.has(result.id))
        broadcast.add(result.id);
      const isInLanes = broadcast.has(result.id) || lanes.strideOf(result) === undefined;
      const isShift = kind === 'op' && expression.op.startsWith('sh');
      if (isInLanes && kind !== 'load' && !isShift) continue;
    }
    for (const { id } of referencesOf(statement)) wantedAsScalar.add(id);
  }
  return broadcast;
}
