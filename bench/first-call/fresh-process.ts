import { fileURLToPath } from 'node:url';
import type { Contender } from '../harness.ts';
import { runNode } from '../splat-scene.ts';

const JOB = fileURLToPath(new URL('job.js', import.meta.url));

/**
 * The first and the last of `calls` in one fresh process, which must race in this order. It reads
 * its input from `folder`, and leaves the first call's result there as `ours`.
 */
export function firstAndWarm(folder: string, request: object, calls = 3): Contender[] {
  let milliseconds: number[];
  const start = (): number[] =>
    JSON.parse(runNode(JOB, folder, JSON.stringify({ ...request, calls })).stdout);
  return [
    { name: 'isobit, first call', run: () => (milliseconds = start())[0] },
    { name: 'isobit, warm', run: () => milliseconds.at(-1) },
  ];
}
