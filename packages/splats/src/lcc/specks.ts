import { readAll } from '../edit/rewrite.ts';
import type { Range, Survey } from '../grid/survey.ts';
import { exponential, naturalLog } from '../maths/elementary.ts';
import { LONGEST } from '../space/sample.ts';

const STEPS = 65535;

/**
 * How many splats are so small beside the range of sizes that their longest axis is out by over half.
 * The file is read for this only if its sample has one that is under a step.
 */
export async function countSpecks(
  { file, sample }: Survey,
  { min, max }: Range,
  signal?: AbortSignal,
): Promise<number> {
  const steps = min.map((least, k) => (max[k] - least) / STEPS);
  const limit = naturalLog(Math.max(...steps));
  if (!(sample.quantiles(LONGEST, 0)[0] < limit)) return 0;
  const { stride, scale } = file.layout;
  let count = 0;
  for await (const rows of readAll(file, signal)) {
    for (let at = scale; at < rows.length; at += stride) {
      const log = Math.max(rows[at], rows[at + 1], rows[at + 2]);
      if (!(log < limit)) continue;
      const [size, axis] = [exponential(log), rows.indexOf(log, at) - at];
      const code = (size - min[axis]) / steps[axis];
      if (Math.abs(code - Math.round(code)) * steps[axis] > size / 2) count++;
    }
  }
  return count;
}
