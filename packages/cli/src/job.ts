import {
  BACKENDS,
  withRecovery,
  type Attempt,
  type Engine,
  type EngineOptions,
  type InternalOptions,
  type Profile,
  type Recovery,
} from '@isobit/engine';
import { inPieces } from '@isobit/io/text';
import type { BackendName } from '@isobit/ir';
import { Option, type Command } from 'commander';
import { wholeNumber } from './flags.ts';
import { printPieces } from './output-file.ts';
import { checkTraceFile, formatProfile, takeProfile } from './profile.ts';
import { formatTable, jsonPieces, note, tableLines, type TableRow } from './terminal.ts';

export interface JobFlags {
  readonly backend: BackendName | 'auto';
  readonly fast?: boolean;
  readonly flush?: boolean;
  readonly softFloat?: boolean;
  readonly threads?: number;
  readonly profile?: boolean;
  readonly trace?: string;
  readonly json?: boolean;
}

export interface JobResult {
  readonly digest: string;
  /** From upload to read-back. */
  readonly computeMs: number;
  /** The job's own JSON keys. */
  readonly keys: object;
  /** The same, and anything else, as rows for people to read. */
  readonly summary: readonly TableRow[];
  /** A table for people, above the summary. */
  readonly listing?: Iterable<TableRow>;
}

const MOST_THREADS = 256;

/** Adds the flags that choose an engine. */
export function addEngineFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--backend <name>', 'where to compute')
        .choices(['auto', ...BACKENDS])
        .default('auto'),
    )
    .option('--fast', "use the driver's own float behaviour, giving up identical bits")
    .option(
      '--threads <count>',
      'CPU threads (default: one per core)',
      wholeNumber(1, MOST_THREADS),
    )
    .option('--json', 'print the result as one JSON object');
}

/** Adds the flags that every job takes. */
export function addJobFlags(command: Command): Command {
  return addEngineFlags(command)
    .option('--profile', 'report the strategies, passes and time per kernel')
    .option('--trace <file.json>', 'profile, and write a Chrome trace')
    .hook('preAction', checkTraceFile);
}

/**
 * Opens an engine, runs a job on it and prints the result. Under `auto`, a job that `isSmall`
 * goes straight to the CPU, since finding a GPU would take longer than the work. A larger one
 * goes to a back end that can run its `kernels`. After a fault of the device, `job` is called again.
 */
export async function runJob(
  flags: JobFlags,
  isSmall: boolean,
  job: (engine: Engine, attempt: Attempt) => Promise<JobResult>,
  kernels?: EngineOptions['kernels'],
): Promise<void> {
  const { backend, fast, flush, softFloat, threads, trace } = flags;
  const profile = flags.profile || trace !== undefined;
  const choice: InternalOptions =
    backend === 'auto'
      ? { backend: isSmall ? ['cpu', 'webgpu'] : 'auto', kernels, trustsCpu: isSmall }
      : { backend, trustsCpu: true };
  await withRecovery(
    async (engine, attempt) => {
      const result = await job(engine, attempt);
      await printResult(
        engine,
        flags,
        result,
        profile ? await takeProfile(engine, trace) : undefined,
      );
    },
    { ...choice, fast, flush, softFloat, threads, profile, onRecovery, onWarning },
  );
}

const warned = new Set<string>();

/** Says what the engine may find too, which is then not said again. */
export function warnAhead(line: string): void {
  warned.add(line);
  note(line);
}

function onWarning(message: string): void {
  const isNew = (line: string): boolean => ![...warned].some((said) => line.endsWith(said));
  for (const line of message.split('\n').filter(isNew)) console.warn(line);
}

function onRecovery({ error, from, to }: Recovery): void {
  const place = from === to ? `a new ${to} device` : `${to} in place of ${from}`;
  note(`${error.message}; carrying on with ${place}`, 'isobit: ');
}

export async function timed<R>(work: () => Promise<R>): Promise<[result: R, milliseconds: number]> {
  const start = performance.now();
  const result = await work();
  return [result, Math.round((performance.now() - start) * 100) / 100];
}

async function printResult(
  { info }: Engine,
  flags: JobFlags,
  { digest, computeMs, keys, summary, listing }: JobResult,
  profile?: Profile,
): Promise<void> {
  if (flags.json)
    return printPieces(
      inPieces(jsonPieces({ backend: info.backend, digest, computeMs, ...keys, profile })),
    );
  if (listing) {
    await printPieces(inPieces(tableLines(listing), '\n'));
    console.log();
  }
  const traits = [info.adapter, info.software && 'software', !info.exact && 'fast mode'].filter(
    Boolean,
  );
  console.log(
    formatTable([
      ...summary,
      ['back end', `${info.backend} (${traits.join(', ')})`],
      ['compute', `${computeMs} ms`],
      ['digest', digest],
    ]),
  );
  if (profile) console.error(`\n${formatProfile(profile)}`);
}
