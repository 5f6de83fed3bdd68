import { chooseStrategy, engineOn, type Engine, type InternalOptions } from '@isobit/engine';
import type { Device, DeviceInfo, DeviceOptions } from '@isobit/ir';
import type { Area, Case, Outputs } from './case.ts';
import { digestOf, resultOf, type Result } from './outputs.ts';
import { mismatchesBetween, type Mismatch, type Report, type Run } from './report.ts';
import { variantsFor } from './variants.ts';

/** A device to be tested. */
export interface Candidate {
  readonly name: string;
  open(options: DeviceOptions): Promise<Device>;
  readonly engineOptions?: InternalOptions;
}

export interface SuiteOptions {
  /** `false` leaves out masked features, other thread counts and lowered limits. */
  readonly variants?: boolean;
  /** Called before each case. */
  readonly onProgress?: (run: string, done: number, total: number) => void;
}

interface Entry {
  /** The area's name and the case's. */
  readonly id: string;
  readonly definition: Case;
  readonly area: Area;
}

const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

function askOracle({ id, definition }: Entry, run: string, outputs: Outputs): Mismatch[] {
  const subject = { case: id, run, against: 'the oracle' };
  if ('expected' in definition) {
    const found = mismatchesBetween(subject, resultOf(definition.expected()), resultOf(outputs));
    return found.map((mismatch) => {
      const meaning = definition.explain?.(mismatch.output!, mismatch.index!);
      return meaning ? { ...mismatch, message: `${mismatch.message}, for ${meaning}` } : mismatch;
    });
  }
  try {
    definition.check(outputs);
    return [];
  } catch (error) {
    return [{ ...subject, message: messageOf(error) }];
  }
}

/** A device, with an engine for each set of options that cases ask for. */
class Bench {
  readonly device: Device;
  readonly #options: InternalOptions | undefined;
  readonly #engines = new Map<string, Promise<Engine>>();

  constructor(device: Device, options: InternalOptions | undefined) {
    this.device = device;
    this.#options = options;
  }

  async engineFor({ options, asOnHardware: operation }: Case): Promise<Engine> {
    const engine = await this.engine(options);
    if (!operation) return engine;
    const [own, hardware] = [engine.info.software, false].map(
      (software) => chooseStrategy(operation, { ...engine.info, software }).strategy.name,
    );
    if (own === hardware) return engine;
    return this.engine({ ...options, strategies: { [operation.name]: hardware } });
  }

  engine(options: InternalOptions = {}): Promise<Engine> {
    const key = JSON.stringify(options);
    if (!this.#engines.has(key))
      this.#engines.set(key, engineOn(this.device, { ...this.#options, ...options }));
    return this.#engines.get(key)!;
  }
}

class Session {
  readonly runs: Run[] = [];
  readonly results: Record<string, Result> = {};
  readonly #candidate: Candidate;
  readonly #onProgress: SuiteOptions['onProgress'];
  /** The cases that have chosen a strategy, which are all that a masked feature can reach. */
  readonly #choosers = new Set<Entry>();
  /** Each case's digest that its oracle has accepted. */
  readonly #accepted = new Map<Entry, string>();

  constructor(candidate: Candidate, onProgress: SuiteOptions['onProgress']) {
    this.#candidate = candidate;
    this.#onProgress = onProgress;
  }

  isReachedBy({ without, limits }: DeviceOptions, entry: Entry): boolean {
    if (entry.area.skipsVariants || (limits && entry.definition.large)) return false;
    return !without || this.#choosers.has(entry);
  }

  /** Opens a device, and runs the cases on it. */
  async run(name: string, options: DeviceOptions, entries: readonly Entry[]): Promise<DeviceInfo> {
    const started = performance.now();
    const open = async (): Promise<Bench> =>
      new Bench(await this.#candidate.open(options), this.#candidate.engineOptions);
    let bench = await open();
    const { backend, adapter, software } = bench.device.info;
    const digests: Record<string, string> = {};
    const faults: Mismatch[] = [];
    try {
      const { softFloat } = (await bench.engine()).info;
      for (const [done, entry] of entries.entries()) {
        this.#onProgress?.(name, done, entries.length);
        try {
          const outputs = await this.#compute(entry, await bench.engineFor(entry.definition));
          const result = resultOf(outputs);
          const found = (digests[entry.id] = await digestOf(result));
          this.results[found] = result;
          const wrong = this.#accepted.get(entry) === found ? [] : askOracle(entry, name, outputs);
          if (wrong.length === 0) this.#accepted.set(entry, found);
          faults.push(...wrong);
        } catch (error) {
          faults.push({
            case: entry.id,
            run: name,
            against: 'the oracle',
            message: `it threw: ${messageOf(error)}`,
          });
          // A device that has failed stays failed, and would take the later cases with it.
          await bench.device.dispose();
          bench = await open();
        }
      }
      const milliseconds = Math.round(performance.now() - started);
      this.runs.push({
        name,
        backend,
        adapter,
        software,
        softFloat,
        milliseconds,
        digests,
        faults,
      });
      return bench.device.info;
    } finally {
      await bench.device.dispose();
    }
  }

  async #compute(entry: Entry, engine: Engine): Promise<Outputs> {
    const outputs = await entry.definition.run(engine);
    const { strategies } = await engine.profile({ reset: true });
    if (Object.keys(strategies).length > 0) this.#choosers.add(entry);
    return outputs;
  }
}

/**
 * Runs the areas' cases on a device as it is, then under each variant. It rejects only if the
 * device cannot be opened or fails its self-test; `mismatchesIn` tells how the cases went.
 */
export async function runSuite(
  candidate: Candidate,
  areas: readonly Area[],
  { variants = true, onProgress }: SuiteOptions = {},
): Promise<Report> {
  const entries = areas.flatMap((area) =>
    area.cases().map((definition) => ({ id: `${area.name}/${definition.name}`, definition, area })),
  );
  const golden = Object.fromEntries(
    entries.map(({ id, definition, area }) => [id, area.golden[definition.name] ?? null]),
  );
  if (Object.keys(golden).length < entries.length) throw new Error('two cases have the same name');

  const session = new Session(candidate, onProgress);
  const info = await session.run(candidate.name, {}, entries);
  for (const { name, options } of variants ? variantsFor(info) : []) {
    const reached = entries.filter((entry) => session.isReachedBy(options, entry));
    if (reached.length > 0) await session.run(`${candidate.name} (${name})`, options, reached);
  }
  return { golden, runs: session.runs, results: session.results };
}
