/** The deep run: many random programs on each configuration, compared with the interpreter. */
import { checkEngine } from '@isobit/conformance/random';
import { engineOn } from '@isobit/engine';
import { Command } from 'commander';
import { configurationsNamed, SOFTWARE } from './configurations.ts';
import { inChild, serveParent } from './in-child.ts';

interface Job {
  readonly name: string;
  readonly runs: number;
  readonly seed: number;
  readonly size: number;
  readonly wide?: boolean;
}

/** Programs for each process, which drivers never finish forgetting. */
const BATCH = 500;

await serveParent(async ({ name, ...options }: Job) => {
  const engine = await engineOn(await configurationsNamed([name])[0].open({}), { onWarning() {} });
  await checkEngine(engine, options).finally(() => engine.dispose());
});

const command = new Command()
  .argument('[configurations...]', SOFTWARE.map(({ name }) => name).join(', '), [
    'cpu',
    'webgpu-swiftshader',
    'webgl2-swiftshader',
  ])
  .option('--runs <count>', 'programs for each configuration', Number, 10_000)
  .option(
    '--seed <number>',
    `the seed of the first ${BATCH} programs; each batch takes the next`,
    Number,
    1,
  )
  .option('--size <steps>', 'the most steps at the top of a program', Number, 20)
  .option('--wide', 'mix in f64, i64 and u64')
  .parse();
const { runs, seed, size, wide } = command.opts<Omit<Job, 'name'>>();
if (![runs, seed, size].every((value) => Number.isInteger(value) && value >= 1))
  command.error('--runs, --seed and --size take positive whole numbers');

for (const configuration of configurationsNamed(command.processedArgs[0])) {
  const { name } = configuration;
  const started = performance.now();
  let agreed = 0;
  for (let done = 0; done < runs; done += BATCH) {
    const job: Job = {
      name,
      runs: Math.min(BATCH, runs - done),
      seed: seed + done / BATCH,
      size,
      wide,
    };
    try {
      await inChild(configuration, job);
      agreed += job.runs;
    } catch (error) {
      console.log(`${name}, seed ${job.seed}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
    console.log(
      `${name}: ${agreed} of ${done + job.runs} programs agree, after ${Math.round((performance.now() - started) / 1000)} s`,
    );
  }
}
