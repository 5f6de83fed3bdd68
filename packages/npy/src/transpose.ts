/** From column-major to row-major order, for each of the arrays of `shape` that lie end to end. */
export function toRowMajor(
  source: Uint8Array,
  shape: readonly number[],
  itemBytes: number,
): Uint8Array<ArrayBuffer> {
  const target = new Uint8Array(source.length);
  const sides = shape.filter((side) => side > 1);
  let to = 0;
  const copy = (axis: number, from: number, stride: number): void => {
    if (axis === sides.length) {
      for (let byte = 0; byte < itemBytes; byte++) target[to++] = source[from + byte];
      return;
    }
    for (let step = 0; step < sides[axis]; step++)
      copy(axis + 1, from + step * stride, stride * sides[axis]);
  };
  // oxlint-disable-next-line no-unmodified-loop-condition
  while (to < source.length) copy(0, to, itemBytes);
  return target;
}

/** The same for complex numbers. With `shape` reversed, it goes the other way. */
export function transposeComplex(values: Float32Array, shape: readonly number[]): Float32Array {
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  return new Float32Array(toRowMajor(bytes, shape, 8).buffer);
}
