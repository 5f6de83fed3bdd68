const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** A logarithm for floats, good to 1e-13. `Math.log` differs between JavaScript engines. */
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

/** The opacity for each alpha byte. The ends are infinite. */
export const BYTE_LOGITS = /* @__PURE__ */ Float32Array.from({ length: 256 }, (_, alpha) =>
  naturalLog(alpha / (255 - alpha)),
);
