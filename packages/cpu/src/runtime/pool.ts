import { DeviceError, DeviceLostError } from '@isobit/ir';
import type { Platform, Thread } from '../platform/platform.ts';
import type { Reply, Request } from '../worker/protocol.ts';
import type { Arrangement } from './arrangement.ts';

type Answer = Uint32Array | Float64Array | undefined;

/** The workers of one device. Each takes requests in the order that they were sent. */
export class Pool {
  readonly #threads = new Set<Thread>();
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  readonly #starting = new Set<Thread>();
  #nextTicket = 0;

  constructor(
    platform: Platform,
    { threads, memory, pages }: Arrangement,
    fail: (error: DeviceError) => void,
  ) {
    const onReply = (reply: Reply): void => {
      if (reply.kind === 'done') this.#settle(reply.ticket, reply.data);
      else if (reply.kind === 'failed')
        fail(new DeviceError(`a CPU worker failed: ${reply.message}`));
    };
    const start = (position: number): void => {
      const thread = platform.spawn(
        {
          onReply: (reply) => (this.#starting.delete(thread), onReply(reply)),
          onDeath: (reason, wasStopped) => {
            const isLost = wasStopped ? this.#threads.has(thread) : !this.#canLose(thread);
            if (isLost) fail(new DeviceLostError(`a CPU worker died: ${reason}`));
          },
        },
        !memory,
      );
      this.#threads.add(thread);
      this.#starting.add(thread);
      thread.send({ kind: 'start', thread: position, memory, pages });
    };
    try {
      for (let position = 0; position < threads; position++) start(position);
    } catch (cause) {
      if (this.#threads.size === 0)
        throw new DeviceLostError(`a CPU worker could not start: ${cause}`, { cause });
    }
    this.#hold(false);
  }

  get isReady(): boolean {
    return this.#starting.size === 0;
  }

  get isBusy(): boolean {
    return this.#waiting.size > 0;
  }

  tell(request: Request, transfer?: ArrayBuffer[]): void {
    for (const thread of this.#threads) thread.send(request, transfer);
  }

  /** Tells every worker, of which one will answer. */
  ask(request: (ticket: number) => Request, onAnswer: (answer: Answer) => void): void {
    if (!this.isBusy) this.#hold(true);
    this.#waiting.set(this.#nextTicket, onAnswer);
    this.tell(request(this.#nextTicket++));
  }

  async end(): Promise<void> {
    this.#waiting.clear();
    this.#hold(true);
    const endings = [...this.#threads].map((thread) => thread.end());
    this.#threads.clear();
    await Promise.all(endings);
  }

  /** A worker that could not start has claimed no chunk, so any other can take its part. */
  #canLose(thread: Thread): boolean {
    if (this.#threads.size > 1 && this.#starting.delete(thread)) {
      this.#threads.delete(thread);
      void thread.end();
    }
    return !this.#threads.has(thread);
  }

  #settle(ticket: number, answer: Answer): void {
    const onAnswer = this.#waiting.get(ticket);
    this.#waiting.delete(ticket);
    if (onAnswer && !this.isBusy) this.#hold(false);
    onAnswer?.(answer);
  }

  #hold(isHeld: boolean): void {
    for (const thread of this.#threads) thread.hold(isHeld);
  }
}
