import { f32, f32x2, invocationId, kernel, output, u32, uniform } from 'isobit/lang';

const MOST_ROUNDS = 200;

/** The rounds that each point takes to escape, as an RGBA pixel. */
export const mandelbrot = kernel(
  'mandelbrot',
  { corner: uniform(f32x2), pixelSize: uniform(f32), pixels: output(u32) },
  ({ corner, pixelSize }) => {
    'use kernel';
    const c = f32x2(invocationId().xy * pixelSize + corner);
    let { x, y } = c;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      if (x * x + y * y > 4) {
        const [red, green, blue] = [4, 9, 20].map((slope) => Math.min(round * slope, 255));
        return { pixels: red | (green << 8) | (blue << 16) | 0xff000000 };
      }
      [x, y] = [x * x - y * y + c.x, x * y * 2 + c.y];
    }
    return { pixels: 0xff000000 };
  },
);
