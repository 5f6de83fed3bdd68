import { checkBarriers } from '../analysis/missed-barriers.ts';
import { currentTrace } from './trace.ts';

/** Waits for the whole workgroup, all of which must reach it. */
export function barrier(): void {
  currentTrace().addLocated({ kind: 'barrier' });
  currentTrace().checkBarriers = checkBarriers;
}
