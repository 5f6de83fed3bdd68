import { compareEngines } from '../engines/in-browser.ts';
import type { Benchmark } from '../harness.ts';

export default {
  title: 'Compute engines on WebAssembly, in one page with two threads',
  run: (report) => compareEngines(report, 'cpu'),
} satisfies Benchmark;
