import { translators } from '@isobit/engine';
import { proxy, type ProxyMarked } from 'comlink';
import { UnavailableError, type BackendName, type Engine, type HostArray } from 'isobit';
import type { Fields, Values } from '../state/fields.ts';
import { inPageTerms } from '../state/wording.ts';
import { measured, withEngine, type Measurement } from '../worker/job.ts';
import { isWgsl } from './language.ts';
import type { Launch, Output } from './launch.ts';
import { Places } from './places.ts';
import { racesIn } from './races.ts';
import { readShader } from './shader-fields.ts';
import { launchOfShader } from './shader.ts';
import { sheetOf, tablesOf, type Sheet } from './tables.ts';
import type { Doubts } from './verdict.ts';

export interface KernelInput {
  readonly text: string;
  /** Of a bare shader's fields. */
  readonly values: Values;
  readonly isFast: boolean;
}

export interface Result {
  readonly output: Output;
  readonly sheets: readonly Sheet[];
}

export interface KernelRun extends Measurement {
  /** `milliseconds` is of the first run, which compiles. This is the quickest of the later ones. */
  readonly bestMilliseconds: number;
  /** How many values are not those of the first back end. */
  readonly differences: number;
  /** Whether the GPU handed it to the CPU. */
  readonly isOnCpu: boolean;
  /** Left out where they are those of the first back end. */
  readonly results: readonly Result[];
}

export interface Refusal {
  readonly problem: string;
  readonly isAvailable: boolean;
}

const [MOST_REPEATS, REPEAT_FOR_MS, MOST_NOTES] = [5, 500, 200];

const refusal = ({ message }: Error): string => message.replace(/^/gm, '// ');

function joined(passes: readonly string[]): string {
  if (passes.length === 1) return passes[0];
  return passes.map((code, pass) => `// Pass ${pass + 1} of ${passes.length}\n${code}`).join('\n');
}

/** What `before` lacks counts as zero, as a new buffer is. */
function differencesIn(outputs: readonly Output[], before: readonly Output[]): number {
  let count = 0;
  outputs.forEach(({ values }, k) => {
    const [now, then] = [values, before[k].values].map(bytesOf);
    const size = values.BYTES_PER_ELEMENT;
    for (let at = 0; at < now.length; at++) {
      if (now[at] === (then[at] ?? 0)) continue;
      count++;
      at |= size - 1;
    }
  });
  return count;
}

const bytesOf = ({ buffer, byteOffset, byteLength }: HostArray): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** One text with its settings, from reading it to running it on each back end. Await each call. */
export class KernelSession {
  readonly #input: KernelInput;
  readonly #places = new Places();
  readonly #notes = new Set<string>();
  readonly #shader?: ReturnType<typeof readShader>;
  #launch!: Launch;
  #races: ReturnType<typeof racesIn> = { problems: [] };
  #wroteNothing = false;
  #first?: readonly Output[];

  constructor(input: KernelInput) {
    this.#input = input;

    if (isWgsl(input.text)) this.#shader = readShader(input.text, input.values);
  }

  fields(): Fields {
    return this.#shader?.fields ?? {};
  }

  /** Gives the generated shaders. A language that cannot express the kernel has the reason as a comment. */
  async translate(): Promise<Record<'WGSL' | 'GLSL', string>> {
    const { text, values, isFast: fast } = this.#input;
    try {
      this.#launch = await (this.#shader
        ? launchOfShader(this.#shader.kernel(), this.fields(), values, this.#note)
        : (await import('./script.ts')).launchInScript(text, this.#places, this.#note));
    } catch (cause) {
      throw new Error(this.#explain(cause), { cause });
    }
    const { kernel } = this.#launch;
    return {
      WGSL: await translators.wgsl(kernel, { fast }).then(joined, refusal),
      GLSL: await translators.glsl(kernel, { fast }).then(joined, refusal),
    };
  }

  /** The notes are what was printed or warned of so far. */
  findings(): { doubts: Doubts; races: string[]; notes: string[] } {
    const { race, problems } = this.#races;
    return {
      doubts: { race, wroteNothing: this.#wroteNothing, isFast: this.#input.isFast },
      races: problems.map((problem) => this.#places.explain(problem)),
      notes: [...this.#notes],
    };
  }

  run(backend: BackendName): Promise<KernelRun | Refusal> {
    const options = {
      backend,
      fast: this.#input.isFast,
      onPrint: this.#note,
      onWarning: this.#warn,
    };
    return withEngine(options, (engine) => this.#runOn(engine)).catch((error) => ({
      problem: this.#explain(error),
      isAvailable: !(error instanceof UnavailableError),
    }));
  }

  async #runOn(engine: Engine): Promise<KernelRun> {
    const { kernel, count, run } = this.#launch;
    const once = (): Promise<[Output[], Measurement]> =>
      measured(
        engine,
        () => run(engine, count),
        (outputs) => outputs.map(({ array }) => array.data),
      );
    const [outputs, first] = await once();
    const [times, deadline]: [number[], number] = [[], performance.now() + REPEAT_FOR_MS];
    do times.push((await once())[1].milliseconds);
    while (times.length < MOST_REPEATS && performance.now() < deadline);

    const { onCpu } = await engine.report(kernel);
    const differences = differencesIn(outputs, (this.#first ??= outputs));
    const isFirst = this.#first === outputs;
    if (isFirst) {
      const untouched = await run(
        engine,
        count.map(() => 0),
      );
      this.#wroteNothing = differencesIn(outputs, untouched) === 0;
      if (!this.#races.race) this.#races = racesIn(this.#launch);
    }
    const results = (isFirst || differences > 0 ? outputs : []).map((output) => ({
      output,
      sheets: tablesOf(output.name, output.shape, output.values).map(sheetOf),
    }));
    return {
      ...first,
      bestMilliseconds: Math.min(...times),
      differences,
      isOnCpu: !!onCpu,
      results,
    };
  }

  #explain(problem: unknown): string {
    return inPageTerms(this.#places.explain(problem), this.fields());
  }

  readonly #note = (text: string): void => {
    if (this.#notes.size < MOST_NOTES) this.#notes.add(this.#places.explain(text));
  };

  /** The engine follows the real count and uniforms, and so can prove a race that the analysis did not. */
  readonly #warn = (text: string): void => {
    const lines = text.replace(/^isobit: /, '').split('\n');
    if (text.includes(': a data race: ')) this.#races = { race: 'proven', problems: lines };
    else lines.forEach(this.#note);
  };
}

export const openKernel = (input: KernelInput): KernelSession & ProxyMarked =>
  proxy(new KernelSession(input));
