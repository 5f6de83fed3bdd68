/** Elementary functions that are made from `exp`, `log` and `atan2`. */
import { select } from '../builder/value.ts';
import type { AnyFloat } from '../types.ts';
import { inline, type LaneFunction } from './arguments.ts';
import { exp } from './exponential.ts';
import { bitsOf, floatOf, isPositiveFinite, SIGN } from './float-bits.ts';
import { literalLike, type Float } from './lane-wise.ts';
import { log } from './logarithm.ts';
import { atan2 } from './trigonometry.ts';

/** Past this, `1` is lost beside `x * x`. */
const LARGE = 4096;

function withSignOf(x: Float, size: Float): Float {
  return floatOf(bitsOf(size).or(bitsOf(x).and(SIGN)));
}

/** `log(1 + x)`, which keeps its digits for a small `x`. */
function logOnePlus(x: Float): Float {
  const sum = x.add(1);
  const isLost = sum.eq(1).or(x.eq(Infinity));
  const kept = select(isLost, 1, sum.sub(1));
  return select(isLost, x, log(sum).mul(x.div(kept)));
}

/** `log(1 + x)`, accurate for a small `x`. */
export const log1p: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('log1p', (x) =>
  logOnePlus(x),
);

/** `e^x - 1`, accurate for a small `x`. */
export const expm1: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('expm1', (x) => {
  const near = x.clamp(-1, 1);
  const series = [11, 10, 9, 8, 7, 6, 5, 4, 3].reduce(
    (sum, n) =>
      sum
        .mul(near)
        .mul(1 / n)
        .add(1),
    literalLike(x, 1),
  );
  const small = withSignOf(x, near.add(near.mul(near).mul(0.5).mul(series)).abs());
  return select(x.abs().lt(1), small, exp(x).sub(1));
});

/** The cube root. */
export const cbrt: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('cbrt', (x) => {
  const size = x.abs();
  const guess = exp(log(size).mul(1 / 3));
  const root = guess.sub(guess.sub(size.div(guess.mul(guess))).mul(1 / 3));
  return select(isPositiveFinite(bitsOf(size)), withSignOf(x, root), x.trunc());
});

const otherLeg = (x: Float): Float => literalLike(x, 1).sub(x).mul(x.add(1)).sqrt();

export const asin: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('asin', (x) =>
  atan2(x, otherLeg(x)),
);
export const acos: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('acos', (x) =>
  atan2(otherLeg(x), x),
);
export const atan: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('atan', (x) => atan2(x, 1));

/** `e^|x| / 2`, and `e^-|x| / 2` while that matters. The first is finite wherever `cosh` is. */
function halfExponentials(x: Float): [Float, Float] {
  const size = x.abs();
  const isHuge = size.gt(88);
  const half = exp(select(isHuge, size.sub(1), size)).mul(
    select(isHuge, literalLike(x, Math.E / 2), 0.5),
  );
  return [half, literalLike(x, 0.25).div(half.min(1e9))];
}

export const cosh: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('cosh', (x) => {
  const [rising, falling] = halfExponentials(x);
  return rising.add(falling);
});

export const sinh: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('sinh', (x) => {
  const [rising, falling] = halfExponentials(x);
  const near = x.abs().clamp(1e-5, 1);
  const square = near.mul(near);
  const series = [72, 42, 20, 6].reduce(
    (sum, n) =>
      sum
        .mul(square)
        .mul(1 / n)
        .add(1),
    literalLike(x, 1),
  );
  return select(x.abs().lt(1), x.mul(series), withSignOf(x, rising.sub(falling)));
});

export const asinh: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('asinh', (x) => {
  const size = x.abs();
  const near = size.clamp(1 / LARGE, LARGE);
  const square = near.mul(near);
  const moderate = logOnePlus(near.add(square.div(square.add(1).sqrt().add(1))));
  const large = log(size.max(1)).add(Math.LN2);
  return withSignOf(x, select(size.gt(LARGE), large, select(size.lt(1 / LARGE), size, moderate)));
});

export const acosh: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('acosh', (x) => {
  const over = x.clamp(0, LARGE).sub(1);
  const moderate = logOnePlus(over.add(over.mul(over.add(2)).sqrt()));
  return select(x.gt(LARGE), log(x).add(Math.LN2), moderate);
});

export const atanh: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline('atanh', (x) => {
  const size = x.abs();
  return withSignOf(x, logOnePlus(size.add(size).div(literalLike(x, 1).sub(size))).mul(0.5));
});
