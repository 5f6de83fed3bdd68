/** Decides how a buffer's free stores and atomics are to run on a device that has neither. */
import { ownSlot } from '../analysis/ownership.ts';
import { canSee, isSteady, isWrite, timesOf, wordKeys, type Site } from '../analysis/sites.ts';
import type { Values } from '../analysis/values.ts';
import type { CollectiveOp } from '../nodes.ts';
import { wordsOf } from '../types.ts';

/** The writes to a buffer that one collective takes. */
export interface Part {
  readonly op: CollectiveOp;
  readonly sites: readonly Site[];
  /** Words in each emit. */
  readonly width: number;
  /** The most for one invocation, or `Infinity` if they are to be counted first. */
  readonly emits: number;
  /**
   * An emit lands only after the dispatch, so an invocation that reads what it wrote remembers it:
   * in variables if its indices are steady, and otherwise in a log.
   */
  readonly recall?: 'variables' | 'log';
}

export type StorePlan = { readonly slot: number } | { readonly parts: readonly Part[] };

export const MOST_SLOT_WORDS = 1024;
const MOST_UNCOUNTED_EMITS = 256;
export const MOST_REMEMBERED = 64;

/** Atomics that commute with one another are of one kind. */
export const kindOf = ({ op, type }: Site): string =>
  op === 'min' || op === 'max' ? `${op} ${type}` : op;

export function planStores(sites: readonly Site[], values: Values): StorePlan {
  const writes = sites.filter(isWrite);
  const slot = writes.every(({ op }) => op === 'store') && ownSlot(writes, values);
  if (slot && slot * sites[0].stride <= MOST_SLOT_WORDS) return { slot };
  const loads = sites.filter((site) => !isWrite(site));
  const kinds = [...new Set(writes.map(kindOf))];
  return {
    parts: kinds.map((kind) =>
      partFor(
        writes.filter((write) => kindOf(write) === kind),
        loads,
      ),
    ),
  };
}

function partFor(sites: readonly Site[], loads: readonly Site[]): Part {
  const [{ op, stride }] = sites;
  const divides = (words: number): boolean =>
    stride % words === 0 &&
    sites.every(({ access, type }) => access.offset % words === 0 && wordsOf(type) % words === 0);
  const part = { op: op as CollectiveOp, sites, width: [4, 3, 2, 1].find(divides)! };
  const places = new Set(sites.flatMap(wordKeys)).size / part.width;
  if (op === 'store' && sites.every(isSteady) && places <= MOST_REMEMBERED)
    return { ...part, emits: places, recall: 'variables' };
  const isReadBack = loads.some((load) => sites.some((store) => canSee(load, store)));
  const emits = sites.reduce(
    (sum, site) => sum + (timesOf(site) * wordsOf(site.type)) / part.width,
    0,
  );
  const isBounded = emits <= (isReadBack ? MOST_REMEMBERED : MOST_UNCOUNTED_EMITS);
  return { ...part, emits: isBounded ? emits : Infinity, recall: isReadBack ? 'log' : undefined };
}
