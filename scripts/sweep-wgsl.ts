/** Runs every compute entry point under a folder on the interpreter and on back ends, and compares. */
import { fork } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { engineOn } from '@isobit/engine';
import { referenceDevice } from '@isobit/ir';
import { Command } from 'commander';
import { configurationsNamed, SOFTWARE, type Configuration } from './configurations.ts';
import { entryPointsIn, type EntryPoint } from './sweep/entries.ts';
import { findTrial, runTrial, type Outcome, type Trial } from './sweep/run.ts';

interface Job {
  readonly entry: EntryPoint;
  readonly trial?: Trial;
}

interface Row {
  readonly id: string;
  readonly verdict: string;
  readonly reference: Outcome;
  readonly others: Record<string, Outcome>;
}

const INTERPRETER: Configuration = { name: 'interpreter', open: async () => referenceDevice() };
const UNSUPPORTED = /multisampled\w* is not supported/;

/** A shader may never end, or may take its device down, so each configuration has a process. */
class Runner {
  readonly configuration: Configuration;
  #child: ReturnType<typeof fork> | undefined;

  constructor(configuration: Configuration) {
    this.configuration = configuration;
  }

  async run(job: Job, seconds: number): Promise<Outcome> {
    const { name, env } = this.configuration;
    const child = (this.#child ??= fork(process.argv[1], {
      env: { XDG_RUNTIME_DIR: tmpdir(), ...process.env, ...env, ISOBIT_SWEEP: name },
    }));
    let timer: NodeJS.Timeout | undefined;
    const outcome = await new Promise<Outcome>((resolve) => {
      timer = setTimeout(
        () => resolve({ failure: `no result after ${seconds} s` }),
        1000 * seconds,
      );
      child.once('message', resolve);
      child.once('exit', (code, signal) =>
        resolve({ failure: `its process ended with ${signal ?? code}` }),
      );
      child.send(job);
    });
    clearTimeout(timer);
    child.removeAllListeners('exit');
    // A refusal names its place in the shader. After anything else, the device is not trusted.
    if (outcome.failure && !outcome.failure.startsWith(job.entry.file)) this.stop();
    return outcome;
  }

  stop(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }
}

function serve(name: string): void {
  const [configuration] = configurationsNamed([name], [INTERPRETER, ...SOFTWARE]);
  const opened = configuration.open({}).then((device) => engineOn(device, { onWarning() {} }));
  process.on('disconnect', () => process.exit(1));
  process.on('message', ({ entry, trial }: Job) => {
    opened
      .then((engine) => (trial ? runTrial(engine, entry, trial) : findTrial(engine, entry)))
      .catch((error: Error) => ({ failure: error.message }))
      .then((outcome) => process.send!(outcome));
  });
}

/** What became of an entry point, and whether that breaks the promise of one result. */
function verdictOn(
  reference: Outcome,
  others: Record<string, Outcome>,
): [verdict: string, isFault: boolean] {
  if (UNSUPPORTED.test(reference.failure ?? '')) return ['not supported', false];
  if (reference.failure) return ['refused or failed', true];
  const outcomes = Object.values(others);
  if (outcomes.some(({ failure }) => failure)) return ['failed on a back end', true];
  const agrees = outcomes.every(({ digest }) => digest === reference.digest);
  if (reference.race) return [`data race, ${agrees ? 'one digest' : 'digests differ'}`, false];
  if (!agrees) return ['digests differ', true];
  return [reference.wrote ? 'one digest' : 'one digest, but wrote nothing', false];
}

function remarksOn(reference: Outcome, others: Record<string, Outcome>): string[] {
  const remarks = Object.entries(others).flatMap(([name, { failure, digest, onCpu }]) => [
    failure ? `${name}: ${failure}` : digest !== reference.digest && `${name}: another digest`,
    onCpu && `${name}: ran on the CPU: ${onCpu}`,
  ]);
  return [reference.failure, reference.race, ...remarks].filter(
    (remark) => typeof remark === 'string',
  );
}

async function sweep(): Promise<void> {
  const command = new Command()
    .argument('<folder>', 'holds .wgsl files, each with an optional .json of settings beside it')
    .argument('[configurations...]', SOFTWARE.map(({ name }) => name).join(', '), ['cpu'])
    .option('--only <pattern>', 'the entry points whose file:name matches', '')
    .option('--seconds <number>', 'the longest that one run may take', Number, 60)
    .option('--json <file>', 'also write every outcome there')
    .option('--reuse <file>', "take the interpreter's outcomes from an earlier --json")
    .parse();
  const { only, seconds, json, reuse } = command.opts<{
    only: string;
    seconds: number;
    json?: string;
    reuse?: string;
  }>();
  const [folder, names] = command.processedArgs as [string, string[]];
  const entries = entryPointsIn(folder).filter(({ id }) => new RegExp(only).test(id));
  if (entries.length === 0) command.error(`found no compute entry point under ${folder}`);

  const [interpreter, ...runners] = [INTERPRETER, ...configurationsNamed(names)].map(
    (each) => new Runner(each),
  );
  const earlier: Row[] = reuse ? JSON.parse(readFileSync(reuse, 'utf8')) : [];
  const rows: Row[] = [];
  const totals = new Map<string, number>();
  const tally = (what: string): unknown => totals.set(what, (totals.get(what) ?? 0) + 1);
  for (const entry of entries) {
    const known = earlier.find(({ id }) => id === entry.id)?.reference;
    const reference = known?.wrote ? known : await interpreter.run({ entry }, seconds);
    const others: Record<string, Outcome> = {};
    for (const runner of reference.failure ? [] : runners) {
      const { name } = runner.configuration;
      others[name] = await runner.run({ entry, trial: reference.trial }, seconds);
      if (others[name].onCpu) tally(`(among them, ran on the CPU for ${name})`);
    }
    const [verdict, isFault] = verdictOn(reference, others);
    console.log([`${entry.id}: ${verdict}`, ...remarksOn(reference, others)].join('\n    '));
    rows.push({ id: entry.id, verdict, reference, others });
    tally(verdict);
    if (isFault) process.exitCode = 1;
  }
  for (const runner of [interpreter, ...runners]) runner.stop();
  console.log(`\n${entries.length} entry points, on the interpreter and ${names.join(', ')}`);
  for (const [what, total] of [...totals].toSorted().toReversed())
    console.log(`${String(total).padStart(6)}  ${what}`);
  if (json) writeFileSync(json, JSON.stringify(rows, undefined, 1));
}

if (process.env.ISOBIT_SWEEP) serve(process.env.ISOBIT_SWEEP);
else await sweep();
