import { digest } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import type { Command } from 'commander';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Demo } from '../demos/demo.ts';
import { addJobFlags, runJob, type JobFlags } from '../job.ts';
import { writeOutput } from '../output-file.ts';

const DEMOS: Record<string, () => Promise<{ default: Demo }>> = {
  mst: () => import('../demos/mst.ts'),
  layout: () => import('../demos/layout.ts'),
  stitch: () => import('../demos/stitch.ts'),
  nufft: () => import('../demos/nufft.ts'),
  splats: () => import('../demos/splats.ts'),
};

export default function demo(command: Command): void {
  command
    .description('run each job on generated input, write pictures and print digests')
    .option('--out <folder>', 'where the pictures go', 'isobit-demo');
  addJobFlags(command).action(run);
}

async function run(flags: JobFlags & { readonly out: string }): Promise<void> {
  await mkdir(flags.out, { recursive: true }).catch((error: Error) => {
    throw new InputError(`cannot make the folder ${flags.out}: ${error.message}`);
  });
  await runJob(flags, true, async (engine) => {
    const jobs = [];
    for (const [name, load] of Object.entries(DEMOS)) {
      const { summary, result, computeMs, png } = await (await load()).default(engine);
      const picture = join(flags.out, `${name}.png`);
      await writeOutput(picture, png);
      jobs.push({ name, summary, digest: await digest(...result), computeMs, picture });
    }
    return {
      digest: await digest(new TextEncoder().encode(jobs.map((job) => job.digest).join(''))),
      computeMs: Math.round(jobs.reduce((total, { computeMs }) => total + computeMs, 0)),
      keys: { jobs },
      summary: jobs.flatMap((job) => [
        [job.name, `${job.summary}, in ${job.computeMs} ms`],
        ['', job.picture],
        ['', job.digest],
        [],
      ]),
    };
  });
}
