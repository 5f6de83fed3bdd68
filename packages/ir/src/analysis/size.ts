/** How much code a driver makes of a block, once it has inlined every call and split every vector. */
import type { Block, Kernel, Routine, StatementOf } from '../nodes.ts';
import { lanesOf, scalarOf } from '../types.ts';
import { isLoop, statementsIn } from '../walk.ts';

/** About how many operations a correctly rounded quotient or root takes. */
const CORRECTED_BULK = 100;

function sumOver(block: Block, sizeOf: (definition: StatementOf<'let'>) => number): number {
  return statementsIn(block).reduce((sum, s) => sum + (s.kind === 'let' ? sizeOf(s) : 0), 0);
}

/** A routine is measured once, however often it is called. */
function perRoutine(
  sizes: WeakMap<Routine, number>,
  routine: Routine,
  measure: () => number,
): number {
  if (!sizes.has(routine)) sizes.set(routine, measure());
  return sizes.get(routine)!;
}

const [bulks, arithmetic] = [new WeakMap<Routine, number>(), new WeakMap<Routine, number>()];

export const loopsIn = (block: Block): number => statementsIn(block).filter(isLoop).length;

/** The operations in its calls, quotients and roots. */
export function bulkOf(block: Block, isInlined = false): number {
  return sumOver(block, ({ expression, result }) => {
    if (expression.kind === 'call') {
      const { routine } = expression;
      return perRoutine(bulks, routine, () => bulkOf(routine.body, true));
    }
    const isCorrected = expression.kind === 'op' && ['div', 'sqrt'].includes(expression.op);
    return lanesOf(result.type) * (isCorrected ? CORRECTED_BULK : Number(isInlined));
  });
}

/** The sums and products of floats, which are all that a flushing device is left to compute. */
export function arithmeticOf({ expression, result }: StatementOf<'let'>): 'sum' | 'product' | '' {
  if (expression.kind !== 'op' || scalarOf(result.type) !== 'f32') return '';
  if (expression.op === 'mul') return 'product';
  return expression.op === 'add' || expression.op === 'sub' ? 'sum' : '';
}

/** The sums and products of floats that are not declared normal. */
export function arithmeticIn({ body, normalFloats }: Kernel | Routine): number {
  return sumOver(body, (definition) => {
    if (definition.expression.kind === 'call') {
      const { routine } = definition.expression;
      return perRoutine(arithmetic, routine, () => arithmeticIn(routine));
    }
    return !normalFloats && arithmeticOf(definition) ? lanesOf(definition.result.type) : 0;
  });
}
