/** NumPy's names for the types, with their codes in a header and what holds them here. */
export const TYPES = {
  bool: { code: 'b1', Holder: Uint8Array },
  int8: { code: 'i1', Holder: Int8Array },
  int16: { code: 'i2', Holder: Int16Array },
  int32: { code: 'i4', Holder: Int32Array },
  int64: { code: 'i8', Holder: BigInt64Array },
  uint8: { code: 'u1', Holder: Uint8Array },
  uint16: { code: 'u2', Holder: Uint16Array },
  uint32: { code: 'u4', Holder: Uint32Array },
  uint64: { code: 'u8', Holder: BigUint64Array },
  float16: { code: 'f2', Holder: Float32Array },
  float32: { code: 'f4', Holder: Float32Array },
  float64: { code: 'f8', Holder: Float64Array },
  complex64: { code: 'c8', Holder: Float32Array },
  complex128: { code: 'c16', Holder: Float64Array },
} as const;

export type NpyType = keyof typeof TYPES;
export type NpyData = (typeof TYPES)[NpyType]['Holder']['prototype'];

export interface NpyArray {
  readonly dtype: NpyType;
  readonly shape: readonly number[];
  /** Row-major. A complex number is its real and then its imaginary part. Halves are in a `Float32Array`. */
  readonly data: NpyData;
}

export const MAGIC = [0x93, 0x4e, 0x55, 0x4d, 0x50, 0x59];

export const countOf = (shape: readonly number[]): number =>
  shape.includes(0) ? 0 : shape.reduce((count, side) => count * side, 1);

/** As Python prints it: `()`, `(5,)` or `(5, 2)`. */
export function formatShape(shape: readonly number[]): string {
  return `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;
}
