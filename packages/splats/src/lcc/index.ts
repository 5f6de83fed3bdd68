export { openLcc, type LccSource } from './open-lcc.ts';
export { LCC_NOTICE } from './terms.ts';
export { writeLcc, type LccOptions } from './write-lcc.ts';
