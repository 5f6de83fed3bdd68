/** What the host and its workers agree on. It imports nothing, so a worker's bundle stays tiny. */

export const PAGE_BYTES = 0x10000;
export const SYSTEM_PAGE_WORDS = 1024;
/** The bytes before a thread's frame, which it may scribble on. */
export const FRAME_MARGIN = 64;

/**
 * A batch is a list of commands as words: a header, a record for each command, and then each
 * command's argument words and claim counters.
 */
export const HEADER = {
  commands: 0,
  /** How many threads' parts a command's chunks are dealt into. */
  parts: 1,
  /** The address of the first thread's frame. */
  frames: 2,
  /** From one frame to the next. */
  frameBytes: 3,
  /** How many commands are complete. It has a cache line to itself. */
  progress: 16,
  words: 32,
} as const;

export const RECORD = {
  module: 0,
  /** Where the argument words start. The first is the count, or the most that it may be. */
  arguments: 1,
  argumentWords: 2,
  /** The word of memory that holds the count, or 0. */
  countAt: 3,
  /** Invocations per unit. */
  unitSize: 4,
  /** The fewest units in a chunk, of which a chunk holds a multiple. */
  grain: 5,
  /** A multiple of `parts`, or else 1. */
  chunks: 6,
  /** Where the counters start, one for each part. */
  claims: 7,
  completed: 8,
  /** Nonzero if one chunk may take longer than optimising the module does. */
  isLong: 9,
  words: 16,
} as const;

export interface Batch {
  readonly words: Uint32Array;
  /** When timed, the milliseconds that each thread spent on each command. */
  readonly times?: Float64Array;
}

export interface CompiledModule {
  readonly kind: 'learn';
  readonly id: number;
  readonly module: WebAssembly.Module;
  /** What it was compiled from, since a module cannot be sent to another process. */
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** The module's size if it has much work ahead, so that it should be optimised at once. */
  readonly hotBytes?: number;
}

export type Request =
  /** Without a `memory` to share, the worker makes its own, of at most `pages`. */
  | {
      readonly kind: 'start';
      readonly thread: number;
      readonly memory?: WebAssembly.Memory;
      readonly pages?: number;
    }
  | CompiledModule
  | { readonly kind: 'forget'; readonly id: number }
  | { readonly kind: 'grow'; readonly pages: number }
  | { readonly kind: 'run'; readonly ticket: number; readonly batch: Batch }
  | { readonly kind: 'write'; readonly at: number; readonly data: Uint32Array }
  /** Has the system find pages for memory that the host is filling from its start. */
  | {
      readonly kind: 'touch';
      readonly at: number;
      readonly words: number;
      readonly threads: number;
    }
  /** Triples of target, source and size, in words. */
  | { readonly kind: 'move'; readonly moves: Uint32Array }
  | { readonly kind: 'read'; readonly ticket: number; readonly at: number; readonly words: number };

export type Reply =
  | { readonly kind: 'ready' }
  | { readonly kind: 'done'; readonly ticket: number; readonly data?: Uint32Array | Float64Array }
  | { readonly kind: 'failed'; readonly message: string };
