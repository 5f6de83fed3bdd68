import {
  clamped,
  dot,
  f32x4,
  input,
  invocationId,
  kernel,
  output,
  u32x2,
  u8x4,
  uniform,
  type Input,
  type Vector2,
  type Vector4,
} from 'isobit/lang';

const PARAMETERS = { size: uniform(u32x2), pixels: input(u8x4), out: clamped(output(u8x4)) };

/** The colour some way from this invocation's pixel. Past an edge, the edge goes on. */
function colourNear(pixels: Input<Vector4>, size: Vector2, right: number, down: number): Vector4 {
  'use kernel';
  const { x, y } = invocationId();
  const column = Math.min(Math.max(x + right, 0), size.x - 1);
  const row = Math.min(Math.max(y + down, 0), size.y - 1);
  return pixels[row * size.x + column];
}

const WEIGHTS = [1, 4, 6, 4, 1].map((weight) => weight / 16);

export const blur = kernel('blur', PARAMETERS, ({ size, pixels }) => {
  'use kernel';
  let sum = f32x4(0);
  for (let down = -2; down <= 2; down++) {
    for (let right = -2; right <= 2; right++)
      sum += colourNear(pixels, size, right, down) * (WEIGHTS[down + 2] * WEIGHTS[right + 2]);
  }
  return { out: sum };
});

const LUMA = f32x4(0.2126, 0.7152, 0.0722, 0);

/** Sobel's operator. */
export const edges = kernel('edges', PARAMETERS, ({ size, pixels }) => {
  'use kernel';
  const light = (right: number, down: number): number =>
    dot(colourNear(pixels, size, right, down), LUMA);
  let [across, along] = [0, 0];
  [1, 2, 1].forEach((weight, k) => {
    across += weight * (light(1, k - 1) - light(-1, k - 1));
    along += weight * (light(k - 1, 1) - light(k - 1, -1));
  });
  const strength = Math.hypot(across, along);
  return { out: f32x4(strength, strength, strength, 255) };
});
