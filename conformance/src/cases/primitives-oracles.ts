/** The primitives in plain JavaScript, written from docs/primitives.md. */

export type Numbers = Float32Array | Int32Array | Uint32Array;

export interface Folding<V> {
  readonly identity: V;
  combine(earlier: V, later: V): V;
}

const TINY = 7.888609052210118e-31;
const counted = (x: number): number => (Math.abs(x) < TINY ? 0 : x);

export const floatAddition: Folding<number> = {
  identity: 0,
  combine: (a, b) => Math.fround(a + b),
};

function like<A extends Numbers>(model: A, contents: ArrayLike<number>): A {
  return new (model.constructor as new (contents: ArrayLike<number>) => A)(contents);
}

/** Each run's total, then each level of the tree above them. An odd node moves up unchanged. */
function levelsOf<V>(items: ArrayLike<V>, { identity, combine }: Folding<V>): V[][] {
  let level: V[] = [];
  for (let k = 0; k < items.length; k++)
    level[k >> 3] = combine(k % 8 === 0 ? identity : level[k >> 3], items[k]);
  const levels = [level];
  while (level.length > 1) {
    const parents: V[] = [];
    for (let k = 0; k < level.length; k += 2)
      parents.push(k + 1 < level.length ? combine(level[k], level[k + 1]) : level[k]);
    levels.push((level = parents));
  }
  return levels;
}

export function treeTotal<V>(items: ArrayLike<V>, folding: Folding<V>): V {
  return levelsOf(items, folding).at(-1)![0] ?? folding.identity;
}

export function treeScan<V>(items: ArrayLike<V>, folding: Folding<V>, exclusive: boolean): V[] {
  const { identity, combine } = folding;
  const levels = levelsOf(items, folding);
  const results: V[] = [];
  for (let run = 0; run < levels[0].length; run++) {
    let [carry, prefix] = [identity, identity];
    for (let level = levels.length - 1; level >= 0; level--)
      if ((run >> level) & 1) carry = combine(carry, levels[level][(run >> level) - 1]);
    for (let k = 8 * run; k < Math.min(8 * run + 8, items.length); k++) {
      const before = prefix;
      prefix = combine(prefix, items[k]);
      results.push(combine(carry, exclusive ? before : prefix));
    }
  }
  return results;
}

export function sumOf(values: Numbers): number {
  if (values instanceof Float32Array) return treeTotal(values.map(counted), floatAddition);
  let total = 0;
  for (const value of values) total = (total + value) | 0;
  return like(values, [total])[0];
}

export function runningSums<A extends Numbers>(values: A, exclusive = false): A {
  if (values instanceof Float32Array)
    return like(values, treeScan(values.map(counted), floatAddition, exclusive));
  let total = 0;
  return values.map((value) => (total = (total + value) | 0) - (exclusive ? value : 0)) as A;
}

/** The first index of the extreme, or -1. As in `Math.min`, NaN wins and -0 is below +0. */
export function indexOfExtreme(values: Numbers, op: 'min' | 'max'): number {
  let best = values.length > 0 ? 0 : -1;
  for (let k = 1; k < values.length; k++)
    if (!Object.is(Math[op](values[best], values[k]), values[best])) best = k;
  return best;
}

export function segmentsOf<A extends Numbers>(values: A, offsets: Uint32Array): A[] {
  return Array.from(offsets.subarray(1), (end, s) => values.subarray(offsets[s], end) as A);
}

function compare(a: number, b: number): number {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  if (a === b) return Number(Object.is(b, -0)) - Number(Object.is(a, -0));
  return a < b ? -1 : 1;
}

export function stableOrder(keys: Numbers, descending = false): Uint32Array {
  const sign = descending ? -1 : 1;
  return Uint32Array.from([...keys.keys()].toSorted((a, b) => sign * compare(keys[a], keys[b])));
}

export function picked<A extends Numbers>(values: A, indices: Uint32Array, lanes = 1): A {
  const pick = (_: unknown, word: number): number =>
    values[indices[Math.floor(word / lanes)] * lanes + (word % lanes)] ?? 0;
  return like(values, Array.from({ length: indices.length * lanes }, pick));
}

