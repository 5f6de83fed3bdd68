import { COPY_SRC, QUERY_RESOLVE } from './flags.ts';
import type { Heap } from './memory.ts';
import type { Readback } from './readback.ts';

/** The most that one query set holds. */
const SET_SIZE = 4096;

/** The timestamps before and after each command of one submission. */
export class Timer {
  readonly #heap: Heap;
  readonly #commands: number;
  readonly #sets: GPUQuerySet[] = [];
  readonly #resolved: GPUBuffer;

  constructor(device: GPUDevice, heap: Heap, commands: number) {
    this.#heap = heap;
    this.#commands = commands;
    for (let left = 2 * commands; left > 0; left -= SET_SIZE) {
      const count = Math.min(left, SET_SIZE);
      this.#sets.push(device.createQuerySet({ type: 'timestamp', count }));
    }
    this.#resolved = heap.create('isobit timestamps', 16 * commands, QUERY_RESOLVE | COPY_SRC);
  }

  writesFor(command: number): Required<GPUComputePassTimestampWrites> {
    const first = (2 * command) % SET_SIZE;
    return {
      querySet: this.#sets[Math.floor((2 * command) / SET_SIZE)],
      beginningOfPassWriteIndex: first,
      endOfPassWriteIndex: first + 1,
    };
  }

  resolve(encoder: GPUCommandEncoder): void {
    this.#sets.forEach((set, position) =>
      encoder.resolveQuerySet(set, 0, set.count, this.#resolved, 8 * SET_SIZE * position),
    );
  }

  /** Each command's time. It is called once, after the submission. */
  async milliseconds(readback: Readback): Promise<number[]> {
    const words = 4 * this.#commands;
    try {
      const whole = { buffer: this.#resolved, offset: 0, words, done: 0 };
      const nanoseconds = new BigUint64Array((await readback.read([whole], words)).buffer);
      // A GPU's clock can run backwards.
      return Array.from({ length: this.#commands }, (_, command) =>
        Math.max(Number(nanoseconds[2 * command + 1] - nanoseconds[2 * command]) / 1e6, 0),
      );
    } finally {
      this.#heap.destroy(this.#resolved);
      for (const set of this.#sets) set.destroy();
    }
  }
}
