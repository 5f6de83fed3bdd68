import type { Reply, Request } from '../worker/protocol.ts';

export interface Thread {
  send(request: Request, transfer?: ArrayBuffer[]): void;
  /** Whether it keeps the process alive. */
  hold(isHeld: boolean): void;
  end(): Promise<unknown>;
}

export interface Listener {
  onReply(reply: Reply): void;
  /** `wasStopped` says that it met no error of its own. */
  onDeath(reason: string, wasStopped?: boolean): void;
}

export interface Platform {
  /**
   * Runs `work` on this thread, stops it when the time is up, and tells whether it ended. Where this
   * can be done, a short job starts no workers.
   */
  readonly runAtMost?: (milliseconds: number, work: () => void) => boolean;
  cores(): number;
  /** How large a memory may become, where the system sets a bound. */
  mostBytes?(): number;
  canShareMemory(threads: number): boolean;
  /** Why no worker may start here, if none may. It comes before any `spawn`. */
  findObstacle(): Promise<string | undefined>;
  /** A worker that `ownsMemory` is a device's only one, and is handed no memory. */
  spawn(listener: Listener, ownsMemory: boolean): Thread;
}
