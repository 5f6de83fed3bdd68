/** Runs the determinism suite on other browsers and runtimes, and the package under its consumers. */
import { areasNamed, mismatchesIn, mismatchText } from '@isobit/conformance';
import { Argument, Command, Option } from 'commander';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BROWSERS, closeSite } from './browsers.ts';
import { RUNTIMES } from './runtimes.ts';

const PLATFORMS = { ...RUNTIMES, ...BROWSERS };
const NAMES = [...Object.keys(PLATFORMS), 'consumers'];

const command = new Command('test:platforms')
  .addArgument(new Argument('[platforms...]', 'all by default').choices(NAMES))
  .option('--area <names...>', 'only these areas of the suite')
  .addOption(new Option('--backend <names...>', 'only these').choices(['cpu', 'webgpu', 'webgl2']))
  .parse();
const { area: areas = [], backend: wanted } = command.opts();
areasNamed(areas);

/** Prints how one back end of one platform did, and tells whether it passed. */
async function check(platform, backend) {
  const folder = mkdtempSync(join(tmpdir(), 'isobit-platform-'));
  try {
    const version = platform.version().split('\n')[0].replace('\t', ' ');
    const report = await platform.run(backend, areas, folder);
    const mismatches = mismatchesIn(report);
    const [{ digests, adapter, milliseconds }] = report.runs;
    const counts = `${Object.keys(digests).length} cases, ${mismatches.length} mismatches`;
    console.log(
      `  ${backend}: ${counts}, ${Math.round(milliseconds / 1000)} s (${version}; ${adapter})`,
    );
    for (const mismatch of mismatches.slice(0, 20)) console.log(`    ${mismatchText(mismatch)}`);
    // Every platform here allows workers, so the fallback would hide a fault.
    return mismatches.length === 0 && !adapter.includes('calling thread');
  } catch (error) {
    console.log(`  ${backend} did not run: ${error.message}`);
    return false;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function checkConsumers() {
  const files = ['test/package.test.ts', 'test/platforms/'];
  return (
    spawnSync('npx', ['vitest', 'run', '--mode', 'deep', ...files], { stdio: 'inherit' }).status ===
    0
  );
}

const verdicts = [];
for (const name of command.args.length > 0 ? command.args : NAMES) {
  console.log(name);
  if (name === 'consumers') verdicts.push(checkConsumers());
  for (const backend of PLATFORMS[name]?.backends ?? [])
    if (wanted?.includes(backend.split('-')[0]) ?? true)
      verdicts.push(await check(PLATFORMS[name], backend));
}
await closeSite();
console.log(`${verdicts.filter(Boolean).length} of ${verdicts.length} passed`);
if (verdicts.length === 0 || verdicts.includes(false)) process.exitCode = 1;
