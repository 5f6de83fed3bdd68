/** A disc on a chequered ground, as the bytes of an `ImageData`. */
export function picture(width: number, height: number): Uint8ClampedArray {
  const bytes = new Uint8ClampedArray(4 * width * height);
  for (let k = 0; k < width * height; k++) {
    const [x, y] = [(k % width) / width, Math.floor(k / width) / height];
    const ground = (Math.floor(x * 8) + Math.floor(y * 8)) % 2 ? [32, 48, 96] : [112, 176, 224];
    const colour = (x - 0.6) ** 2 + (y - 0.45) ** 2 < 0.07 ? [255, 160, 48] : ground;
    bytes.set([...colour, 255], 4 * k);
  }
  return bytes;
}
