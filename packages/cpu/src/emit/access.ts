/** Loads, stores and atomics of one invocation, with the IR's rule for words out of range. */
import {
  lanesOf,
  reachOf,
  scalarOf,
  wordsOf,
  type AtomicOp,
  type Scalar,
  type Type,
} from '@isobit/ir';
import {
  block,
  branchIf,
  doWhile,
  fillBytes,
  get,
  i32,
  memoryOp,
  op,
  set,
  shuffle,
  v128,
  when,
  type Code,
} from '../wasm/code.ts';
import { discardAddress, type Extent } from './frame.ts';
import { valueTypeOf, type Locals } from './locals.ts';
import { scalarOp } from './operations.ts';

/** An access to the words at `address` plus `bytes`, which start `offset` words into element `index`. */
export interface Site {
  readonly extent: Extent;
  readonly index: Code;
  readonly offset: number;
  readonly address: Code;
  readonly bytes: number;
  /** Known to lie wholly in range. */
  readonly inBounds: boolean;
  /** Its index was selected, perhaps to be out of range as often as not. */
  readonly isErratic: boolean;
}

/** Nothing is ever stored at the first bytes of memory. */
const ZEROS = 0;
const LONGEST_UNROLLED_CLEAR = 256;

/** The first index for which element `index + ahead` does not exist. */
export function limitOf({ length, fixedLength }: Extent, ahead: number): Code {
  if (fixedLength !== undefined) return i32(Math.max(fixedLength - ahead, 0));
  if (ahead === 0) return length;
  return op('i32.sub', scalarOp('max', [length, i32(ahead)], 'u32', 'u32'), i32(ahead));
}

export function exists({ extent, index }: Pick<Site, 'extent' | 'index'>, ahead: number): Code {
  return op('i32.lt_u', index, limitOf(extent, ahead));
}

function read(type: Type, address: Code, bytes: number): Code {
  const isHalfFull = lanesOf(type) === 2 && wordsOf(type) === 2;
  return memoryOp(isHalfFull ? 'v128.load64_zero' : `${valueTypeOf(type)}.load`, bytes, address);
}

/** How many elements past its index a site starts, as the later pieces of a long vector do. */
const startOf = ({ extent, offset }: Site): number => reachOf(extent.stride, offset, 1);

/** The address of a site, if its first element exists. */
function addressOr(site: Site, otherwise: Code): Code {
  return op(
    'select',
    op('i32.add', site.address, i32(site.bytes)),
    otherwise,
    exists(site, startOf(site)),
  );
}

export function load(site: Site, type: Type, locals: Locals): Code {
  const value = loadWords(site, type);
  if (type !== 'f32x3') return value;
  // The word that came along may be a subnormal, which would slow the arithmetic down.
  const wide = locals.take('v128');
  return [set(wide, value), shuffle(get(wide), get(wide), [0, 1, 2, 2])];
}

function loadWords(site: Site, type: Type): Code {
  const { extent, index, offset, address, bytes } = site;
  if (site.inBounds) return read(type, address, bytes);
  const reach = reachOf(extent.stride, offset, wordsOf(type));
  const guarded = read(type, addressOr(site, i32(ZEROS)), 0);
  if (reach === startOf(site)) return guarded;
  const left = op('i32x4.splat', op('i32.sub', extent.length, index));
  const aheads = v128([1, 2, 3, 4].map((words) => reachOf(extent.stride, offset, words)));
  const partial = op('v128.and', guarded, op('i32x4.gt_s', left, aheads));
  return when(exists(site, reach), read(type, address, bytes), partial, 'v128');
}

function storeLane(address: Code, bytes: number, vector: Code, lane: number): Code {
  return [memoryOp('v128.store32_lane', bytes + 4 * lane, address, vector), lane];
}

/** Stores the first two, three or four lanes of a vector. */
export function storeWords(address: Code, bytes: number, words: number, vector: Code): Code {
  if (words === 4) return memoryOp('v128.store', bytes, address, vector);
  const pair = [memoryOp('v128.store64_lane', bytes, address, vector), 0];
  return words === 2 ? pair : [pair, storeLane(address, bytes, vector, 2)];
}

