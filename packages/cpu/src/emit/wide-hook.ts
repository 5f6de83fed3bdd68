/** The emitters' way to 64-bit types. `wide/` fills it in, so that a page without them leaves that out. */
import type { Constant, ExpressionOf, Operand, Type } from '@isobit/ir';
import type { Code } from '../wasm/code.ts';
import type { Locals } from './locals.ts';
import type { VectorSite } from './vector-access.ts';

/** Across four invocations, each lane of a type is two vectors: the first two's, and the last two's. */
export interface WideEmitter {
  constant(constant: Constant): Code;
  /** For one invocation. */
  evaluate(expression: ExpressionOf<'op' | 'shuffle'>, type: Type, args: readonly Code[]): Code;
  /** The vectors of a value that the four share. */
  spread(operand: Operand, value: Code): Code[];
  operateAcross(expression: ExpressionOf<'op'>, type: Type, args: readonly Code[][]): Code[];
  /** The mask for the vector at this position. */
  maskAt(mask: Code, position: number): Code;
  load(site: VectorSite, targets: readonly number[], locals: Locals): Code;
  store(site: VectorSite, values: readonly Code[], mask: Code | undefined, locals: Locals): Code;
}

export const wide = {} as WideEmitter;
