import type { StitchProgress } from '@isobit/stitch';
import type { Progress } from '../worker/job.ts';

const PHASES: Record<StitchProgress['phase'], string> = {
  layout: 'Finding the grid…',
  search: 'Matching neighbours…',
  refine: 'Refining the matches…',
  mosaic: 'Blending…',
};

export const reporter =
  (progress: Progress) =>
  ({ phase, done, total }: StitchProgress): void =>
    progress(PHASES[phase], done / total);
