import { zipSync } from 'fflate';
import { moveCounter } from '../output/displacement.ts';
import type { FileJob, FileWriter } from '../output/one-file.ts';
import { sortedRows } from '../space/blocks.ts';
import { encodeSog } from './encode.ts';

/** Neighbours go side by side, where the pictures' compression finds them alike. */
function encode(job: FileJob): Promise<Map<string, Uint8Array>> {
  const { files, survey, degree, palette, seed, pass } = job;
  const { file, kept: count } = survey;
  files.noteOffset(file, 'among its extras');
  const [{ clamped }, countMove] = [files.losses, moveCounter(files.losses, survey.sample)];
  return encodeSog(
    { pass: pass('write'), file, count, degree, palette, seed, clamped, countMove },
    sortedRows(pass('sort'), survey, degree),
  );
}

export const writeSogFolder: FileWriter = async (job) => {
  for (const [name, bytes] of await encode(job)) await job.files.add(name, bytes);
};

export const writeSogBundle: FileWriter = async (job) => {
  // A zip has local times, so this is the same in every zone.
  const mtime = new Date(2000, 0, 1, 12);
  const parts = Object.fromEntries(await encode(job));
  await job.files.add(job.name, zipSync(parts, { level: 0, mtime }));
};
