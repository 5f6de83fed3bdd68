/** A disc on a chequered ground, as one RGBA word for each pixel. */
export function picture(width: number, height: number): Uint32Array {
  return new Uint32Array(width * height).map((_, k) => {
    const [x, y] = [(k % width) / width, Math.floor(k / width) / height];
    if ((x - 0.6) ** 2 + (y - 0.45) ** 2 < 0.07) return 0xff30a0ff;
    return (Math.floor(x * 8) + Math.floor(y * 8)) % 2 ? 0xff603020 : 0xffe0b070;
  });
}
