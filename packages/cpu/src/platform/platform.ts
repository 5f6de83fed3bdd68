import type { Reply, Request } from '../worker/protocol.ts';

export interface Thread {
  send(request: Request, transfer?: ArrayBuffer[]): void;
  /** Whether it keeps the process alive. */
  hold(isHeld: boolean): void;
  end(): Promise<unknown>;
}

export interface Platform {
  /** Whether a short job is worth more than the certainty of never blocking the caller's thread. */
  readonly avoidsWorkers: boolean;
  cores(): number;
  canShareMemory(): boolean;
  spawn(onReply: (reply: Reply) => void, onDeath: (reason: string) => void): Thread;
}
