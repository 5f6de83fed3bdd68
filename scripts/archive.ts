/** Builds an archive that runs the suite and the benchmarks on an offline Linux machine with a GPU. */
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'tsdown';

const MOST_BYTES = 60_000_000;
const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PLATFORM = `linux-${process.arch}`;
const NAME = `isobit-${PLATFORM}`;

function filesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder)).map((file) => `${folder}/${file}`);
}

/** What is used as it is: native modules, and files that the code finds by URL. */
const COPIED = [
  'LICENSE',
  ...filesIn('bench/peers').filter((path) => path.endsWith('.py')),
  'packages/cpu/dist',
  'packages/remote/dist',
  'node_modules/koffi',
  `node_modules/@koromix/koffi-${PLATFORM}`,
  `node_modules/webgpu/dist/${PLATFORM}`,
  ...filesIn('node_modules/webgpu').filter((path) => !path.endsWith('/dist')),
];

/** One file for each module, in the checkout's layout, so that relative URLs still hold. */
async function compileInto(outDir: string): Promise<void> {
  await build({
    config: false,
    cwd: ROOT,
    root: ROOT,
    entry: [
      'scripts/archive/hardware-matrix.ts',
      'packages/cli/src/main.ts',
      'bench/run.ts',
      'bench/cases/*.ts',
      // They need a browser and a bundler.
      '!bench/cases/engines-*.ts',
      '!bench/cases/layout-browser.ts',
      '!bench/cases/tensorflow.ts',
    ],
    outDir,
    unbundle: true,
    platform: 'node',
    fixedExtension: false,
    dts: false,
    logLevel: 'warn',
    checks: { pluginTimings: false },
    deps: {
      // Prettier formats the performance page, which the archive lacks.
      neverBundle: ['webgpu', 'koffi', 'prettier'],
      alwaysBundle: [/^(?!webgpu$|koffi$|prettier$|node:)/],
      onlyBundle: false,
    },
    // The benchmarks are imported by a name that is only known at run time.
    plugins: [
      { name: 'computed-imports', renderChunk: (code) => code.replaceAll('}.ts`)', '}.js`)') },
    ],
  });
  writeFileSync(join(outDir, 'package.json'), '{ "type": "module" }\n');
}

function copyNode(folder: string): void {
  const program = realpathSync(process.execPath);
  if (/libnode/.test(execFileSync('ldd', [program], { encoding: 'utf8' }))) {
    throw new Error(`${program} needs shared libraries; run this with a build from nodejs.org`);
  }
  cpSync(program, join(folder, 'node'));
  const licence = ['../LICENSE', '../share/doc/nodejs/LICENSE']
    .map((path) => join(dirname(program), path))
    .find(existsSync);
  if (licence) cpSync(licence, join(folder, 'LICENSE-node'));
}

if (process.platform !== 'linux')
  throw new Error('the archive holds this Node, so build it on Linux');
if (!existsSync(join(ROOT, 'packages/cpu/dist'))) throw new Error('run "npm run build" first');

const target = resolve(process.argv[2] ?? `${NAME}.tar.xz`);
const aside = `${target}.partial`;
const staging = mkdtempSync(join(tmpdir(), 'isobit-archive-'));
try {
  const folder = join(staging, NAME);
  await compileInto(folder);
  for (const path of COPIED) cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  cpSync(join(ROOT, 'scripts/archive/run'), join(folder, 'run'));
  copyNode(folder);
  execFileSync('tar', [
    '-c',
    '-I',
    'xz -1 -T0',
    '--owner=0',
    '--group=0',
    '-f',
    aside,
    '-C',
    staging,
    NAME,
  ]);
  const { size } = statSync(aside);
  if (size > MOST_BYTES)
    throw new Error(`the archive takes ${size} bytes, over the limit of ${MOST_BYTES}`);
  renameSync(aside, target);
  console.log(`${target}: ${(size / 1e6).toFixed(1)} MB. Unpack it, then: ${NAME}/run suite`);
} finally {
  for (const path of [staging, aside]) rmSync(path, { recursive: true, force: true });
}
