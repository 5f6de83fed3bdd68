/** Builds an archive that runs the suite and the hardware benchmark on an offline Linux machine with a GPU. */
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

/** With a checkout beside it, it stays under 64 MiB. */
const MOST_BYTES = 56_000_000;
const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PLATFORM = `linux-${process.arch}`;
const NAME = `isobit-${PLATFORM}`;

function filesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder)).map((file) => `${folder}/${file}`);
}

/** What is used as it is: native modules, and files that the code finds by URL. */
const COPIED = [
  'LICENSE',
  'bench/peers/cupy_jobs.py',
  'packages/cpu/dist',
  'packages/remote/dist',
  'node_modules/koffi',
  'node_modules/ws',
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
      'bench/cases/hardware.ts',
      'bench/hardware/main.ts',
      'scripts/archive/everything.ts',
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

/** A machine that is set up for CUDA alone has the drivers, but not the libraries that find them. */
const LOADERS = {
  'libvulkan.so.1': { files: ['libvulkan.so.1'], debianPackage: 'libvulkan1' },
  'libEGL.so.1': { files: ['libEGL.so.1', 'libGLdispatch.so.0'], debianPackage: 'libglvnd0' },
};

/** Each in a folder of its own, which `run` uses only if the machine lacks that loader. */
function copyLoaders(folder: string): void {
  const known = execFileSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).split(/\s+/);
  for (const [loader, { files, debianPackage }] of Object.entries(LOADERS)) {
    for (const file of files) {
      const path = known.find((word) => word.endsWith(`/${file}`));
      if (!path) throw new Error(`the archive needs ${file}, which this machine lacks`);
      cpSync(realpathSync(path), join(folder, loader, file));
    }
    const licence = `/usr/share/doc/${debianPackage}/copyright`;
    if (existsSync(licence)) cpSync(licence, join(folder, loader, 'LICENSE'));
  }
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
  copyLoaders(join(folder, 'loaders'));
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
  console.log(`${target}: ${(size / 1e6).toFixed(1)} MB. Unpack it, then: ${NAME}/run all FOLDER`);
} finally {
  for (const path of [staging, aside]) rmSync(path, { recursive: true, force: true });
}
