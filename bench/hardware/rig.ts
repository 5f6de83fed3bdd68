import { createEngine, engineOn, type Engine, type EngineOptions } from '@isobit/engine';
import { onEgl } from '../../scripts/configurations.ts';
import { deviceName } from '../device-name.ts';
import { race, type Contender, type Report, type Timing } from '../harness.ts';

export type Gpu = 'webgpu' | 'webgl2';

/** What each part of the hardware benchmark works with. Its process's end releases what it opens. */
export class Rig {
  readonly report: Report;
  /** Whether the drivers may be software, and the sizes are small. */
  readonly isRehearsal: boolean;
  /** Calls to each wait, which would otherwise take much of a GPU's time. */
  readonly repeats: number;

  constructor(report: Report, isRehearsal: boolean) {
    this.report = report;
    this.isRehearsal = isRehearsal;
    this.repeats = isRehearsal ? 1 : 20;
  }

  size(rehearsed: number, real: number): number {
    return this.isRehearsal ? rehearsed : real;
  }

  /** WebGL2 goes through EGL, which needs no browser. A process can open it once. */
  async open(backend: Gpu, options: EngineOptions = {}): Promise<Engine> {
    const engine =
      backend === 'webgpu'
        ? await createEngine({ ...options, backend })
        : await engineOn(await onEgl({}), options);
    if (engine.info.software && !this.isRehearsal)
      throw new Error(`it got ${deviceName(engine)}, and needs a real GPU`);
    return engine;
  }

  /** The machine's own WebGPU, with the globals that a page has. */
  async nativeGpu(): Promise<GPU> {
    const { create, globals } = await import('webgpu');
    Object.assign(globalThis, globals, { navigator: { gpu: create([]) } });
    return navigator.gpu;
  }

  /** Its time is that of one call to `work`. */
  queued(engine: Engine, name: string, work: () => unknown): Contender {
    return this.repeated(
      name,
      () => engine.scope(() => void work()),
      () => engine.finish(),
    );
  }

  repeated(name: string, queue: () => unknown, wait: () => Promise<unknown>): Contender {
    return {
      name,
      run: async () => {
        const start = performance.now();
        for (let k = 0; k < this.repeats; k++) queue();
        await wait();
        return (performance.now() - start) / this.repeats;
      },
    };
  }

  race(contenders: readonly Contender[]): Promise<Timing[]> {
    return race(contenders, { rounds: this.size(1, 5), warmUps: 1 });
  }

  /** Reports the passes that `work` takes, and the bytes that they bind over those of its input. */
  async count(
    what: string,
    engine: Engine,
    inputBytes: number,
    work: () => unknown,
  ): Promise<void> {
    await engine.profile({ reset: true });
    engine.scope(() => void work());
    const { passes, kernels } = await engine.profile();
    const bytes = kernels.reduce((total, each) => total + each.bytes, 0);
    this.report.figure(`${what}: passes`, passes, '');
    this.report.figure(`${what}: bytes bound, over its input's`, bytes / inputBytes, '×');
  }
}

export type Part = (rig: Rig) => Promise<void>;
