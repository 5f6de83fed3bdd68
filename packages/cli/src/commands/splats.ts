import { placeScene } from '@isobit/io/splats/formats';
import { SPLAT_PHASES } from '@isobit/io/splats/phases';
import type { SogOptions } from '@isobit/splats';
import { LCC_NOTICE } from '@isobit/splats/lcc';
import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { addJobFlags, runJob } from '../job.ts';
import { checkOutput } from '../output-file.ts';
import { toCells, toOneFile, type Conversion } from '../splats/convert.ts';
import { addSplatsFlags, type SplatsFlags } from '../splats/flags.ts';
import { openInput } from '../splats/open.ts';
import { targetOf } from '../splats/target.ts';
import { showProgress } from '../terminal.ts';

/** Reading and writing take most of the time, so a GPU repays its start only on the largest scenes. */
const SMALL_SCENE_SPLATS = 16_000_000;
/** Clustering harmonics is real work. */
const SMALL_SOG_SPLATS = 200_000;
const NOTICE = `${LCC_NOTICE.attribution}: ${LCC_NOTICE.link}`;

export default function splats(command: Command): void {
  command
    .description('convert Gaussian splats, or cut them into cells with levels of detail')
    .argument('<file>', 'PLY, compressed PLY, .splat, SPZ, SOG, glTF or CSV, or a scene of cells')
    .addHelpText('after', `\nLCC: ${NOTICE}\n${LCC_NOTICE.terms}`);
  addJobFlags(addSplatsFlags(command)).action(run);
}

async function run(file: string, flags: SplatsFlags): Promise<void> {
  const target = targetOf(flags);
  const { given, isLcc: isLccInput } = await openInput(file, flags, target);
  const scene = await placeScene(given, flags, target.format);
  const inputs = [...scene.lods, scene.environment ?? []].flat();
  const sources = [file, ...inputs.flatMap(({ name, parts = [] }) => [name, ...parts])];
  // The writer knows only the level that it is given, and not the scene's other files.
  if (target.name && existsSync(flags.out)) await checkOutput(flags.out, ...sources);
  // A picture may go into the scene's folder before that is there.
  if (flags.png && resolve(dirname(flags.png)) === resolve(target.folder))
    await mkdir(target.folder, { recursive: true }).catch(() => {});
  await checkOutput(flags.png, ...sources);

  const total = inputs.reduce((sum, { count }) => sum + count, 0);
  const isClustered = target.format.startsWith('sog') && flags.sh && scene.lods[0].shDegree > 0;
  const conversion: Conversion = { scene, read: given.lods.map(({ count }) => count), flags };
  await runJob(
    flags,
    total <= (isClustered ? SMALL_SOG_SPLATS : SMALL_SCENE_SPLATS),
    async (engine) => {
      const result = await interruptible((signal) => {
        const { sh, palette, seed, chunk: chunkSize } = flags;
        const onProgress: SogOptions['onProgress'] = ({ phase, done, total }) =>
          showProgress(SPLAT_PHASES[phase], done, total);
        const options = { signal, sh, palette, seed, chunkSize, onProgress };
        return target.name === undefined
          ? toCells(engine, conversion, target, options)
          : toOneFile(engine, conversion, target, options);
      }).finally(() => showProgress('', 0, 0));
      if (!isLccInput && target.format !== 'lcc') return result;
      if (flags.json) console.error(NOTICE);
      const keys = { ...result.keys, notice: NOTICE };
      return { ...result, keys, summary: [...result.summary, ['LCC', NOTICE]] };
    },
  );
}

/** Lets `work` clear up after an interrupt, and then dies of it. */
async function interruptible<R>(work: (signal: AbortSignal) => Promise<R>): Promise<R> {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  const controller = new AbortController();
  const interrupt = (name: NodeJS.Signals): void => controller.abort(name);
  for (const name of signals) process.once(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of signals) process.off(name, interrupt);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}
