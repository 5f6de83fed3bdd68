import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig, type UserConfig } from 'tsdown';

/** Each file in `src/` is one subpath of the package. */
const subpaths = Object.fromEntries(
  readdirSync('src').map((file) => [file.replace('.ts', ''), `src/${file}`]),
);

/** The transform runs where code is built, and never in a page. */
const { plugin: _plugin, register: _register, ...browserSubpaths } = subpaths;

/**
 * The compiler and the engine, cut by which pages need what. A file goes to the first chunk that
 * names it, and a chunk imports only from later ones. A few large files compress better than many.
 */
const CHUNKS = {
  translate: [/engine.src.translate/],
  textures: [/(ir|engine).src.(textures|builder.textures)/],
  narrow: [/(ir|engine).src.narrow[/\\]/],
  doubles: [/ir.src.maths.doubles|engine.src.wide.doubles/],
  wide: [/ir.src.wide.(?!evaluate)|engine.src.wide|cpu.src.emit.wide[/\\]/],
  barriers: [/ir.src.(builder.barrier|analysis.(missed-barriers|validate\.))/],
  lowerings: [
    /ir.src.(legalise|interpreter|wide|hazards|serialise|stored-versions|builder.locate)/,
    /ir.src.analysis.(values|sites|phase-graph|ownership|contention)/,
    /ir.src.maths.(fixed-point|search|subgroups|wide-integers)/,
    /engine.src.(collectives|plans.(?!planner|direct|setting|defer|gpu)|builder|message-logs|rehearse)/,
  ],
  // The wide types use part of it, and cut in two it would compress worse.
  cpu: [/packages.cpu.src/],
  optimiser: [
    /ir.src.passes.(barrier-fission|bounds|code-motion|converge|copy|defer-nans|equal-indices|forward-variables|inline|invocation-loops|label-jumps|scalar|shader-tuning|tuning-hook|unroll|vectorise|workgroup-rows)/,
    /ir.src.analysis.(cursors|lanes|ranges)/,
  ],
  gpu: [
    /ir.src.(text|passes.coarsen|analysis.(work|positions|float-bounds))|engine.src.plans.gpu/,
    /engine.src.probe.features.(?!cooperation)/,
    /ir.src.passes.(lower\.|float-|lacking|magnitude|shallow|soft-float|underflow|zero-vectors)/,
    /ir.src.maths.(soft-|corrected|gradual-underflow)/,
  ],
  core: [
    /(ir|engine).src.(?!index|interop|ranges|probe.(features|watch-loops|flag-truncation|copy-bandwidth))/,
  ],
};

const groups = Object.entries(CHUNKS).map(([name, parts]) => ({
  name,
  test: (path: string) => parts.some((part) => part.test(path)),
}));

/** Names in our signatures that TypeScript 5, or a project without the DOM's types, does not know. */
const HOST_TYPES = [
  'GPU',
  'GPUComputePipeline',
  'GPUDevice',
  'GPUBuffer',
  'GPUTexture',
  'WebGL2RenderingContext',
  'WebGLBuffer',
  'WebGLTexture',
  'FileSystemDirectoryHandle',
];

const WORKER_URL = "new URL('../../dist/cpu-worker.js', import.meta.url)";

/** A script tag may point to another origin, from which a page can start no worker. */
const inlineWorker = {
  name: 'inline-worker',
  transform(code: string): string | undefined {
    const worker = (): string =>
      JSON.stringify(readFileSync('packages/cpu/dist/cpu-worker.js', 'utf8'));
    const blob = (): string =>
      `URL.createObjectURL(new Blob([${worker()}], { type: 'text/javascript' }))`;
    return code.includes(WORKER_URL) ? code.replace(WORKER_URL, blob) : undefined;
  },
};

const shared: UserConfig = {
  fixedExtension: false,
  // The workspace packages are bundled in, and the root's dependencies are left to the installer.
  deps: { alwaysBundle: [/^@isobit\//], onlyBundle: false },
  checks: { pluginTimings: false },
};

export default defineConfig([
  {
    ...shared,
    entry: { ...subpaths, cli: 'packages/cli/src/main.ts' },
    outDir: 'dist/node',
    platform: 'node',
    dts: false,
    // Node would load twgl's UMD build, which touches browser globals as it is imported.
    deps: { ...shared.deps, alwaysBundle: [/^@isobit\//, 'twgl.js'] },
    inputOptions: { resolve: { mainFields: ['module', 'main'] } },
    // Otherwise they would be parsed with the rest of the compiler, by every program.
    outputOptions: {
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ name: 'sampling', test: /ir.src.(textures|builder.textures)/ }],
      },
    },
    // Workers and the device page are found by URL, one folder up from the chunks.
    copy: [{ from: 'packages/*/dist/*.js', to: 'dist' }],
  },
  {
    ...shared,
    entry: browserSubpaths,
    outDir: 'dist/browser',
    platform: 'browser',
    dts: false,
    outputOptions: { codeSplitting: { includeDependenciesRecursively: false, groups } },
  },
  {
    ...shared,
    entry: { webgpu: 'src/webgpu-auto.ts' },
    outDir: 'dist/script',
    format: 'iife',
    platform: 'browser',
    dts: false,
    minify: true,
    deps: { ...shared.deps, alwaysBundle: [/./] },
    plugins: [inlineWorker],
    outputOptions: { entryFileNames: '[name].js' },
  },
  {
    ...shared,
    entry: subpaths,
    outDir: 'dist/types',
    // An empty interface merges with the real one, where there is one.
    footer: `declare global { ${HOST_TYPES.map((name) => `interface ${name} {}`).join(' ')} }`,
    dts: { emitDtsOnly: true, eager: true, compilerOptions: { stripInternal: true } },
  },
]);
