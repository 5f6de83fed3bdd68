/** Exact on every JavaScript engine, which `Math.log2` and `**` need not be. */

/** The power of two at or below a finite magnitude, or -Infinity for 0. */
export function exponentOfNumber(value: number): number {
  if (value === 0) return -Infinity;
  let exponent = 0;
  let size = Math.abs(value);
  for (; size >= 2; size /= 2) exponent++;
  for (; size < 1; size *= 2) exponent--;
  return exponent;
}

export function timesPowerOfTwo(value: number, places: number): number {
  const factor = places < 0 ? 0.5 : 2;
  let product = value;
  for (let step = 0; step < Math.abs(places); step++) product *= factor;
  return product;
}
