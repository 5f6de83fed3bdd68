export {
  LCC_NOTICE,
  openLcc,
  writeLcc,
  type LccOptions,
  type LccSource,
  type WrittenLcc,
} from '@isobit/splats/lcc';
