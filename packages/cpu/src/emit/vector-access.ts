/** Loads and stores for four invocations at once. A value is one vector for each of its words. */
import { reachOf } from '@isobit/ir';
import { get, i32, memoryOp, op, set, shuffle, v128, when, type Code } from '../wasm/code.ts';
import { exists, limitOf, storeWords } from './access.ts';
import { discardAddress, type Extent } from './frame.ts';
import type { Locals } from './locals.ts';
import { extractLane } from './operations.ts';

export interface VectorSite {
  readonly extent: Extent;
  readonly indices: Code;
  /** Set where the indices rise evenly from `first`. */
  readonly linear?: { readonly first: Code; readonly stride: number };
  readonly offset: number;
  readonly inBounds: boolean;
  /** A local array keeps the four invocations' copies of each word next to each other. */
  readonly isInterleaved: boolean;
}

export type Address = readonly [bytes: number, base: Code];

const LANES = [0, 1, 2, 3];

const wordBytes = ({ isInterleaved }: VectorSite): number => (isInterleaved ? 16 : 4);
const elementBytes = (site: VectorSite): number => wordBytes(site) * site.extent.stride;
const startOf = (site: VectorSite, word: number): number =>
  site.extent.offset + wordBytes(site) * (site.offset + word);
export const laneGap = (site: VectorSite): number =>
  site.linear!.stride * elementBytes(site) + (site.isInterleaved ? 4 : 0);

export function linearAddresses(site: VectorSite, word: number): Address[] {
  const base = op(
    'i32.add',
    site.extent.base,
    op('i32.mul', site.linear!.first, i32(elementBytes(site))),
  );
  return LANES.map((lane) => [startOf(site, word) + lane * laneGap(site), base]);
}

export function allExist({ extent, linear, offset }: VectorSite, words: number): Code {
  return exists(
    { extent, index: linear!.first },
    3 * linear!.stride + reachOf(extent.stride, offset, words),
  );
}

/** Each lane's address of `word`, or `otherwise` where that is out of range or `mask` is clear. */
export function addressVector(site: VectorSite, word: number, otherwise: Code, mask?: Code): Code {
  const { extent, indices, offset, inBounds, isInterleaved } = site;
  const size = elementBytes(site);
  const isPowerOfTwo = (size & (size - 1)) === 0;
  const scaled = isPowerOfTwo
    ? op('i32x4.shl', indices, i32(31 - Math.clz32(size)))
    : op('i32x4.mul', indices, v128([size]));
  let start = op('i32x4.splat', op('i32.add', extent.base, i32(startOf(site, word))));
  if (isInterleaved) start = op('i32x4.add', start, v128([0, 4, 8, 12]));
  const addresses = op('i32x4.add', start, scaled);
  let allowed = mask;
  if (!inBounds) {
    const limit = op('i32x4.splat', limitOf(extent, reachOf(extent.stride, offset, word + 1)));
    const isPast = op('i32x4.ge_u', indices, limit);
    if (!mask) return op('v128.bitselect', otherwise, addresses, isPast);
    allowed = op('v128.andnot', mask, isPast);
  }
  return allowed ? op('v128.bitselect', addresses, otherwise, allowed) : addresses;
}

export const addressesIn = (local: number): Address[] =>
  LANES.map((lane) => [0, extractLane('u32', get(local), lane)]);

/** Swaps rows and columns, giving as many as there are `targets`. */
function transpose(
  [a, b, c = a, d = b]: readonly Code[],
  targets: readonly number[],
  locals: Locals,
): Code {
  const code: Code[] = [];
  for (let half = 0; half < targets.length; half += 2) {
    const [left, right] = [locals.take('v128'), locals.take('v128')];
    const picks = [half, half + 4, half + 1, half + 5];
    code.push(set(left, shuffle(a, b, picks)), set(right, shuffle(c, d, picks)));
    code.push(set(targets[half], shuffle(get(left), get(right), [0, 1, 4, 5])));
    if (half + 1 < targets.length)
      code.push(set(targets[half + 1], shuffle(get(left), get(right), [2, 3, 6, 7])));
  }
  return code;
}

function gatherWord([first, ...others]: readonly Address[]): Code {
  return others.reduce<Code>(
    (vector, [bytes, base], lane) => [memoryOp('v128.load32_lane', bytes, base, vector), lane + 1],
    memoryOp('v128.load32_zero', ...first),
  );
}

