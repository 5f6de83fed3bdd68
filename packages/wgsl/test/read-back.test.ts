import { testReadingBack } from './read-back.ts';

testReadingBack(['fft', 'sparse', 'splats']);