export function kept<A extends Numbers>(values: A, keep: Uint32Array, lanes = 1): A {
  const result = values.slice().fill(0) as A;
  result.set(values.filter((_, word) => keep[Math.floor(word / lanes)] !== 0));
  return result;
}

export function countsOf(values: Numbers, bins: number, range?: readonly number[]): Uint32Array {
  const counts = new Uint32Array(bins);
  const binOf = (x: number, [low, high]: readonly number[]): number =>
    x <= high ? counts.findLastIndex((_, bin) => low + bin * ((high - low) / bins) <= x) : -1;
  for (const value of values) {
    const bin = range ? binOf(value, range) : value;
    if (bin >= 0 && bin < bins) counts[bin]++;
  }
  return counts;
}

/** A finite float is a whole number of 2^-149. */
const STEPS_IN_ONE = Number(1n << 149n);
const bitLength = (n: bigint): number => (n === 0n ? 0 : n.toString(2).length);
const abs = (n: bigint): bigint => (n < 0n ? -n : n);

/** `addends` includes the element's old value. `records` is how many the whole call has. */
function fixedPointSum(addends: readonly number[], records: number): number {
  if (!addends.every(Number.isFinite)) return addends.reduce((a, b) => a + b);
  const steps = addends.map((x) => BigInt(x * STEPS_IN_ONE));
  const top = steps.reduce((most, n) => Math.max(most, bitLength(abs(n))), 24);
  const unit = 1n << BigInt(Math.max(top - (63 - bitLength(BigInt(records))), 0));
  const rounded = steps.map((n) => ((n + (n < 0n ? -unit : unit) / 2n) / unit) * unit);
  const sum = rounded.reduce((a, b) => a + b);
  // Rounding to odd first keeps the step through f64 from rounding twice.
  const excess = BigInt(Math.max(bitLength(abs(sum)) - 50, 0));
  const odd = (abs(sum) >> excess) | BigInt(abs(sum) % (1n << excess) !== 0n);
  return Math.fround(((sum < 0n ? -1 : 1) * Number(odd << excess)) / STEPS_IN_ONE);
}

export function scattered<A extends Numbers>(
  op: 'store' | 'add' | 'min' | 'max',
  { target, indices, values }: { target: A; indices: Uint32Array; values: A },
  lanes = 1,
): A {
  const arrivals = Array.from(target, (old) => [old]);
  values.forEach((value, word) =>
    arrivals[indices[Math.floor(word / lanes)] * lanes + (word % lanes)]?.push(value),
  );
  const combined = (all: number[]): number => {
    if (op === 'store' || all.length === 1) return all.at(-1)!;
    if (op !== 'add') return all.reduce((a, b) => Math[op](a, b));
    if (target instanceof Float32Array) return fixedPointSum(all, indices.length);
    return all.reduce((a, b) => (a + b) | 0);
  };
  return like(target, arrivals.map(combined));
}

/** For each element of the transpose, where it was. */
export function transposedOrder(rows: number, columns: number): Uint32Array {
  const order = new Uint32Array(rows * columns);
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      order[column * rows + row] = row * columns + column;
  return order;
}

/** A matrix product in the documented order: runs of 256 products, and then the runs. */
export function productOf<A extends Numbers>(
  a: A,
  b: A,
  { rows, inner, columns }: Record<'rows' | 'inner' | 'columns', number>,
): A {
  const isFloat = a instanceof Float32Array;
  const round = isFloat ? Math.fround : (x: number): number => x | 0;
  const multiply = isFloat ? (x: number, y: number): number => round(x * y) : Math.imul;
  const product = new (a.constructor as new (length: number) => A)(rows * columns);
  for (let at = 0; at < product.length; at++) {
    const [row, column] = [Math.floor(at / columns), at % columns];
    for (let start = 0; start < inner; start += 256) {
      let sum = 0;
      for (let k = start; k < Math.min(start + 256, inner); k++)
        sum = round(sum + multiply(a[row * inner + k], b[k * columns + column]));
      product[at] += sum;
    }
  }
  return product;
}
