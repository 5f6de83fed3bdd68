import { inout, kernel, select, uniform, variants } from '@isobit/ir';

/** A device fills with one word, and a 64-bit number has two. */
export const fillPairs = /* @__PURE__ */ variants(() =>
  kernel(
    'fillPairs',
    { first: uniform('u32'), pair: uniform('u32x2'), target: inout('u32x2') },
    ({ first, pair, target }, i) => ({ target: select(i.lt(first), target.get(), pair) }),
  ),
);
