import type { Reply, Request } from '../worker/protocol.ts';

export interface Thread {
  send(request: Request, transfer?: ArrayBuffer[]): void;
  /** Whether it keeps the process alive. */
  hold(isHeld: boolean): void;
  end(): Promise<unknown>;
}

export interface Platform {
  /**
   * Runs `work` on this thread, stops it when the time is up, and tells whether it ended. Where this
   * can be done, a short job starts no workers.
   */
  readonly runAtMost?: (milliseconds: number, work: () => void) => boolean;
  cores(): number;
  canShareMemory(): boolean;
  spawn(onReply: (reply: Reply) => void, onDeath: (reason: string) => void): Thread;
}
