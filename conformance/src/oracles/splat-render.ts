/** Draws Gaussian splats as the reference rasteriser does, in f64 and without perspective. */
import type { Splat } from './splat-scenes.ts';

type Vector = readonly number[];

export interface View {
  /** The direction in which the camera looks. */
  readonly forward: Vector;
  readonly centre: Vector;
  /** The picture's side, in the scene's units and in pixels. */
  readonly width: number;
  readonly pixels: number;
}

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unit = (a: Vector): number[] => a.map((part) => part / Math.hypot(...a));
const cross = ([a, b, c]: Vector, [x, y, z]: Vector): number[] => [
  b * z - c * y,
  c * x - a * z,
  a * y - b * x,
];

/** A splat's three axes, each as long as its size. */
export function axesOf({ rotation, scale }: Splat): number[][] {
  const [w, ...v] = unit(rotation);
  return scale.map((log, axis) => {
    const along = [0, 1, 2].map((k) => (k === axis ? Math.exp(log) : 0));
    const twice = cross(v, along).map((part) => 2 * part);
    return cross(v, twice).map((part, k) => along[k] + w * twice[k] + part);
  });
}

/** The colour that a splat shows to a camera that looks along `forward`. */
export function colourOf({ colour, sh }: Splat, forward: Vector): number[] {
  const [x, y, z] = unit(forward);
  const basis = [
    ...[-y, z, -x].map((part) => 0.4886025119 * part),
    ...[x * y, -y * z].map((part) => 1.0925484306 * part),
    0.3153915653 * (3 * z * z - 1),
    -1.0925484306 * x * z,
    0.5462742153 * (x * x - y * y),
    -0.5900435899 * y * (3 * x * x - y * y),
    2.8906114426 * x * y * z,
    -0.4570457995 * y * (5 * z * z - 1),
    0.3731763326 * z * (5 * z * z - 3),
    -0.4570457995 * x * (5 * z * z - 1),
    1.4453057213 * z * (x * x - y * y),
    -0.5900435899 * x * (x * x - 3 * y * y),
  ];
  return colour.map((base, k) =>
    sh[k].reduce((sum, value, j) => sum + value * basis[j], 0.5 + 0.2820947918 * base),
  );
}

/** Red, green, blue and alpha for each pixel, over black. */
export function render(splats: readonly Splat[], view: View): Float64Array {
  const { centre, width, pixels } = view;
  const forward = unit(view.forward);
  const right = unit(cross(forward, Math.abs(forward[1]) < 0.9 ? [0, 1, 0] : [1, 0, 0]));
  const onScreen = [right, cross(forward, right)].map((axis) =>
    axis.map((part) => (part * pixels) / width),
  );
  const image = new Float64Array(4 * pixels * pixels);
  const nearestFirst = splats
    .map((splat) => ({ splat, depth: dot(splat.position, forward) }))
    .sort((a, b) => a.depth - b.depth);
  for (const { splat } of nearestFirst) {
    const [x, y] = onScreen.map(
      (axis) => dot(splat.position, axis) - dot(centre, axis) + pixels / 2,
    );
    const axes = axesOf(splat);
    const [u, v] = onScreen.map((axis) => axes.map((each) => dot(each, axis)));
    const [xx, xy, yy] = [dot(u, u) + 0.3, dot(u, v), dot(v, v) + 0.3];
    const determinant = xx * yy - xy * xy;
    const peak = splat.alpha ?? 1 / (1 + Math.exp(-splat.opacity));
    const rgba = [...colourOf(splat, forward).map((part) => Math.max(part, 0)), 1];
    const [[left, last], [top, bottom]] = [
      [x, xx],
      [y, yy],
    ].map(([middle, variance]) => [
      Math.max(0, Math.floor(middle - 3 * Math.sqrt(variance))),
      Math.min(pixels - 1, middle + 3 * Math.sqrt(variance)),
    ]);
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= last; column++) {
        const at = 4 * (row * pixels + column);
        if (image[at + 3] > 0.9999) continue;
        const dx = column + 0.5 - x;
        const dy = row + 0.5 - y;
        const square = (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / determinant;
        const alpha = square < 12 ? Math.min(0.99, peak * Math.exp(-square / 2)) : 0;
        if (alpha < 1 / 255) continue;
        const weight = alpha * (1 - image[at + 3]);
        for (let k = 0; k < 4; k++) image[at + k] += weight * rgba[k];
      }
    }
  }
  return image;
}

/** Views from several sides, each of which holds the bulk of the splats. */
export function viewsOf(splats: readonly Splat[], pixels: number): View[] {
  const ends = [0, 1, 2].map((k) => {
    const sorted = Float64Array.from(splats, ({ position }) => position[k]).sort();
    return [0.02, 0.98].map((share) => sorted[Math.floor(share * sorted.length)]);
  });
  const centre = ends.map(([low, high]) => (low + high) / 2);
  const width = 1.2 * Math.max(...ends.map(([low, high]) => high - low));
  const directions = [
    [0.1, 0.2, -1],
    [1, 0.3, -0.4],
    [-0.4, 1, -0.5],
    [-0.7, -0.6, 0.6],
  ];
  return directions.map((forward) => ({ forward, centre, width, pixels }));
}

/** The peak signal-to-noise ratio, in decibels, of some pictures against others. */
function psnr(found: readonly Float64Array[], expected: readonly Float64Array[]): number {
  let [sum, count] = [0, 0];
  found.forEach((image, k) => {
    for (let at = 0; at < image.length; at++, count++)
      sum += (Math.min(image[at], 1) - Math.min(expected[k][at], 1)) ** 2;
  });
  return -10 * Math.log10(sum / count);
}

/** How close the pictures of each of `others` are to those of `splats`, in decibels. */
export function likenesses(
  splats: readonly Splat[],
  others: readonly (readonly Splat[])[],
  pixels: number,
): number[] {
  const views = viewsOf(splats, pixels);
  const [expected, ...found] = [splats, ...others].map((each) =>
    views.map((view) => render(each, view)),
  );
  return found.map((pictures) => psnr(pictures, expected));
}
