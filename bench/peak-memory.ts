/** Linux carries a parent's peak into `maxRSS`, and not into the figure in /proc. */
const REPORT_PEAK = `
  import { existsSync, readFileSync } from 'node:fs';
  process.on('exit', () => {
    const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
    console.error('peak KiB', /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
  });`;

/** Makes Node report its peak resident memory on stderr. */
export const PEAK_MEMORY_FLAG = `--import=data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`;

export const peakMegabytesIn = (stderr: string): number =>
  (Number(/peak KiB (\d+)/.exec(stderr)![1]) * 1024) / 1e6;
