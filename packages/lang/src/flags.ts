/** Logic on conditions that may be known already, which then adds nothing to the kernel. */
import { coerce, select, type Value } from '@isobit/ir';
import type { Flag } from './facts.ts';

export const not = (a: Flag): Flag => (typeof a === 'boolean' ? !a : a.not());

export function and(a: Flag, b: Flag): Flag {
  if (typeof a === 'boolean') return a && b;
  return typeof b === 'boolean' ? b && a : a.and(b);
}

export function or(a: Flag, b: Flag): Flag {
  if (typeof a === 'boolean') return a || b;
  return typeof b === 'boolean' ? b || a : a.or(b);
}

export function xor(a: Flag, b: Flag): Flag {
  if (typeof a === 'boolean') return a ? not(b) : b;
  return typeof b === 'boolean' ? xor(b, a) : a.xor(b);
}

export function either<V extends Value>(condition: Flag, accept: V, reject: V): V {
  if (typeof condition === 'boolean') return condition ? accept : reject;
  return select(condition, accept, reject as never) as V;
}

export const flagValue = (flag: Flag): Value<'bool'> => coerce('bool', flag);