function gatherRows(
  addresses: readonly Address[],
  targets: readonly number[],
  locals: Locals,
): Code {
  const rows = addresses.map(() => locals.take('v128'));
  const instruction = targets.length === 2 ? 'v128.load64_zero' : 'v128.load';
  return [
    rows.map((row, lane) => set(row, memoryOp(instruction, ...addresses[lane]))),
    transpose(rows.map(get), targets, locals),
  ];
}

function scatterWord(addresses: readonly Address[], value: Code): Code {
  return addresses.map(([bytes, base], lane) => [
    memoryOp('v128.store32_lane', bytes, base, value),
    lane,
  ]);
}

function scatterRows(addresses: readonly Address[], values: readonly Code[], locals: Locals): Code {
  const rows = addresses.map(() => locals.take('v128'));
  const stores = addresses.map(([bytes, base], lane) =>
    storeWords(base, bytes, values.length, get(rows[lane])),
  );
  return [transpose(values, rows, locals), stores];
}

/** Whether each lane's words are neighbours, and are in range or out of it together. */
function movesInRows(site: VectorSite, words: number, isInRange: boolean): boolean {
  return (
    words > 1 &&
    !site.isInterleaved &&
    (isInRange || reachOf(site.extent.stride, site.offset, words) === 0)
  );
}

function loadLinear(site: VectorSite, targets: readonly number[], locals: Locals): Code {
  const gap = laneGap(site);
  if (gap > 4 && movesInRows(site, targets.length, true))
    return gatherRows(linearAddresses(site, 0), targets, locals);
  return targets.map((target, word) => {
    const addresses = linearAddresses(site, word);
    if (gap > 4) return set(target, gatherWord(addresses));
    return set(target, memoryOp(gap === 0 ? 'v128.load32_splat' : 'v128.load', ...addresses[0]));
  });
}

function gather(site: VectorSite, targets: readonly number[], locals: Locals): Code {
  const places = locals.take('v128');
  const locate = (word: number): Code => set(places, addressVector(site, word, v128([0])));
  if (movesInRows(site, targets.length, site.inBounds))
    return [locate(0), gatherRows(addressesIn(places), targets, locals)];
  return targets.map((target, word) => [
    locate(word),
    set(target, gatherWord(addressesIn(places))),
  ]);
}

/** Lanes that are switched off load too, which is harmless. */
export function loadVectors(site: VectorSite, targets: readonly number[], locals: Locals): Code {
  if (!site.linear) return gather(site, targets, locals);
  const direct = loadLinear(site, targets, locals);
  return site.inBounds
    ? direct
    : when(allExist(site, targets.length), direct, gather(site, targets, locals));
}

function storeLinear(site: VectorSite, values: readonly Code[], locals: Locals): Code {
  if (movesInRows(site, values.length, true))
    return scatterRows(linearAddresses(site, 0), values, locals);
  return values.map((value, word) => {
    const addresses = linearAddresses(site, word);
    return laneGap(site) === 4
      ? memoryOp('v128.store', ...addresses[0], value)
      : scatterWord(addresses, value);
  });
}

function scatter(
  site: VectorSite,
  values: readonly Code[],
  mask: Code | undefined,
  locals: Locals,
): Code {
  const places = locals.take('v128');
  const locate = (word: number): Code =>
    set(places, addressVector(site, word, op('i32x4.splat', discardAddress()), mask));
  if (movesInRows(site, values.length, site.inBounds))
    return [locate(0), scatterRows(addressesIn(places), values, locals)];
  return values.map((value, word) => [locate(word), scatterWord(addressesIn(places), value)]);
}

export function storeVectors(
  site: VectorSite,
  values: readonly Code[],
  mask: Code | undefined,
  locals: Locals,
): Code {
  if (!site.linear) return scatter(site, values, mask, locals);
  const direct = storeLinear(site, values, locals);
  const tests = [
    ...(site.inBounds ? [] : [allExist(site, values.length)]),
    ...(mask ? [op('i32x4.all_true', mask)] : []),
  ];
  if (tests.length === 0) return direct;
  return when(
    tests.reduce((all, test) => op('i32.and', all, test)),
    direct,
    scatter(site, values, mask, locals),
  );
}
