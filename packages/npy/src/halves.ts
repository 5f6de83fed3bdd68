/** `float16` is held as the floats that it equals. */

export function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return (sign * (exponent ? (1024 + fraction) * (1 << (exponent - 1)) : fraction)) / (1 << 24);
}

/** The bits of the half that equals `value`, if one does. */
export function toHalf(value: number): number | undefined {
  if (Number.isNaN(value)) return 0x7e00;
  // Halves rise with their bits, so each bit in turn is kept if it does not pass the value.
  let bits = 0;
  for (let bit = 0x4000; bit > 0; bit >>= 1)
    if (fromHalf(bits | bit) <= Math.abs(value)) bits |= bit;
  if (value < 0 || Object.is(value, -0)) bits |= 0x8000;
  return fromHalf(bits) === value ? bits : undefined;
}
