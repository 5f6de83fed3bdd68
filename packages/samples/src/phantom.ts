import { unitCircle } from '@isobit/nufft';

/** The fraction of a circle from one spoke to the next. */
const GOLDEN_TURN = (Math.sqrt(5) - 1) / 4;

/** Shepp and Logan's head in high contrast: brightness, half axes, centre, and tilt in degrees. */
const ELLIPSES = [
  [1, 0.69, 0.92, 0, 0, 0],
  [-0.8, 0.6624, 0.874, 0, -0.0184, 0],
  [-0.2, 0.11, 0.31, 0.22, 0, -18],
  [-0.2, 0.16, 0.41, -0.22, 0, 18],
  [0.1, 0.21, 0.25, 0, 0.35, 0],
  [0.1, 0.046, 0.046, 0, 0.1, 0],
  [0.1, 0.046, 0.046, 0, -0.1, 0],
  [0.1, 0.046, 0.023, -0.08, -0.605, 0],
  [0.1, 0.023, 0.023, 0, -0.606, 0],
  [0.1, 0.023, 0.046, 0.06, -0.605, 0],
];

/** Each pixel averages four samples each way, as a scanner's voxel averages what lies in it. */
export function phantom(side: number): Float32Array {
  const image = new Float32Array(2 * side * side);
  const fine = 4 * side;
  for (const [brightness, a, b, centreX, centreY, tilt] of ELLIPSES) {
    const [cosine, sine] = unitCircle(tilt / 360);
    for (let row = 0; row < fine; row++) {
      for (let column = 0; column < fine; column++) {
        const x = (2 * column + 1) / fine - 1 - centreX;
        const y = 1 - (2 * row + 1) / fine - centreY;
        const along = (x * cosine + y * sine) / a;
        const across = (y * cosine - x * sine) / b;
        if (along * along + across * across <= 1)
          image[2 * ((row >> 2) * side + (column >> 2))] += brightness / 16;
      }
    }
  }
  return image;
}

/** Lines through the centre of k-space, each of `readout` points. */
export function radialSpokes(spokes: number, readout: number): Float64Array {
  const directions = Array.from({ length: spokes }, (_, spoke) => unitCircle(spoke * GOLDEN_TURN));
  return new Float64Array(2 * spokes * readout).map((_, at) => {
    const radius = (2 * Math.PI * (((at >> 1) % readout) - readout / 2)) / readout;
    return radius * directions[Math.floor(at / 2 / readout)][at & 1];
  });
}
