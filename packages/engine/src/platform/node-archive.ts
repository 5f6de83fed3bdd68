import { builtin } from '@isobit/cpu/node-builtins';

/** The build leaves this beside the chunks. A user's bundle has none, and compiles as it runs. */
export function shippedArchive(): Uint8Array<ArrayBuffer> | undefined {
  const { existsSync, readFileSync } = builtin('fs');
  const url = import.meta.url?.replace(/[^/]*$/, 'kernels.bin');
  const file = url?.startsWith('file:') && new URL(url);
  return file && existsSync(file) ? readFileSync(file) : undefined;
}
