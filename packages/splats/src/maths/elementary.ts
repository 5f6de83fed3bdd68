/** `Math`'s own functions differ between JavaScript engines, and these do not. */
const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** A logarithm for floats, good to 1e-13. */
export function naturalLog(x: number): number {
  if (!(x > 0)) return x === 0 ? -Infinity : NaN;
  if (x === Infinity) return x;
  // Splits x into a power of two and a factor between √½ and √2.
  bits.setFloat64(0, x);
  const high = bits.getInt32(0);
  const exponent = (high - 0x3fe6a09e) >> 20;
  bits.setInt32(0, high - (exponent << 20));
  const factor = bits.getFloat64(0);
  const t = (factor - 1) / (factor + 1);
  const s = t * t;
  const tail = 1 / 9 + s * (1 / 11 + s * (1 / 13 + s / 15));
  return exponent * Math.LN2 + 2 * t * (1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * tail))));
}

/** Good to 1e-12, and 0 or infinite far beyond the range of floats. */
export function exponential(x: number): number {
  if (!(x > -700 && x < 700)) return x < 0 ? 0 : x * Infinity;
  const exponent = Math.round(x * Math.LOG2E);
  const r = x - exponent * Math.LN2;
  const tail = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r / 3628800)));
  bits.setInt32(0, (exponent + 1023) << 20);
  bits.setInt32(4, 0);
  const series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * tail)))));
  return bits.getFloat64(0) * series;
}

/** Exact at multiples of 90. */
export function sineOfDegrees(degrees: number): number {
  const turned = ((degrees % 360) + 360) % 360;
  const half = turned % 180;
  const x = (Math.min(half, 180 - half) * Math.PI) / 180;
  let series = 1;
  for (let n = 22; n > 0; n -= 2) series = 1 - (series * x * x) / (n * (n + 1));
  const size = half === 90 ? 1 : x * series;
  return turned > 180 ? -size : size;
}

export const clamp = (value: number, least: number, most: number): number =>
  value < least ? least : value > most ? most : value;

export const alphaOf = (logit: number): number => 1 / (1 + exponential(-logit));

export function logitOf(alpha: number): number {
  const held = clamp(alpha, 0, 1);
  return naturalLog(held / (1 - held));
}

/** The opacity for each alpha byte. The ends are infinite. */
export const BYTE_LOGITS = /* @__PURE__ */ Float32Array.from({ length: 256 }, (_, alpha) =>
  naturalLog(alpha / (255 - alpha)),
);
