import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig, type Rolldown, type UserConfig } from 'tsdown';
import { nameVariants, stampBuild } from './scripts/precompile/plugins.ts';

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
  precompiled: [/engine.src.precompiled/],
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
  cpu: [/packages.cpu.src.(?!worker.browser-text)/],
  webgl2: [/twgl/, /webgl2.src.(?!bridge|device.(blending|masked-driver|owners-state))/],
  optimiser: [
    /ir.src.passes.(barrier-fission|bounds|code-motion|converge|copy|defer-nans|equal-indices|forward-variables|inline|invocation-loops|label-jumps|scalar|shader-tuning|tuning-hook|unroll|vectorise|workgroup-rows)/,
    /ir.src.analysis.(cursors|lanes|ranges)/,
  ],
  gpu: [
    /ir.src.(text|passes.coarsen|analysis.(work|positions|float-bounds))|engine.src.plans.gpu/,
    /engine.src.probe.features.(?!cooperation|layers)/,
    /ir.src.passes.(lower\.|float-|lacking|magnitude|shallow|soft-float|underflow|zero-vectors)/,
    /ir.src.maths.(soft-|corrected|gradual-underflow)/,
  ],
  core: [
    /(ir|engine).src.(?!index|interop|ranges|sha256|timeline|probe.(features|watch-loops|flag-truncation|copy-bandwidth))/,
  ],
};

/** Node spends longer on finding a small file than on parsing it, so what most programs load is one. */
const NODE_CHUNKS = {
  textures: [/(ir|engine).src.(textures|builder.textures)/],
  core: [
    /packages.(ir|engine|cpu).src.(?!index|interop|ranges|translate|sha256|probe.(features|watch-loops|flag-truncation|copy-bandwidth))/,
  ],
};

const groupsOf = (
  chunks: Record<string, RegExp[]>,
): { name: string; test(path: string): boolean }[] =>
  Object.entries(chunks).map(([name, parts]) => ({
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

/** The modules that stand for a script's text, each with the built script that takes its place. */
const SCRIPT_TEXTS = {
  'packages/cpu/src/worker/browser-text.ts': 'packages/cpu/dist/cpu-worker.js',
  'packages/cpu/src/worker/node-text.ts': 'packages/cpu/dist/cpu-worker-node.cjs',
  'packages/remote/src/far/device-page-text.ts': 'packages/remote/dist/device-page.js',
};

/** Text goes wherever a user's bundler puts our code, and a file beside it may not. */
const inlineScripts = {
  name: 'inline-scripts',
  load(id: string): string | undefined {
    const [, script] =
      Object.entries(SCRIPT_TEXTS).find(([path]) => resolve(path) === resolve(id)) ?? [];
    return script && `export default ${JSON.stringify(readFileSync(script, 'utf8'))};`;
  },
};

/** One character past ASCII has Node decode a whole file slowly, and V8 hold it at twice the size. */
const escapeToAscii = {
  name: 'escape-to-ascii',
  generateBundle(_: unknown, files: Record<string, { type: string; code?: string }>): void {
    const escape = (character: string): string =>
      `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const core = Object.entries(files).find(([name]) => name.startsWith('core-'))![1];
    core.code = core.code!.replace(/[\u0080-\uffff]/g, escape);
  },
};

/** An empty object, and the block or the assignments that fill it. */
const TABLE = /^const (\w+) = \{ ?\};\n+(\{\n(?: .*\n|\n)+?\}\n|(?:\1\[.*;.*\n)+)/gm;

/** twgl fills its tables by statements, which no bundler can drop. As pure values, the unused ones go. */
const purifyTables = {
  name: 'purify-tables',
  transform: (code: string, id: string): string | undefined =>
    id.includes('twgl.js')
      ? code.replace(
          TABLE,
          'const $1 = /* @__PURE__ */ (() => { const $1 = {};\n$2return $1; })();\n',
        )
      : undefined,
};

/** TypeScript takes a declaration file's module format from its name. */
const declareForCommonJs: Rolldown.Plugin = {
  name: 'declare-for-commonjs',
  writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((each) => each.endsWith('.d.ts'))) {
      const text = readFileSync(resolve(dir!, name), 'utf8').replace(
        /("\.\/[^"]+)\.js"/g,
        '$1.cjs"',
      );
      writeFileSync(resolve(dir!, name.replace(/ts$/, 'cts')), text);
    }
  },
};

const shared: UserConfig = {
  fixedExtension: false,
  // The workspace packages are bundled in, and the root's dependencies are left to the installer.
  deps: { alwaysBundle: [/^@isobit\//], onlyBundle: false },
  plugins: [inlineScripts, stampBuild],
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
    plugins: [inlineScripts, stampBuild, nameVariants, escapeToAscii],
    inputOptions: { resolve: { mainFields: ['module', 'main'] } },
    outputOptions: {
      codeSplitting: { includeDependenciesRecursively: false, groups: groupsOf(NODE_CHUNKS) },
      comments: { annotation: true, jsdoc: false },
    },
    // These are found by URL, one folder up from the chunks.
    copy: [{ from: 'packages/*/dist/{cpu-worker,module-hooks}.js', to: 'dist' }],
  },
  // For Jest, and a Node whose `require` cannot load an ES module.
  {
    ...shared,
    entry: browserSubpaths,
    outDir: 'dist/cjs',
    format: 'cjs',
    platform: 'node',
    dts: false,
    deps: { ...shared.deps, alwaysBundle: [/^@isobit\//, 'twgl.js', 'fast-png', /^@jsquash/] },
    inputOptions: {
      resolve: { mainFields: ['module', 'main'] },
      // Jest's jsdom hides these globals.
      transform: {
        inject: {
          TextEncoder: ['node:util', 'TextEncoder'],
          TextDecoder: ['node:util', 'TextDecoder'],
          ReadableStream: ['node:stream/web', 'ReadableStream'],
          crypto: ['node:crypto', 'webcrypto'],
        },
      },
    },
    outputOptions: { dynamicImportInCjs: false },
  },
  {
    ...shared,
    entry: browserSubpaths,
    outDir: 'dist/browser',
    platform: 'browser',
    dts: false,
    plugins: [inlineScripts, stampBuild, purifyTables],
    // With twgl inside, a page can import these files as they are.
    deps: { ...shared.deps, alwaysBundle: [/^@isobit\//, 'twgl.js'] },
    outputOptions: {
      codeSplitting: { includeDependenciesRecursively: false, groups: groupsOf(CHUNKS) },
    },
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
    define: { 'import.meta.url': 'undefined' },
    outputOptions: { entryFileNames: '[name].js' },
  },
  {
    ...shared,
    entry: subpaths,
    outDir: 'dist/types',
    plugins: [declareForCommonJs],
    // An empty interface merges with the real one, where there is one.
    footer: `declare global { ${HOST_TYPES.map((name) => `interface ${name} {}`).join(' ')} }`,
    dts: { emitDtsOnly: true, eager: true, compilerOptions: { stripInternal: true } },
  },
]);
