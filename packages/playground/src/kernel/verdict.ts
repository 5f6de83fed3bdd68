import { counted } from '../state/phrases.ts';
import type { Outcome } from '../worker/job.ts';

/** What keeps equal bits from meaning that the promise was kept. */
export interface Doubts {
  readonly race?: 'proven' | 'possible';
  /** Every result is as it was before the run. */
  readonly wroteNothing?: boolean;
  readonly isFast?: boolean;
}

export const isDoubted = ({ race, wroteNothing, isFast }: Doubts): boolean =>
  !!(race || wroteNothing || isFast);

/** `failures` are of back ends that started and then failed. Only a comparison that shows something is good. */
export function verdictOn(digests: readonly string[], failures: number, doubts: Doubts): Outcome {
  const { race, wroteNothing, isFast } = doubts;
  const isSame = digests.every((digest) => digest === digests[0]);
  const found = `${digests.length} back ends gave ${isSame ? 'the same' : 'different'} bits`;
  if (failures > 0) return { text: `It failed on ${counted(failures, 'back end')}.`, tone: 'bad' };
  if (race === 'proven')
    return { text: 'It has a data race, so its result is not promised.', tone: 'bad' };
  if (race)
    return { text: 'It may have a data race, and then its result is not promised.', tone: 'warn' };
  if (digests.length < 2)
    return {
      text: 'Only one back end is available, so there is nothing to compare.',
      tone: 'warn',
    };
  if (!isSame)
    return isFast
      ? { text: `${found}, as fast mode allows.`, tone: 'warn' }
      : { text: `${found}.`, tone: 'bad' };
  if (wroteNothing)
    return { text: 'It changed nothing, so there is nothing to compare.', tone: 'warn' };
  return isFast
    ? { text: `${found}, which fast mode does not promise.`, tone: 'warn' }
    : { text: `${found}.`, tone: 'good' };
}
