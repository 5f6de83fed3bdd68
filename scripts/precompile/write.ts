// Puts the code of the primitives' and jobs' usual kernels beside the Node bundle.
import { rmSync, writeFileSync } from 'node:fs';
import { isobit } from './built.ts';
import { WORKLOADS } from './workloads.ts';

const FILE = new URL('../../dist/node/kernels.bin', import.meta.url);

rmSync(FILE, { force: true });
const bytes = await isobit.precompile(async (engine) => {
  for (const run of WORKLOADS) await run(engine);
});
writeFileSync(FILE, bytes);
