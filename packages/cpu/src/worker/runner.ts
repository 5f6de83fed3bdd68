import {
  HEADER,
  PAGE_BYTES,
  RECORD,
  SYSTEM_PAGE_WORDS,
  type Batch,
  type CompiledModule,
  type Request,
} from './protocol.ts';

type Run = (frame: number, first: number, end: number) => void;

/** About 50 microseconds of looking, before a thread sleeps until the next command. */
const SPINS = 10_000;
/** V8 optimises a function once it has run this many bytes of baseline code, counted at returns. */
const TIERING_BYTES = 2_000_000;
/** About how long that then takes, in the background. */
const OPTIMISED_BYTES_PER_MS = 500;

/**
 * One thread's side of running batches. Threads claim chunks, first from their own part and then
 * from the others', and a command is complete when its chunks are. So nobody waits for a thread
 * that is late.
 */
export class Runner {
  readonly #memory: WebAssembly.Memory;
  readonly #thread: number;
  readonly #modules = new Map<number, WebAssembly.Module | Run>();
  readonly #optimisedAt = new Map<number, number>();
  #heap: Uint32Array;

  constructor(memory: WebAssembly.Memory, thread: number) {
    this.#memory = memory;
    this.#thread = thread;
    this.#heap = new Uint32Array(memory.buffer);
  }

  get heap(): Uint32Array {
    return this.#heap;
  }

  load({ id, module }: CompiledModule): void {
    this.#modules.set(id, module);
  }

  /**
   * A call that starts in the baseline tier stays there however long it runs. Empty calls bring
   * the optimiser forward, so that it is done or under way by the time the work arrives.
   */
  warm({ id, hotBytes }: CompiledModule): void {
    if (!hotBytes) return;
    const run = this.#instance(id);
    for (let calls = TIERING_BYTES / hotBytes; calls > 0; calls--) run(0, 0, 0);
    this.#optimisedAt.set(id, performance.now() + hotBytes / OPTIMISED_BYTES_PER_MS);
  }

  unload(id: number): void {
    this.#modules.delete(id);
    this.#optimisedAt.delete(id);
  }

  growTo(pages: number): void {
    // A shared buffer's length may lag. Asking an unshared memory in this way would detach the heap.
    const { buffer } = this.#memory;
    const isShared = !(buffer instanceof ArrayBuffer);
    const missing = pages - (isShared ? this.#memory.grow(0) : buffer.byteLength / PAGE_BYTES);
    if (missing > 0) this.#memory.grow(missing);
    this.#heap = new Uint32Array(this.#memory.buffer, 0, (pages * PAGE_BYTES) / 4);
  }

  /** Goes from the end, and changes nothing. The first thread leaves its core to the host. */
  touch({ at, words, threads }: Extract<Request, { kind: 'touch' }>): void {
    if (this.#thread === 0) return;
    const share = Math.floor(words / threads);
    for (let left = share - 1; left >= 0; left -= SYSTEM_PAGE_WORDS)
      Atomics.or(this.#heap, at + this.#thread * share + left, 0);
  }

  move(moves: Uint32Array): void {
    for (let at = 0; at < moves.length; at += 3)
      this.#heap.copyWithin(moves[at], moves[at + 1], moves[at + 1] + moves[at + 2]);
  }

  /** Returns when the batch is complete, with whether this thread completed it. */
  run({ words, times }: Batch): boolean {
    const counters = new Int32Array(words.buffer, words.byteOffset, words.length);
    const commands = words[HEADER.commands];
    let command = Atomics.load(counters, HEADER.progress);
    while (command < commands) {
      if (!this.#help(words, counters, command, times)) {
        command = awaitProgress(counters, command);
        continue;
      }
      Atomics.store(counters, HEADER.progress, ++command);
      const isLast = command === commands;
      const needsHelp = isLast || words[HEADER.words + command * RECORD.words + RECORD.chunks] > 1;
      if (needsHelp && words[HEADER.parts] > 1) Atomics.notify(counters, HEADER.progress);
      if (isLast) return true;
    }
    return false;
  }

  /** Runs chunks of a command until none is left to claim. Tells whether that completed it. */
  #help(words: Uint32Array, counters: Int32Array, command: number, times?: Float64Array): boolean {
    const record = HEADER.words + command * RECORD.words;
    const chunks = words[record + RECORD.chunks];
    const parts = chunks > 1 ? words[HEADER.parts] : 1;
    const perPart = chunks / parts;
    const frame = words[HEADER.frames] + this.#thread * words[HEADER.frameBytes];
    const start = times ? performance.now() : 0;
    let run: Run | undefined;
    let units = 0;
    let size = 0;
    let used = 0;
    let claimed = 0;
    for (let turn = 0; turn < parts; turn++) {
      const part = (this.#thread + turn) % parts;
      const counter = words[record + RECORD.claims] + part;
      for (let chunk; (chunk = Atomics.add(counters, counter, 1)) < perPart; claimed++) {
        // Only a claim proves that the command is still current, and its count still in memory.
        if (!run) {
          run = this.#instance(words[record + RECORD.module]);
          if (words[record + RECORD.isLong]) this.#awaitOptimiser(words[record + RECORD.module]);
          units = Math.ceil(
            this.#passArguments(words, record, frame) / words[record + RECORD.unitSize],
          );
          const grain = words[record + RECORD.grain];
          size = Math.ceil(units / chunks / grain) * grain;
          used = Math.ceil(units / size / parts);
        }
        const first = (part * used + chunk) * size;
        if (chunk < used && first < units) run(frame, first, Math.min(first + size, units));
      }
    }
    if (claimed === 0) return false;
    if (times) times[command * words[HEADER.parts] + this.#thread] = performance.now() - start;
    return Atomics.add(counters, record + RECORD.completed, claimed) + claimed === chunks;
  }

  /** Copies the argument words to the frame, and gives the count. */
  #passArguments(words: Uint32Array, record: number, frame: number): number {
    const heap = this.#heap;
    const from = words[record + RECORD.arguments];
    const to = frame >>> 2;
    for (let k = words[record + RECORD.argumentWords] - 1; k >= 0; k--)
      heap[to + k] = words[from + k];
    const countAt = words[record + RECORD.countAt];
    if (countAt) heap[to] = Math.min(heap[to], heap[countAt]);
    return heap[to];
  }

  #awaitOptimiser(id: number): void {
    const delay = (this.#optimisedAt.get(id) ?? 0) - performance.now();
    // The first word of memory is always zero. A worker with no shared memory cannot sleep.
    if (delay > 0 && !(this.#heap.buffer instanceof ArrayBuffer))
      Atomics.wait(new Int32Array(this.#heap.buffer, 0, 1), 0, 0, delay);
  }

  #instance(id: number): Run {
    const known = this.#modules.get(id)!;
    if (typeof known === 'function') return known as Run;
    const run = new WebAssembly.Instance(known, { env: { memory: this.#memory } }).exports
      .run as Run;
    this.#modules.set(id, run);
    return run;
  }
}

function awaitProgress(counters: Int32Array, command: number): number {
  for (let spins = 0; ; spins++) {
    const progress = Atomics.load(counters, HEADER.progress);
    if (progress > command) return progress;
    if (spins > SPINS) Atomics.wait(counters, HEADER.progress, progress);
  }
}
