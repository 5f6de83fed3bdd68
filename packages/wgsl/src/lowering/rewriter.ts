import type { Operand, Value } from '@isobit/ir';
import type { Site } from '../analysis/sites.ts';

/** Replaces the accesses to one memory. Making one declares that memory in the current trace. */
export interface Rewriter {
  load(site: Site, index: Operand): Value;
  /** A store or an atomic. It gives the earlier value, if anything uses that. */
  write(site: Site, index: Operand, args: readonly Value[]): Value | undefined;
  length?(): Value;
  /** Runs wherever the invocation ends. */
  finish?(): void;
}
