import type { LoadHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { transformForNode } from '../inline-map.ts';
import { byImport, byRequire } from '../transform.ts';

export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  const { format, source } = loaded;
  if (!source || !url.startsWith('file:') || !/^(?:module|commonjs)/.test(format ?? ''))
    return loaded;
  const code = typeof source === 'string' ? source : new TextDecoder().decode(source);
  const link = format!.startsWith('module') ? byImport : byRequire;
  return { ...loaded, source: transformForNode(code, fileURLToPath(url), link) };
};
