import { relative } from 'node:path';
import { createUnplugin, type UnpluginBuildContext, type UnpluginOptions } from 'unplugin';
import { mapNamedIn } from './inline-map.ts';
import { MAY_BE_MARKED } from './syntax.ts';
import { transform, type SourceMap } from './transform.ts';

/** Each gives a plugin for its bundler. They are typed by shape, so that none has to be installed. */
export interface KernelPlugin {
  vite(): { name: string };
  rollup(): { name: string };
  rolldown(): { name: string };
  esbuild(): { name: string; setup(build: object): void };
  webpack(): { apply(compiler: object): void };
  rspack(): { apply(compiler: object): void };
}

const SCRIPT = /\.[cm]?[jt]sx?(?=$|\?)/;
/** These are JavaScript once their framework's plugin has run. */
const COMPONENT = /\.(?:vue|svelte|astro)$/;

type Context = UnpluginBuildContext & { getCombinedSourcemap?(): unknown };

function earlierMap(context: Context): SourceMap | undefined {
  const native = context.getNativeBuildContext?.() as { inputSourceMap?: unknown } | undefined;
  const map = native?.inputSourceMap ?? context.getCombinedSourcemap?.();
  return typeof map === 'string' ? JSON.parse(map) : (map as SourceMap | undefined);
}

function pass(id: RegExp, enforce: 'pre' | 'post', chainsMaps: boolean): UnpluginOptions {
  return {
    name: `isobit:${enforce}`,
    enforce,
    transform: {
      filter: { id: { include: id, exclude: /[?&](?:raw|url)\b/ }, code: MAY_BE_MARKED },
      handler(code, whole) {
        const [file] = whole.split('?');
        const extension = SCRIPT.exec(whole)?.[0] ?? '';
        const result = transform(code, {
          path: file.endsWith(extension) ? file : file + extension,
          // The name stays in the bundle, which should not tell where it was built.
          name: relative('.', file).replaceAll('\\', '/'),
          inputMap: mapNamedIn(code, file) ?? earlierMap(this),
          chainsMaps,
        });
        return result as { code: string } | undefined;
      },
    },
  };
}

const unplugin = createUnplugin((_, { framework }) => {
  // ts-loader checks the types of what it is given, so it has to go first.
  if (framework === 'webpack' || framework === 'rspack') return [pass(SCRIPT, 'post', true)];
  const scripts = pass(SCRIPT, 'pre', false);
  if (framework !== 'vite') return [scripts];
  // Vite builds workers with a list of plugins of their own.
  const config = (): object => ({ worker: { plugins: () => [plugin.vite()] } });
  return [{ ...scripts, vite: { config } }, pass(COMPONENT, 'post', false)];
});

/** The default export, as in `plugins: [isobit.vite()]`. */
export const plugin = unplugin as unknown as KernelPlugin;
