import type { Report } from '@isobit/conformance';
import { existsSync } from 'node:fs';

export interface Platform {
  /** Its back ends. One with a suffix, such as `cpu-isolated`, runs in a cross-origin isolated page. */
  readonly backends: readonly string[];
  version(): string;
  /** Runs those areas, or all, in a temporary folder. */
  run(backend: string, areas: readonly string[], folder: string): Promise<Report>;
}

export function installed(path: string): string {
  if (!existsSync(path)) throw new Error(`${path} is missing: run scripts/setup --platforms`);
  return path;
}
