import type { Sample } from '../space/sample.ts';

const LEAST_SPLATS = 16;
/** A scene that is this much thinner along one axis than along both others stands on that axis. */
const FLATNESS = 4;

/** Says if a scene that spans several cells plainly has x or y up, where the grid takes z to be. */
export function stanceWarningOf(sample: Sample, cellSize: readonly number[]): string | undefined {
  if (sample.count < LEAST_SPLATS) return undefined;
  const spans = [0, 1, 2].map((axis) => {
    const [low, high] = sample.quantiles(axis, 0.05, 0.95);
    return high - low;
  });
  const up = [0, 1].find((axis) => FLATNESS * spans[axis] < Math.min(spans[1 - axis], spans[2]));
  if (up === undefined || Math.max(spans[1 - up], spans[2]) < cellSize[1 - up]) return undefined;
  const axis = 'xy'[up];
  return (
    `the scene is flat along ${axis}, and the grid takes z to be up, so it cuts the scene as a wall; ` +
    `if ${axis} is vertical, give --up ${axis} or --up -${axis} (in the library, transformScene's up)`
  );
}
