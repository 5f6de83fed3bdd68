import { compareEngines } from '../engines/in-browser.ts';
import type { Benchmark } from '../harness.ts';

export default {
  title: 'Compute engines on WebGPU, in one page on SwiftShader (software)',
  run: (report) => compareEngines(report, 'webgpu'),
} satisfies Benchmark;
