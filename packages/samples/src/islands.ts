import { seededRandom } from '@isobit/engine';
import { colourCoefficient, packedLayout, type SplatFile } from '@isobit/splats';

type Colour = readonly [red: number, green: number, blue: number];

export const SEA = { width: 1280, height: 800 };
const SPLATS = 150_000;
/** The centre, radius and height of each. */
const HILLS = [
  [400, 390, 330, 0.85],
  [300, 280, 150, 0.35],
  [720, 500, 260, 0.5],
  [980, 300, 250, 0.8],
  [1080, 620, 130, 0.45],
  [170, 640, 120, 0.35],
];
const TERRAIN: readonly (readonly [below: number, colour: Colour])[] = [
  [0.06, [0.15, 0.4, 0.7]],
  [0.13, [0.3, 0.68, 0.8]],
  [0.18, [0.92, 0.85, 0.6]],
  [0.42, [0.4, 0.68, 0.3]],
  [0.65, [0.18, 0.45, 0.25]],
  [0.86, [0.55, 0.5, 0.45]],
  [Infinity, [0.96, 0.96, 1]],
];

/** A smooth wave between -1 and 1, from arithmetic that is the same everywhere. */
function wave(t: number): number {
  const phase = 2 * (t - Math.floor(t)) - 1;
  return 4 * phase * (1 - Math.abs(phase));
}

function heightAt(x: number, y: number): number {
  const u = x + 22 * wave(y / 210) + 7 * wave((x + y) / 67);
  const v = y + 22 * wave(x / 250) + 7 * wave((x - y) / 83);
  return HILLS.reduce((total, [hillX, hillY, radius, height]) => {
    const near = Math.max(
      0,
      1 - ((u - hillX) * (u - hillX) + (v - hillY) * (v - hillY)) / (radius * radius),
    );
    return total + height * near * near;
  }, 0);
}

/** A landscape of splats on the `SEA`, with z up. */
export function islands(): SplatFile {
  const random = seededRandom(1);
  const layout = packedLayout(0);
  const rows = new Float32Array(SPLATS * layout.stride);
  for (let at = 0; at < rows.length;) {
    const [x, y] = [SEA.width * random(), SEA.height * random()];
    const height = heightAt(x, y);
    if (height < 0.02 * random() + 0.002) continue;
    const light = 0.92 + 0.1 * random() + 12 * (height - heightAt(x - 3, y - 3));
    const [, colour] = TERRAIN.find(([below]) => height < below)!;
    const size = 0.3 + 0.7 * random();
    const coefficients = colour.map((channel) => colourCoefficient(channel * light));
    rows.set([x, y, 100 * height, ...coefficients, 3 * random(), size, size, -2, 1, 0, 0, 0], at);
    at += layout.stride;
  }
  function* chunks(size: number): Generator<Float32Array> {
    for (let at = 0; at < rows.length; at += size * layout.stride)
      yield rows.subarray(at, at + size * layout.stride);
  }
  return { name: 'islands', count: SPLATS, shDegree: 0, layout, chunks };
}
