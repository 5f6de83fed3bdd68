export interface TraceEvent {
  readonly name: string;
  readonly ph: 'X' | 'i' | 'M';
  readonly pid: number;
  readonly tid: number;
  /** In microseconds, as `dur` is. */
  readonly ts: number;
  readonly dur?: number;
  readonly args: Readonly<Record<string, string | number>>;
}

/** As JSON, it opens in Perfetto and in Chrome's performance panel. */
export interface ChromeTrace {
  readonly traceEvents: readonly TraceEvent[];
}

interface TimedCommand {
  readonly name: string;
  readonly bytes: number;
}

const TRACKS = { host: 1, device: 2 };
/** Later events are dropped, so that a long run does not grow without end. */
const MOST_EVENTS = 200_000;

/** When each submission, command and read-back happened. */
export class Timeline {
  readonly #start = performance.now();
  readonly #events: TraceEvent[] = Object.entries(TRACKS).map(([name, tid]) => ({
    name: 'thread_name',
    ph: 'M',
    pid: 1,
    tid,
    ts: 0,
    args: { name },
  }));
  #deviceIdleAt = 0;

  /** Devices give only durations, so commands are laid end to end from their submission. */
  submitted(steps: readonly TimedCommand[]): (milliseconds: number[]) => void {
    const now = this.#now();
    this.#add(TRACKS.host, 'submit', { passes: steps.length }, now);
    return (milliseconds) => {
      this.#deviceIdleAt = Math.max(this.#deviceIdleAt, now);
      steps.forEach(({ name, bytes }, k) => {
        const duration = 1000 * (milliseconds[k] || 0);
        this.#add(TRACKS.device, name, { bytes }, this.#deviceIdleAt, duration);
        this.#deviceIdleAt += duration;
      });
    };
  }

  span<T>(name: string, args: TraceEvent['args'], work: Promise<T>): Promise<T> {
    const start = this.#now();
    return work.finally(() => this.#add(TRACKS.host, name, args, start, this.#now() - start));
  }

  trace(): ChromeTrace {
    return { traceEvents: [...this.#events] };
  }

  #now(): number {
    return 1000 * (performance.now() - this.#start);
  }

  #add(tid: number, name: string, args: TraceEvent['args'], ts: number, dur?: number): void {
    if (this.#events.length < MOST_EVENTS)
      this.#events.push({ name, ph: dur === undefined ? 'i' : 'X', pid: 1, tid, ts, dur, args });
  }
}
