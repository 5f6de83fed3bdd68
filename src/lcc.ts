export { LCC_NOTICE, openLcc, writeLcc, type LccOptions, type LccSource } from '@isobit/splats/lcc';
