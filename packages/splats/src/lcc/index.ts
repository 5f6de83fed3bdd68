export { openLcc, type LccSource } from './open-lcc.ts';
export { LCC_NOTICE } from './terms.ts';
export { writeLcc, type LccOptions, type WrittenLcc } from './write-lcc.ts';
