/** Formats that spread a few bits over a range of positions move splats where the range is wide. */
import { exponential } from '../maths/elementary.ts';
import { LONGEST, type Sample } from '../space/sample.ts';
import type { Losses } from './losses.ts';

/** Takes the square of how far a splat has moved, and where its three log scales are. */
export type MoveCounter = (square: number, logScales: Float32Array, at: number) => void;

/** Counts the moves that show. One within the scene's median size does not, however small the splat. */
export function moveCounter(losses: Losses, sample: Sample): MoveCounter {
  const usual = exponential(2 * sample.quantiles(LONGEST, 0.5)[0]);
  return (square, logScales, at) => {
    if (!(square > usual)) return;
    const longest = Math.max(logScales[at], logScales[at + 1], logScales[at + 2]);
    if (square > exponential(2 * longest)) losses.displaced++;
  };
}
