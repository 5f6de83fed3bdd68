import { u32 } from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';

export type Words = DeviceBuffer<'u32'>;

/** Some words of a buffer, as a buffer of their own. `commit` makes what was written to it count. */
export interface Span {
  readonly words: Words;
  commit(): void;
}

/**
 * A kernel's slots start at its buffer's start, and it cannot read a buffer that it writes. So a span
 * that starts later, or whose buffer `isShared` with another argument, is a copy. Call this in a scope.
 */
export function spanOf(
  runner: Runner,
  buffer: Words,
  start: number,
  length: number,
  isShared: boolean,
): Span {
  if (start === 0 && !isShared) return { words: buffer.first(length), commit() {} };
  const words = runner.scratch(u32, length);
  runner.copy(buffer, words, { from: start, length });
  return { words, commit: () => runner.copy(words, buffer, { to: start }) };
}
