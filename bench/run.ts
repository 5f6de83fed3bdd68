import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { driverEnvironment } from '../scripts/drivers.ts';
import { Report, type Benchmark } from './harness.ts';
import { recordOnPage } from './page.ts';

const here = (path: string): URL => new URL(path, import.meta.url);
const known = readdirSync(here('cases')).map((file) => file.replace(/\.[jt]s$/, ''));
const wanted = process.argv.slice(2);
// `hardware` refuses a machine with no GPU, so it runs only by name.
const names = known.filter((name) =>
  wanted.length === 0 ? name !== 'hardware' : wanted.some((word) => name.startsWith(word)),
);

async function runHere(name: string): Promise<void> {
  Object.assign(process.env, driverEnvironment());
  const { title, run }: Benchmark = (await import(`./cases/${name}.ts`)).default;
  const report = new Report();
  console.log(title);
  await run(report);
  const machine = `${cpus()[0].model.trim()}, ${availableParallelism()} cores, Node ${process.versions.node}`;
  mkdirSync(here('results'), { recursive: true });
  const peakBytes = 1024 * process.resourceUsage().maxRSS;
  const result = { title, machine, peakBytes, figures: report.figures };
  writeFileSync(here(`results/${name}.json`), JSON.stringify(result, null, 2));
  recordOnPage(name, result);
  if (report.figures.some(({ met }) => met === false)) process.exitCode = 1;
}

if (names.length === 0) {
  console.error(`no benchmark is called ${wanted.join(' or ')}; there are ${known.join(', ')}`);
  process.exitCode = 2;
} else if (names.length === 1 || known.includes(wanted.join(' '))) {
  await runHere(names.length === 1 ? names[0] : wanted[0]);
} else {
  // A process each, so that no benchmark inherits another's heap or peak memory.
  for (const name of names) {
    const args = [...process.execArgv, fileURLToPath(import.meta.url), name];
    if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
}
