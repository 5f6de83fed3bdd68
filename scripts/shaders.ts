/**
 * Writes `wgsl/` and `glsl/`, or with `--check` fails if they are stale. The shipped kernels are
 * found by watching the determinism suite run, so there is no list to keep.
 */
import { AREAS, type Area } from '@isobit/conformance';
import { compilerFor, createEngine, type EngineOptions } from '@isobit/engine';
import type { DeviceInfo, Feature, Kernel } from '@isobit/ir';
import { GLSL_TARGET, toGlsl } from '@isobit/webgl2';
import { toWgsl, WGSL_TARGET } from '@isobit/webgpu';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { driverEnvironment } from './drivers.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
/** These areas run kernels of their own making, which are not shipped. */
const TEST_KERNEL_AREAS = ['operations', 'maths', 'known-faults', 'kernels', 'wgsl'];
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
    used.add(kernel);
    return run(kernel, count, args);
  };
  for (const each of area.cases()) if (!each.options) await each.run(engine);
  await engine.dispose();
  const compile = compilerFor({ ...engine.info, ...gpu }, gpu.target, {});
  return [...used].map((kernel) => compile(kernel).kernel);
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
  const folders = ['wgsl', 'glsl'].map((folder) => join(ROOT, folder)).filter(existsSync);
  const entries = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }),
  );
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(ROOT, join(entry.parentPath, entry.name)));
}

Object.assign(process.env, driverEnvironment());
for (const area of AREAS) if (!TEST_KERNEL_AREAS.includes(area.name)) await generate(area);

const committed = new Map(
  committedShaders().map((path) => [path, readFileSync(join(ROOT, path), 'utf8')]),
);
const stale = [...new Set([...committed.keys(), ...shaders.keys()])].filter(
  (path) => committed.get(path) !== shaders.get(path),
);
if (!process.argv.includes('--check')) {
  for (const path of stale) {
    mkdirSync(dirname(join(ROOT, path)), { recursive: true });
    if (shaders.has(path)) writeFileSync(join(ROOT, path), shaders.get(path)!);
    else rmSync(join(ROOT, path));
  }
  console.log(`${shaders.size} shaders, of which ${stale.length} changed`);
} else if (stale.length > 0) {
  console.error(`These shaders are stale; run \`npm run shaders\`:\n${stale.join('\n')}`);
  process.exitCode = 1;
} else {
  console.log(`${shaders.size} shaders are up to date`);
}
