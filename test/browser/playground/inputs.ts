/** Small files whose right answers are known. */
import { writeNpy } from '@isobit/npy';
import { cellCulture, photograph } from '@isobit/stitch';
import { encode } from 'fast-png';
import { MARKUP } from './harness.ts';

const IDS = [MARKUP, ...'bcdefgh'];
export const RING = [
  'source,target,weight',
  ...IDS.map((id, k) => `${id},${IDS[(k + 1) % 8]},${k + 1}`),
  'b,f,2.5',
].join('\n');

export const BRIGHT = { row: -10, column: 5 };

/** A scan of one bright pixel, on points that cover k-space evenly. */
export function scanFiles(count = 2000) {
  const data = new Float64Array(2 * count).map(
    (_, at) => Math.PI * (2 * ((Math.floor(at / 2) * [0.7548777, 0.5698403][at % 2]) % 1) - 1),
  );
  const phase = (point) => -(BRIGHT.row * data[2 * point] + BRIGHT.column * data[2 * point + 1]);
  const samples = data.map((_, at) => (at % 2 ? Math.sin : Math.cos)(phase(at >> 1)));
  return {
    'k.npy': writeNpy({ dtype: 'float64', shape: [count, 2], data }),
    'y.npy': writeNpy({ dtype: 'complex128', shape: [count], data: samples }),
  };
}

export const CORNERS = {
  'tiles/r0_c0.png': [0, 0],
  'tiles/r0_c1.png': [91, 3],
  'tiles/r1_c0.png': [2, 88],
  'tiles/r1_c1.png': [94, 92],
};

/** A folder `scan`, with a picture of its own beside the folder of tiles. */
export function tileFiles() {
  const specimen = cellCulture({ width: 260, height: 260 }, 150);
  const shot = (corner, side) =>
    encode({
      ...photograph(specimen, corner, { width: side, height: side }),
      depth: 16,
      channels: 1,
    });
  const tiles = Object.entries(CORNERS).map(([name, corner]) => [
    `scan/${name}`,
    shot(corner, 128),
  ]);
  return { ...Object.fromEntries(tiles), 'scan/overview.png': shot([0, 0], 40) };
}

/** Splats at these places, in the .splat format. */
export function splatFile(...places) {
  const floats = new Float32Array(8 * places.length);
  places.forEach((place, splat) => floats.set([...place, 1, 1, 1], 8 * splat));
  return new Uint8Array(floats.buffer);
}
