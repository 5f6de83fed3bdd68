import { compareEngines } from '../engines/in-browser.ts';
import type { Benchmark } from '../harness.ts';

export default {
  title: 'Compute engines on WebGL2, in one page on SwiftShader (software)',
  run: (report) => compareEngines(report, 'webgl2'),
} satisfies Benchmark;
