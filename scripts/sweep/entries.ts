import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** What `name.json` may say about `name.wgsl`. */
export interface Settings {
  readonly overrides?: Readonly<Record<string, number | boolean>>;
  readonly workgroups?: readonly number[];
  /** The length of each array that fills its buffer. */
  readonly elements?: number;
  /**
   * Numbers by their path, with no indices: `params.size`, or `particles.mass`. A number fills
   * every place, a list is repeated through them, and a range is drawn from.
   */
  readonly values?: Readonly<
    Record<string, number | readonly number[] | { from: number; to: number }>
  >;
  /** Settings for single entry points, on top of these. */
  readonly entries?: Readonly<Record<string, Settings>>;
}

export interface EntryPoint {
  /** The path below the folder, then `:` and the function. */
  readonly id: string;
  readonly file: string;
  readonly name: string;
  readonly source: string;
  readonly settings: Settings;
}

/** It does not use the parser, so that a shader which that refuses is still counted. */
export function entryPointsIn(folder: string): EntryPoint[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).toSorted();
  return files
    .filter((file) => file.endsWith('.wgsl'))
    .flatMap((file) => {
      const source = readFileSync(join(folder, file), 'utf8');
      const beside = join(folder, file.replace(/wgsl$/, 'json'));
      const shared: Settings = existsSync(beside) ? JSON.parse(readFileSync(beside, 'utf8')) : {};
      const code = source.replace(/\/\/.*|\/\*[^]*?\*\//g, '');
      return Array.from(code.matchAll(/@\s*compute\b[^{]*?\bfn\s+([^\s(]+)/g), ([, name]) => {
        const own = shared.entries?.[name];
        const settings = { ...shared, ...own, values: { ...shared.values, ...own?.values } };
        return { id: `${file}:${name}`, file, name, source, settings };
      });
    });
}
