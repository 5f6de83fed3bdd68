import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { driverEnvironment } from '../scripts/drivers.ts';
import { printFigure, Report, type Benchmark } from './harness.ts';
import { loadResults, saveResult } from './results.ts';

const here = (path: string): URL => new URL(path, import.meta.url);
const known = readdirSync(here('cases')).map((file) => file.replace(/\.[jt]s$/, ''));

const command = new Command('npm run bench --')
  .description('Runs benchmarks, records them in bench/results and rewrites the performance page.')
  .argument('[names...]', `names, or their starts: ${known.join(', ')}`)
  .option('--show', 'print the recorded figures, and run nothing')
  .option('--no-record', 'leave the recorded figures and the page as they are')
  .option('--out <folder>', 'save the JSON there instead')
  .parse();
const options = command.opts<{ show?: true; record: boolean; out?: string }>();

/** A whole name means that benchmark alone. `hardware` needs a GPU, so it runs only by name. */
function namesFor(words: readonly string[]): string[] {
  if (words.length === 0) return known.filter((name) => options.show || name !== 'hardware');
  return words.flatMap((word) => {
    const names = known.includes(word) ? [word] : known.filter((name) => name.startsWith(word));
    if (names.length > 0) return names;
    const message = `no benchmark is called ${word}; there are ${known.join(', ')}`;
    return command.error(message, { exitCode: 2 });
  });
}

function show(names: readonly string[]): void {
  const results = loadResults();
  for (const name of names) {
    const result = results.get(name);
    console.log(`${name}: ${result ? `${result.title}, on ${result.machine}` : 'not recorded'}`);
    result?.figures.forEach(printFigure);
  }
}

async function runHere(name: string): Promise<void> {
  Object.assign(process.env, driverEnvironment());
  const { title, run }: Benchmark = (await import(`./cases/${name}.ts`)).default;
  const report = new Report();
  console.log(title);
  await run(report);
  const { figures, unrecorded } = report;
  if (figures.some(({ met }) => met === false)) process.exitCode = 1;

  const machine = `${cpus()[0].model.trim()}, ${availableParallelism()} cores, Node ${process.versions.node}`;
  const result = { title, machine, peakBytes: 1024 * process.resourceUsage().maxRSS, figures };
  if (unrecorded) {
    if (options.out) saveResult(`${name}-unrecorded`, { unrecorded, ...result }, options.out);
    return console.log(`  Not recorded: ${unrecorded}.`);
  }
  if (options.out) return saveResult(name, result, options.out);
  if (!options.record) return;
  saveResult(name, result);
  // The offline archive has no page.
  if (existsSync(here('../docs'))) await import('./page/write.ts');
}

/** So that no benchmark inherits another's heap or peak memory. */
function runInChild(name: string): void {
  const flags = options.out ? ['--out', options.out] : options.record ? [] : ['--no-record'];
  const args = [...process.execArgv, fileURLToPath(import.meta.url), name, ...flags];
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}

const names = [...new Set(namesFor(command.args))];
if (options.show) show(names);
else if (names.length === 1) await runHere(names[0]);
else names.forEach(runInChild);
