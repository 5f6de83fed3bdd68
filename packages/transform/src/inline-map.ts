import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { MAY_BE_MARKED } from './syntax.ts';
import { transform, type SourceMap, type TransformOptions } from './transform.ts';

const MAP_COMMENT = /\/\/# sourceMappingURL=(\S+)\s*$/m;

/** The map that a compiler left in or beside a module. */
export function mapNamedIn(code: string, path: string): SourceMap | undefined {
  const address = MAP_COMMENT.exec(code)?.[1];
  if (!address) return undefined;
  try {
    const text = address.startsWith('data:')
      ? Buffer.from(address.slice(address.indexOf(',') + 1), 'base64').toString()
      : readFileSync(new URL(address, pathToFileURL(path)), 'utf8');
    return JSON.parse(text) as SourceMap;
  } catch {
    // Packages often name a map that they do not ship.
    return undefined;
  }
}

/** A module as Node is to run it, with its source map inside. */
export function transformForNode(
  code: string,
  path: string,
  link: TransformOptions['link'],
): string {
  if (!MAY_BE_MARKED.test(code)) return code;
  const inputMap = mapNamedIn(code, path);
  const result = transform(code, { path, inputMap, chainsMaps: true, link });
  if (!result) return code;
  const map = Buffer.from(JSON.stringify(result.map)).toString('base64');
  const comment = ['//# sourceMappingURL', `data:application/json;base64,${map}`].join('=');
  return `${result.code.replace(MAP_COMMENT, '')}\n${comment}\n`;
}
