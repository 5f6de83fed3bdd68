import { readdirSync } from 'node:fs';
import { defineConfig, type UserConfig } from 'tsdown';

/** Each file in `src/` is one subpath of the package. */
const subpaths = Object.fromEntries(
  readdirSync('src').map((file) => [file.replace('.ts', ''), `src/${file}`]),
);

/** The transform runs where code is built, and never in a page. */
const { plugin: _plugin, register: _register, ...browserSubpaths } = subpaths;

/** With all that they import. */
const EVERY_PAGE = /engine.src.create-engine|ir.src.(builder.kernel|device)/;

/** Names in our signatures that TypeScript 5, or a project without the DOM's types, does not know. */
const HOST_TYPES = [
  'GPUDevice',
  'GPUBuffer',
  'GPUTexture',
  'WebGL2RenderingContext',
  'WebGLBuffer',
  'WebGLTexture',
  'FileSystemDirectoryHandle',
];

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
    // Workers and the device page are found by URL, one folder up from the chunks.
    copy: [{ from: 'packages/*/dist/*.js', to: 'dist' }],
  },
  {
    ...shared,
    entry: browserSubpaths,
    outDir: 'dist/browser',
    platform: 'browser',
    dts: false,
    // Every page fetches these, and one file compresses better than many.
    outputOptions: { codeSplitting: { groups: [{ name: 'core', test: EVERY_PAGE }] } },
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
