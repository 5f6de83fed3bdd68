/** The logs that an engine's kernels `print` and `assert` into, and that its next wait reads. */
import {
  KernelError,
  LOG_RECORD_WORDS,
  logNames,
  messageText,
  type Device,
  type Kernel,
  type Message,
  type Routine,
} from '@isobit/ir';
import { DeviceBuffer, type Lease } from './buffer.ts';
import type { EngineOptions } from './options.ts';

type Kind = Message['kind'];
type LogOptions = Pick<EngineOptions, 'onPrint' | 'maxPrints'>;

const DEFAULT_PRINTS = 100;
const MOST_FAILURES = 10;

export class MessageLogs {
  readonly #device: Pick<Device, 'read' | 'write'>;
  readonly #lease: (words: number) => Lease;
  readonly #options: LogOptions;
  readonly #logs = new Map<Kind, { count: Lease; records: Lease }>();
  /** Every message of the kernels that have run, by its number. */
  readonly #messages: { kernel: string; routine: Routine }[] = [];
  readonly #firstNumbers = new WeakMap<Kernel, number>();
  readonly #unread = new Set<Kind>();

  constructor(
    device: Pick<Device, 'read' | 'write'>,
    lease: (words: number) => Lease,
    options: LogOptions,
  ) {
    this.#device = device;
    this.#lease = lease;
    this.#options = options;
  }

  firstNumberOf(kernel: Kernel, messages: readonly Routine[]): number {
    if (!this.#firstNumbers.has(kernel)) {
      this.#firstNumbers.set(kernel, this.#messages.length);
      this.#messages.push(...messages.map((routine) => ({ kernel: kernel.name, routine })));
    }
    return this.#firstNumbers.get(kernel)!;
  }

  buffersOf(kind: Kind): [string, DeviceBuffer][] {
    if (!this.#logs.has(kind)) {
      const most = kind === 'print' ? (this.#options.maxPrints ?? DEFAULT_PRINTS) : MOST_FAILURES;
      const records = this.#lease(most * LOG_RECORD_WORDS);
      this.#logs.set(kind, { records, count: this.#lease(1) });
      this.#empty(kind);
    }
    return Object.entries(this.#logs.get(kind)!).map(([part, lease]) => [
      logNames(kind)[part as 'count'],
      new DeviceBuffer(lease, 'u32', lease.words),
    ]);
  }

  note(kind: Kind): void {
    this.#unread.add(kind);
  }

  /** Starts to read what has been logged. Prints come out first, and then a failed assertion rejects. */
  reads(): Promise<void>[] {
    if (this.#unread.size === 0) return [];
    const reading = Promise.all([this.#take('print'), this.#take('assert')]);
    const { onPrint = console.log } = this.#options;
    return [
      reading.then(([prints, failures]) => {
        for (const entry of prints.entries) onPrint(lineOf(entry));
        if (prints.leftOut > 0)
          onPrint(`${prints.leftOut} more prints were left out; maxPrints raises the cap`);
        const [first, ...others] = failures.entries;
        if (!first) return;
        const problem = `assertion failed in invocation ${first.invocation}${first.text && `: ${first.text}`}`;
        const more =
          failures.leftOut > 0 ? [`${failures.leftOut} more failures were left out`] : [];
        throw new KernelError(
          first.kernel,
          [problem, ...others.map(lineOf), ...more].join('\n'),
          first.at,
        );
      }),
    ];
  }

  async #take(kind: Kind): Promise<{ entries: Entry[]; leftOut: number }> {
    if (!this.#unread.delete(kind)) return { entries: [], leftOut: 0 };
    const { count, records } = this.#logs.get(kind)!;
    const reads = [count, records].map((lease) =>
      this.#device.read(lease.allocation, 0, lease.words),
    );
    this.#empty(kind);
    const [[total], words] = await Promise.all(reads);
    const length = Math.min(total, words.length / LOG_RECORD_WORDS);
    const entries = Array.from({ length }, (_, k) => {
      const [number, invocation, ...values] = words.subarray(
        k * LOG_RECORD_WORDS,
        (k + 1) * LOG_RECORD_WORDS,
      );
      const { kernel, routine } = this.#messages[number];
      return { kernel, at: routine.message!.at, invocation, text: messageText(routine, values) };
    });
    return { entries, leftOut: total - length };
  }

  #empty(kind: Kind): void {
    this.#device.write(this.#logs.get(kind)!.count.allocation, 0, Uint32Array.of(0));
  }
}

interface Entry {
  readonly kernel: string;
  readonly at: string | undefined;
  readonly invocation: number;
  readonly text: string;
}

const lineOf = ({ kernel, at, invocation, text }: Entry): string =>
  `kernel "${kernel}"${at ? ` at ${at}` : ''}, invocation ${invocation}${text && `: ${text}`}`;
