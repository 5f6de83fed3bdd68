/** Loads and stores of 64-bit numbers for four invocations at once. None straddles two elements. */
import { get, memoryOp, op, set, v128, when, type Code } from '../../wasm/code.ts';
import { discardAddress } from '../frame.ts';
import type { Locals } from '../locals.ts';
import {
  addressesIn,
  addressVector,
  allExist,
  laneGap,
  linearAddresses,
  loadVectors,
  storeVectors,
  type Address,
  type VectorSite,
} from '../vector-access.ts';
import { unzipped, zipped } from './across.ts';

/** The two addresses for the vector at this position. */
const pairIn = (addresses: readonly Address[], position: number): readonly Address[] =>
  position % 2 ? addresses.slice(2) : addresses.slice(0, 2);

const loadPair = ([first, [bytes, base]]: readonly Address[]): Code => [
  memoryOp('v128.load64_lane', bytes, base, memoryOp('v128.load64_zero', ...first)),
  1,
];

const storePair = (addresses: readonly Address[], value: Code): Code =>
  addresses.map(([bytes, base], lane) => [memoryOp('v128.store64_lane', bytes, base, value), lane]);

export function loadAcross(site: VectorSite, targets: readonly number[], locals: Locals): Code {
  if (site.isInterleaved) {
    const words = targets.map(() => locals.take('v128'));
    const pairs = zipped(words.map(get));
    return [loadVectors(site, words, locals), targets.map((target, k) => set(target, pairs[k]))];
  }
  const places = locals.take('v128');
  const gathered = targets.map((target, k) => [
    k % 2 ? [] : set(places, addressVector(site, k, v128([0]))),
    set(target, loadPair(pairIn(addressesIn(places), k))),
  ]);
  if (!site.linear) return gathered;
  const gap = laneGap(site);
  const direct = targets.map((target, k) => {
    const pair = pairIn(linearAddresses(site, k & ~1), k);
    if (gap > 8) return set(target, loadPair(pair));
    return set(target, memoryOp(gap === 0 ? 'v128.load64_splat' : 'v128.load', ...pair[0]));
  });
  return site.inBounds ? direct : when(allExist(site, targets.length), direct, gathered);
}

export function storeAcross(
  site: VectorSite,
  values: readonly Code[],
  mask: Code | undefined,
  locals: Locals,
): Code {
  if (site.isInterleaved) return storeVectors(site, unzipped(values), mask, locals);
  const places = locals.take('v128');
  const nowhere = op('i32x4.splat', discardAddress());
  const scattered = values.map((value, k) => [
    k % 2 ? [] : set(places, addressVector(site, k, nowhere, mask)),
    storePair(pairIn(addressesIn(places), k), value),
  ]);
  if (!site.linear) return scattered;
  const direct = values.map((value, k) => {
    const pair = pairIn(linearAddresses(site, k & ~1), k);
    return laneGap(site) === 8 ? memoryOp('v128.store', ...pair[0], value) : storePair(pair, value);
  });
  const tests = [
    ...(site.inBounds ? [] : [allExist(site, values.length)]),
    ...(mask ? [op('i32x4.all_true', mask)] : []),
  ];
  if (tests.length === 0) return direct;
  return when(
    tests.reduce((all, test) => op('i32.and', all, test)),
    direct,
    scattered,
  );
}
