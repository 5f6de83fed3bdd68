import { fromBits } from '../bits.ts';

/**
 * The shortest decimal that reads back as this f32, with a point or an exponent. There is none for
 * negative zero, subnormals, infinities and NaN, which compilers do not all keep: use their bits.
 */
export function floatLiteral(bits: number): string | undefined {
  const exponent = (bits >>> 23) & 0xff;
  if (exponent === 0xff || (exponent === 0 && bits !== 0)) return undefined;
  const value = fromBits('f32', bits);
  // Rounded up, the decimal for the largest floats would lie outside the type's range.
  let digits = exponent === 0xfe ? 17 : 1;
  while (Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  const text = String(Number(value.toPrecision(digits)));
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** A `u32` in the spelling that WGSL and GLSL share: decimal when small, else hexadecimal. */
export function wordLiteral(bits: number): string {
  return bits < 0x10000 ? `${bits}u` : `0x${bits.toString(16)}u`;
}
