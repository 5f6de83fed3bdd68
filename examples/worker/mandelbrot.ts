import {
  breakLoop,
  f32,
  f32x2,
  invocationId,
  kernel,
  output,
  range,
  select,
  u32,
  uniform,
  variable,
  when,
} from 'isobit';

export const MOST_ROUNDS = 200;

/** The rounds that each point takes to escape, as an RGBA pixel. */
export const mandelbrot = kernel(
  'mandelbrot',
  { corner: uniform(f32x2), pixelSize: uniform(f32), pixels: output(u32) },
  ({ corner, pixelSize }) => {
    const { x: column, y: row } = invocationId();
    const c = f32x2(f32(column), f32(row)).mul(pixelSize).add(corner);
    const z = variable(c, 'z');
    const rounds = variable(u32(0), 'rounds');
    range(0, MOST_ROUNDS, () => {
      const squares = z.mul(z);
      when(squares.x.add(squares.y).gt(4), breakLoop);
      z.set(f32x2(squares.x.sub(squares.y), z.x.mul(z.y).mul(2)).add(c));
      rounds.set(rounds.add(1));
    });
    const [red, green, blue] = [4, 9, 20].map((slope) => rounds.mul(slope).min(255));
    const colour = select(rounds.lt(MOST_ROUNDS), red.or(green.shl(8)).or(blue.shl(16)), 0);
    return { pixels: colour.or(0xff000000) };
  },
);
