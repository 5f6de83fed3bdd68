/** What the builder says about `'use kernel'`, which gives JavaScript's own syntax a meaning in a kernel. */

const TRANSFORMS = 'isobit/plugin in your bundler, or node --import isobit/register';

export const MARK_IT = `Start the function with 'use kernel' (which needs ${TRANSFORMS})`;

export const UNTRANSFORMED = `is marked 'use kernel' but was not transformed. Use ${TRANSFORMS}`;

/** The transform removes the directive, so a function that still has it has not been through. */
export const isUntransformed = (text: string): boolean =>
  /(?:[{;]|\*\/|^)\s*(['"])use kernel\1/m.test(text);