export function store(site: Site, type: Type, value: Code): Code {
  const { extent, offset, address, bytes } = site;
  const lanes = wordsOf(type);
  const write = (to: Code, past: number): Code =>
    lanesOf(type) > 1
      ? storeWords(to, past, lanes, value)
      : memoryOp(`${valueTypeOf(type)}.store`, past, to, value);
  const whole = write(address, bytes);
  if (site.inBounds) return whole;
  const reach = reachOf(extent.stride, offset, lanes);
  if (reach === startOf(site))
    return site.isErratic
      ? write(addressOr(site, discardAddress()), 0)
      : when(exists(site, reach), whole);
  const partial = Array.from({ length: lanes - 1 }, (_, lane) =>
    when(
      exists(site, reachOf(extent.stride, offset, lane + 1)),
      storeLane(address, bytes, value, lane),
    ),
  );
  // With the value used only in branches, V8 would copy all that computes it into each of them.
  const target = op(
    'select',
    op('i32.add', address, i32(bytes)),
    discardAddress(),
    exists(site, reach),
  );
  return [write(target, 0), when(op('i32.eqz', exists(site, reach)), partial)];
}

export function clear({ base, offset, bytes = 0 }: Extent): Code {
  if (bytes > LONGEST_UNROLLED_CLEAR)
    return fillBytes(op('i32.add', base, i32(offset)), i32(0), i32(bytes));
  return Array.from({ length: bytes / 16 }, (_, k) =>
    memoryOp('v128.store', offset + 16 * k, base, v128([0])),
  );
}

/** Leaves the word's earlier value in the local `result`. */
export function atomic(
  site: Site,
  name: AtomicOp,
  type: Type,
  args: readonly Code[],
  result: number,
  locals: Locals,
): Code {
  const update = site.extent.isContended ? contendedUpdate : soleUpdate;
  const code = update(site, name, scalarOf(type), args, result, locals);
  return site.inBounds ? code : when(exists(site, 0), code, set(result, i32(0)));
}

function soleUpdate(
  { address, bytes }: Site,
  name: AtomicOp,
  scalar: Scalar,
  [a, b]: readonly Code[],
  result: number,
): Code {
  const earlier = get(result);
  const fetch = set(result, memoryOp('i32.load', bytes, address));
  if (name === 'load') return fetch;
  let value = a;
  if (name === 'compareExchange') value = op('select', b, earlier, op('i32.eq', earlier, a));
  else if (name !== 'exchange') value = scalarOp(name, [earlier, a], scalar, scalar);
  return [fetch, memoryOp('i32.store', bytes, address, value)];
}

function contendedUpdate(
  { address, bytes }: Site,
  name: AtomicOp,
  scalar: Scalar,
  args: readonly Code[],
  result: number,
  locals: Locals,
): Code {
  const modify = (instruction: string, ...values: Code[]): Code =>
    memoryOp(`i32.atomic.rmw.${instruction}`, bytes, address, values);
  const fetch = set(result, memoryOp('i32.atomic.load', bytes, address));
  if (name === 'load') return fetch;
  if (name === 'exchange') return set(result, modify('xchg', args));
  if (name === 'compareExchange') return set(result, modify('cmpxchg', args));
  if (name !== 'min' && name !== 'max') return set(result, modify(name, args));
  // Most offers lose, and a read leaves the cache line shared.
  const [settled, expected] = [{}, locals.take('i32')];
  const loses = scalarOp(name === 'min' ? 'ge' : 'le', [args[0], get(result)], scalar, 'bool');
  const attempt = [
    branchIf(settled, loses),
    set(expected, get(result)),
    set(result, modify('cmpxchg', get(expected), args)),
  ];
  return [fetch, block(settled, doWhile(attempt, op('i32.ne', get(result), get(expected))))];
}
