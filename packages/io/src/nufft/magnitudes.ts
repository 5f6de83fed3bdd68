/** Each pixel's magnitude. The images of a batch are combined as the root of their sum of squares. */
export function magnitudesOf(images: Float32Array | Float64Array, pixels: number): Float64Array {
  const squares = new Float64Array(pixels);
  images.forEach((part, at) => (squares[(at >> 1) % pixels] += part * part));
  return squares.map(Math.sqrt);
}
