import type { Lowerings } from '../plans/setting.ts';

export const PRELOADED: Lowerings = {};
