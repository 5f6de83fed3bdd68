import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, preview, type InlineConfig, type PluginOption, type PreviewServer } from 'vite';

const STRICT_POLICY = {
  'Content-Security-Policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
};
export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/** Builds a page as a user would, with no bundler settings but `plugins`, and serves it under a strict content policy. */
export async function serveSite(root: string, plugins: PluginOption[] = []) {
  const outDir = await mkdtemp(join(tmpdir(), 'isobit-site-'));
  const config: InlineConfig = {
    root,
    plugins,
    configFile: false,
    logLevel: 'error',
    build: { outDir, emptyOutDir: true },
  };
  await build(config);
  const servers: PreviewServer[] = [];
  for (const headers of [STRICT_POLICY, { ...STRICT_POLICY, ...ISOLATION }]) {
    servers.push(await preview({ ...config, preview: { host: '127.0.0.1', port: 0, headers } }));
  }
  const [url, isolatedUrl] = servers.map((server) => server.resolvedUrls!.local[0]);
  const close = async () => {
    await Promise.all(servers.map((server) => server.close()));
    await rm(outDir, { recursive: true });
  };
  return { url, isolatedUrl, close };
}
