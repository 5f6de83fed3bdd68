/**
 * Writes the chosen shaders and the hashes of the rest to `wgsl/` and `glsl/`. `--check` fails if
 * they are stale, and `--all DIR` writes every shader there. The shipped kernels are found by watching
 * the determinism suite run.
 */
import { AREAS, type Area } from '@isobit/conformance';
import { createEngine, plannerFor, type EngineOptions } from '@isobit/engine';
import { isShared, type DeviceInfo, type Feature, type Kernel } from '@isobit/ir';
import { GLSL_TARGET, toGlsl } from '@isobit/webgl2';
import { toWgsl, WGSL_TARGET } from '@isobit/webgpu';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { CHOSEN_SHADERS } from './chosen-shaders.ts';
import { driverEnvironment } from './drivers.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
/** These areas run kernels of their own making, which are not shipped. */
const TEST_KERNEL_AREAS = [
  'operations',
  'maths',
  'known-faults',
  'kernels',
  'wgsl',
  'order',
  'wide',
  'narrow',
  'doubles',
  'textures',
];
const FOLDERS = ['wgsl', 'glsl'];
const SCHEDULED: readonly Feature[] = ['stores', 'atomics', 'workgroups', 'subgroups'];

/** File contents, by path from the root. */
const shaders = new Map<string, string>();
const seen = new Set<string>();

/** Variants of a kernel share its name, and are numbered in the order of their first use. */
function addShader(folder: string, name: string, extension: string, text: string): void {
  if (seen.size === seen.add(text).size) return;
  const stem = `${folder}/${name.replace(/\W+/g, '-')}`;
  let path = `${stem}.${extension}`;
  for (let variant = 2; shaders.has(path); variant++) path = `${stem}.${variant}.${extension}`;
  shaders.set(path, text);
}

/** The kernels that an area runs, lowered as for a GPU with these features and this target. */
async function kernelsOf(
  area: Area,
  options: EngineOptions,
  gpu: Pick<DeviceInfo, 'features' | 'target'>,
): Promise<Kernel[]> {
  const engine = await createEngine({ ...options, selfTest: false });
  const used = new Set<Kernel>();
  const run = engine.run.bind(engine);
  engine.run = (kernel, count, args) => {
    if (!kernel.anyOrder && kernel.memories.some(isShared))
      throw new Error(`"${kernel.name}" must declare anyOrder, or each first call analyses it`);
    if (count !== 0) used.add(kernel);
    return run(kernel, count, args);
  };
  for (const each of area.cases()) if (!each.options) await each.run(engine);
  await engine.dispose();
  const planOf = plannerFor({ ...engine.info, ...gpu }, gpu.target, {});
  return [...used].flatMap((kernel) => planOf(kernel).kernels());
}

async function generate(area: Area): Promise<void> {
  const webgpu = { features: SCHEDULED, target: WGSL_TARGET };
  const compute = await kernelsOf(area, { backend: 'cpu', threads: 1, without: ['tasks'] }, webgpu);
  // Only a GPU has subgroups, and only the primitives use them.
  if (area.name === 'primitives')
    compute.push(...(await kernelsOf(area, { backend: 'webgpu' }, webgpu)));
  for (const kernel of compute) addShader(`wgsl/${area.name}`, kernel.name, 'wgsl', toWgsl(kernel));

  const portable: EngineOptions = { backend: 'cpu', threads: 1, without: ['tasks', ...SCHEDULED] };
  for (const kernel of await kernelsOf(area, portable, {
    features: ['scatter'],
    target: GLSL_TARGET,
  })) {
    const { vertex, passes } = toGlsl(kernel);
    addShader('glsl', 'cover', 'vert', vertex);
    passes.forEach(({ fragment }, pass) =>
      addShader(
        `glsl/${area.name}`,
        pass ? `${kernel.name}-pass${pass + 1}` : kernel.name,
        'frag',
        fragment,
      ),
    );
  }
}

function committedShaders(): string[] {
  const folders = FOLDERS.map((folder) => join(ROOT, folder)).filter(existsSync);
  const entries = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }),
  );
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(ROOT, join(entry.parentPath, entry.name)));
}

function hashList(folder: string): string {
  return [...shaders]
    .filter(([path]) => path.startsWith(folder) && !CHOSEN_SHADERS.includes(path))
    .map(([path, text]) => {
      const hash = createHash('sha256').update(text).digest('hex').slice(0, 12);
      return `${relative(folder, path)} ${text.split('\n').length} lines ${hash}\n`;
    })
    .toSorted()
    .join('');
}

function snapshots(): Map<string, string> {
  const gone = CHOSEN_SHADERS.filter((path) => !shaders.has(path));
  if (gone.length > 0) throw new Error(`chosen, but no longer shipped: ${gone.join(', ')}`);
  return new Map([
    ...CHOSEN_SHADERS.map((path) => [path, shaders.get(path)!] as const),
    ...FOLDERS.map((folder) => [`${folder}/hashes.txt`, hashList(folder)] as const),
  ]);
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const { check, all } = parseArgs({
  options: { check: { type: 'boolean' }, all: { type: 'string' } },
}).values;
Object.assign(process.env, driverEnvironment());
for (const area of AREAS) if (!TEST_KERNEL_AREAS.includes(area.name)) await generate(area);
if (all) for (const [path, text] of shaders) write(join(all, path), text);

const wanted = snapshots();
const committed = new Map(
  committedShaders().map((path) => [path, readFileSync(join(ROOT, path), 'utf8')]),
);
const stale = [...new Set([...committed.keys(), ...wanted.keys()])].filter(
  (path) => committed.get(path) !== wanted.get(path),
);
if (!check) {
  for (const path of stale) {
    if (wanted.has(path)) write(join(ROOT, path), wanted.get(path)!);
    else rmSync(join(ROOT, path));
  }
  console.log(`${shaders.size} shaders; ${stale.length} files changed`);
} else if (stale.length > 0) {
  console.error(`These files are stale; run \`npm run shaders\`:\n${stale.join('\n')}`);
  process.exitCode = 1;
} else {
  console.log(`${shaders.size} shaders are up to date`);
}
