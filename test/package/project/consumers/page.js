import { createEngine, digest, kernel, output, u32 } from 'isobit';
import work from './work.cjs';

globalThis.outcome = work({ createEngine, digest, kernel, output, u32 });
