import { DeviceError, DeviceLostError } from '@isobit/ir';
import type { Platform, Thread } from '../platform/platform.ts';
import type { Reply, Request } from '../worker/protocol.ts';
import type { Arrangement } from './arrangement.ts';

type Answer = Uint32Array | Float64Array | undefined;

/** The workers of one device. Each takes requests in the order that they were sent. */
export class Pool {
  readonly #threads: Thread[] = [];
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #starting: number;
  #nextTicket = 0;

  constructor(
    platform: Platform,
    { threads, memory, pages }: Arrangement,
    fail: (error: DeviceError) => void,
  ) {
    this.#starting = threads;
    const onDeath = (reason: string): void =>
      fail(new DeviceLostError(`a CPU worker died: ${reason}`));
    const onReply = (reply: Reply): void => {
      if (reply.kind === 'ready') this.#starting--;
      else if (reply.kind === 'done') this.#settle(reply.ticket, reply.data);
      else fail(new DeviceError(`a CPU worker failed: ${reply.message}`));
    };
    try {
      for (let thread = 0; thread < threads; thread++) {
        this.#threads.push(platform.spawn({ onReply, onDeath }, !memory));
        this.#threads[thread].send({ kind: 'start', thread, memory, pages });
      }
    } catch (cause) {
      void this.end();
      throw new DeviceLostError(`a CPU worker could not start: ${cause}`, { cause });
    }
    this.#hold(false);
  }

  get isReady(): boolean {
    return this.#starting === 0;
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
    await Promise.all(this.#threads.splice(0).map((thread) => thread.end()));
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
