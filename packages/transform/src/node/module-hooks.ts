import type { LoadHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { transformForNode } from '../inline-map.ts';
import { byImport } from '../transform.ts';

export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  const { format, source } = loaded;
  if (!source || !url.startsWith('file:') || !format?.startsWith('module')) return loaded;
  const code = typeof source === 'string' ? source : new TextDecoder().decode(source);
  return { ...loaded, source: transformForNode(code, fileURLToPath(url), byImport) };
};
