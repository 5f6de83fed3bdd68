/** The archive's entry for a machine that is lent briefly: the benchmark, then the suite, in a set time. */
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';

/** For the suite to write its report. */
const SPARE_SECONDS = 5;

const command = new Command('run all')
  .argument('<folder>', 'receives hardware.json and suite.json')
  .argument('[suite arguments...]', 'after --, as for "run suite"')
  .option('--seconds <count>', 'for both; the benchmark may take half', '570')
  .parse();
const [folder, ...suiteArguments] = command.args;
const seconds = Number(command.opts().seconds);
if (!(seconds > 2 * SPARE_SECONDS))
  command.error(`--seconds must be a number over ${2 * SPARE_SECONDS}`, { exitCode: 2 });

function run(script: string, args: readonly unknown[], env: object = {}): void {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const { status } = spawnSync(process.execPath, [path, ...args.map(String)], {
    stdio: 'inherit',
    env: { ...env, ...process.env },
  });
  if (status !== 0) process.exitCode = 1;
}

mkdirSync(folder, { recursive: true });
const hasPython = spawnSync('python3', ['--version']).status === 0;
// The benchmark needs the GPU to itself, and the suite mostly waits for shaders to compile.
run('../../bench/run.js', ['hardware', '--out', folder], {
  ISOBIT_SECONDS: String(seconds / 2),
  ...(hasPython && { ISOBIT_PYTHON: 'python3' }),
});
run('hardware-matrix.js', [
  ...['--split', '--jobs', availableParallelism(), '--out', join(folder, 'suite.json')],
  ...['--seconds', Math.max(Math.floor(seconds - process.uptime()) - SPARE_SECONDS, 1)],
  ...suiteArguments,
]);
