import { createEngine } from '@isobit/engine';
import { fork } from 'node:child_process';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PARTS } from '../hardware/parts.ts';
import type { Benchmark, Figure, Report } from '../harness.ts';

const REFUSAL = `It needs a real GPU. Set ISOBIT_OWN_DRIVERS=1 to use this machine's own drivers, or
ISOBIT_ALLOW_SOFTWARE=1 to rehearse on this one, with figures that say nothing of a GPU.`;

const MAIN = fileURLToPath(new URL(`../hardware/main${extname(import.meta.url)}`, import.meta.url));
/** Or a first call would find the shaders that an earlier part compiled. */
const NO_SHADER_CACHE = { MESA_SHADER_CACHE_DISABLE: 'true', __GL_SHADER_DISK_CACHE: '0' };
const MOST_PART_SECONDS = 90;

/** In a process of its own, so that a crash or a hang costs no other figures. Says if it finished. */
function runPart(report: Report, args: string[], seconds: number): Promise<boolean> {
  const child = fork(MAIN, args, {
    env: { ...process.env, ...NO_SHADER_CACHE },
    timeout: Math.ceil(1000 * seconds),
    killSignal: 'SIGKILL',
  });
  child.on('message', (figure) => report.figures.push(figure as Figure));
  return new Promise((resolve) => child.on('close', (code) => resolve(code === 0)));
}

export default {
  title: 'WebGPU, and WebGL2 through EGL, on the driver that each row names',
  async run(report) {
    const { ISOBIT_ALLOW_SOFTWARE, ISOBIT_JOBS, ISOBIT_SECONDS = Infinity } = process.env;
    const deadline = performance.now() / 1000 + Number(ISOBIT_SECONDS);
    const engine = await createEngine({ backend: 'webgpu' });
    const { adapter, software } = engine.info;
    await engine.dispose();
    if (software && !ISOBIT_ALLOW_SOFTWARE) {
      console.error(`The hardware benchmark got "${adapter}", which is software. ${REFUSAL}`);
      process.exit(2);
    }
    const wanted = ISOBIT_JOBS?.split(',') ?? [''];
    const names = Object.keys(PARTS).filter((name) => wanted.some((word) => name.startsWith(word)));
    if (ISOBIT_JOBS) report.unrecorded = 'ISOBIT_JOBS narrowed it';
    if (software) report.unrecorded = `a rehearsal at small sizes on software (${adapter})`;

    const unfinished: string[] = [];
    for (const name of names) {
      const left = deadline - performance.now() / 1000;
      const seconds = software ? Math.min(left, 3600) : Math.min(left, MOST_PART_SECONDS);
      const args = [name, software ? 'rehearsal' : 'hardware'];
      if (!(seconds > 0 && (await runPart(report, args, seconds)))) unfinished.push(name);
    }
    const what = ['parts that failed or ran out of time', ...unfinished].join('; ');
    report.figure(what, unfinished.length, '', { atMost: 0 });
  },
} satisfies Benchmark;
