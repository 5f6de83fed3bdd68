/** A program that is not fetched has no reason to leave any out. */
export { ALL_LOWERINGS as PRELOADED } from '../plans/all-lowerings.ts';
