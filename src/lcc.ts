// LCC scenes, whose format has terms of its own. See docs/splats.md#lcc-and-its-terms.
export {
  LCC_NOTICE,
  openLcc,
  writeLcc,
  type LccOptions,
  type LccSource,
  type WrittenLcc,
} from '@isobit/splats/lcc';
