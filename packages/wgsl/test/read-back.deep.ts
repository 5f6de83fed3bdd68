import { SHIPPED_AREAS, testReadingBack } from './read-back.ts';

testReadingBack(SHIPPED_AREAS);
