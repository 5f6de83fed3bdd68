/** The library's functions of doubles. Nothing else imports this folder, so a page without `f64` has none of it. */
import { fn } from '../../builder/function.ts';
import { select, type Value } from '../../builder/value.ts';
import { variants } from '../../builder/variants.ts';
import { alike, FLOATS } from '../arguments.ts';
import { doubles } from '../overloads.ts';
import { cbrt, length, reciprocal, remainder, rsqrt } from './algebraic.ts';
import { cosh, exp, exp2, expm1, sinh, tanh } from './exponential.ts';
import { frexp, ldexp, type Double } from './exponents.ts';
import { acosh, asinh, atanh, log, log10, log1p, log2, pow } from './logarithm.ts';
import { acos, asin, atan, atan2, cos, sin, tan } from './trigonometry.ts';

type Body = (...args: Double[]) => Double;

const CALLED: Record<string, Body> = {
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  pow,
  cbrt,
  length,
  remainder,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
};
const EXPANDED: Record<string, (x: Double) => unknown> = { frexp, reciprocal, rsqrt };

/** A function that stays one in the generated code, and gives only the one NaN. */
const routineFor = /* @__PURE__ */ variants((name: string, type: 'f64') =>
  fn(`${name}_${type}`, Array<'f64'>(CALLED[name].length).fill(type), (...args) => {
    const result = CALLED[name](...args);
    return select(result.eq(result), result, NaN);
  }),
);

function apply(name: string, given: readonly unknown[]): unknown {
  if (name === 'ldexp') return ldexp(...(given as [Double, Value<'i32'>]));
  if (!(name in CALLED || name in EXPANDED)) return undefined;
  const args = alike<Double>(name, given as Value[], FLOATS);
  return EXPANDED[name]?.(args[0]) ?? routineFor(name, args[0].type)(...args);
}

export function supportDoubleMaths(): void {
  doubles.apply = apply;
}
