/** How near to zero each float can come, which decides whether an operation can meet a subnormal. */
import { ABSORBING_EXPONENT } from '../maths/gradual-underflow.ts';
import { isConstant, type Constant, type Operand, type StatementOf } from '../nodes.ts';
import { scalarOf } from '../types.ts';
import { arithmeticOf } from './size.ts';

/** Exponents of two. They say nothing of zeros, infinities and NaN. */
export interface FloatBound {
  /** No magnitude is below this power. */
  readonly least: number;
  /** Each is a multiple of this power, and so is any sum of them. */
  readonly grain: number;
}

export const NORMAL_EXPONENT = -126;
const FRACTION_BITS = 23;
const LOWEST = NORMAL_EXPONENT - FRACTION_BITS;

export function atLeast(least: number, grain: number = LOWEST): FloatBound {
  const coarsest = Math.max(grain, least - FRACTION_BITS, LOWEST);
  return { least: Math.max(least, coarsest), grain: coarsest };
}

function loosest(bounds: readonly FloatBound[]): FloatBound {
  return atLeast(
    Math.min(...bounds.map(({ least }) => least)),
    Math.min(...bounds.map(({ grain }) => grain)),
  );
}

function boundOfWord(bits: number): FloatBound {
  const exponent = (bits >>> FRACTION_BITS) & 0xff;
  if (bits << 1 === 0 || exponent === 0xff) return atLeast(Infinity);
  if (exponent === 0) return atLeast(LOWEST);
  const significand = bits | (1 << FRACTION_BITS);
  return atLeast(exponent - 127, exponent - 119 - Math.clz32(significand & -significand));
}

/** A literal so large that whatever is added to it either vanishes or has a coarse grain itself. */
const isAbsorbing = (operand: Operand): operand is Constant =>
  isConstant(operand) &&
  operand.bits.every((bits) => ((bits >>> FRACTION_BITS) & 0xff) >= 127 + ABSORBING_EXPONENT);

export class FloatBounds {
  readonly #known = new Map<number, FloatBound>();
  readonly #outer: FloatBounds | undefined;

  /** What is learnt here does not reach `outer`. */
  constructor(outer?: FloatBounds) {
    this.#outer = outer;
  }

  of(operand: Operand): FloatBound {
    if (isConstant(operand)) return loosest(operand.bits.map(boundOfWord));
    return this.#known.get(operand.id) ?? this.#outer?.of(operand) ?? atLeast(LOWEST);
  }

  assume(id: number, bound: FloatBound): void {
    this.#known.set(id, bound);
  }

  /** Takes in a definition. Those of its operands come first. */
  learn(statement: StatementOf<'let'>): void {
    const bound = scalarOf(statement.result.type) === 'f32' && this.#boundOf(statement);
    if (bound) this.assume(statement.result.id, bound);
  }

  /** Whether hardware that flushes could give this statement another result. */
  mayUnderflow(statement: StatementOf<'let'>): boolean {
    const arithmetic = arithmeticOf(statement);
    if (!arithmetic || !('args' in statement.expression)) return false;
    const { args } = statement.expression;
    const [a, b] = args.map((arg) => this.of(arg));
    return arithmetic === 'sum'
      ? Math.min(a.grain, b.grain) < NORMAL_EXPONENT && !args.some(isAbsorbing)
      : Math.min(a.least, b.least, a.least + b.least) < NORMAL_EXPONENT;
  }

  #boundOf({ expression }: StatementOf<'let'>): FloatBound | undefined {
    if (expression.kind !== 'op' && expression.kind !== 'shuffle') return undefined;
    const bounds = expression.args.map((arg) => this.of(arg));
    const [a, b] = bounds;
    switch (expression.kind === 'op' ? expression.op : 'shuffle') {
      case 'add':
      case 'sub': {
        const absorbing = expression.args.find(isAbsorbing);
        const absorbed = absorbing ? this.of(absorbing).least - FRACTION_BITS - 1 : LOWEST;
        return atLeast(LOWEST, Math.max(loosest(bounds).grain, absorbed));
      }
      case 'mul':
        return atLeast(a.least + b.least, a.grain + b.grain);
      case 'sqrt':
        return atLeast(Math.floor(a.least / 2));
      case 'convert':
        return scalarOf(expression.args[0].type) === 'f32' ? a : atLeast(0, 0);
      case 'floor':
      case 'ceil':
      case 'trunc':
      case 'round':
        return atLeast(0, 0);
      case 'select':
        return loosest(bounds.slice(1));
      case 'shuffle':
      case 'neg':
      case 'abs':
        return loosest(bounds);
      default:
        return undefined;
    }
  }
}
