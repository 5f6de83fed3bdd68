import type { ByteSource } from '../platform/types.ts';
import { readRange } from './bytes.ts';
import { fileError } from './splat-file.ts';

/** Parsed, and not yet checked. */
export type Json = ReturnType<typeof JSON.parse>;

const MOST_JSON_BYTES = 256 << 20;

export async function readJson(source: ByteSource, start = 0, size = source.size): Promise<Json> {
  if (size > MOST_JSON_BYTES) throw fileError(source, 'its JSON is over the limit of 256 MiB');
  const text = new TextDecoder().decode(await readRange(source, start, size));
  try {
    return JSON.parse(text) ?? {};
  } catch (error) {
    throw fileError(source, `expected valid JSON (${(error as Error).message})`);
  }
}

export const listIn = (value: Json): Json[] => (Array.isArray(value) ? value : []);
