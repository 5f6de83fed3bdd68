/** A program that is not fetched has no reason to leave any out. */
export { WIDE_LOWERINGS as PRELOADED } from '../wide/plan.ts';
