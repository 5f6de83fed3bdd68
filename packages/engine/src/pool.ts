import { LimitError, type Allocation, type Device } from '@isobit/ir';

/** Idle memory is always allowed up to here. */
const SMALL_BYTES = 32 << 20;

/** Keeps released allocations for reuse, without letting them add much to the peak. */
export class Pool {
  liveBytes = 0;
  peakBytes = 0;
  /** How many requests had to go to the device. */
  misses = 0;
  readonly #device: Pick<Device, 'allocate' | 'free'>;
  readonly #idle: Allocation[] = [];
  #idleBytes = 0;

  constructor(device: Pick<Device, 'allocate' | 'free'>) {
    this.#device = device;
  }

  acquire(words: number): Allocation {
    let allocation = takeBestFit(this.#idle, words);
    if (allocation) this.#idleBytes -= 4 * allocation.words;
    allocation ??= this.#allocate(Math.max(words, 1));
    this.liveBytes += 4 * allocation.words;
    this.peakBytes = Math.max(this.peakBytes, this.liveBytes);
    return allocation;
  }

  release(allocation: Allocation): void {
    this.liveBytes -= 4 * allocation.words;
    this.#idleBytes += 4 * allocation.words;
    this.#idle.push(allocation);
  }

  #allocate(words: number): Allocation {
    const needed = this.liveBytes + 4 * words;
    this.#evictDownTo(Math.max(1.25 * Math.max(needed, this.peakBytes) - needed, SMALL_BYTES));
    this.misses++;
    try {
      return this.#device.allocate(words);
    } catch (error) {
      if (!(error instanceof LimitError) || this.#idle.length === 0) throw error;
      this.#evictDownTo(0);
      return this.#device.allocate(words);
    }
  }

  #evictDownTo(bytes: number): void {
    while (this.#idleBytes > bytes) {
      const oldest = this.#idle.shift()!;
      this.#idleBytes -= 4 * oldest.words;
      this.#device.free(oldest);
    }
  }
}

/** Removes and returns the smallest allocation that holds `words` with little to spare. */
export function takeBestFit(candidates: Allocation[], words: number): Allocation | undefined {
  const most = words + Math.max(words / 8, 256);
  let best = -1;
  // From the end, because the latest released is the likeliest to be in a cache.
  for (let k = candidates.length - 1; k >= 0; k--) {
    const size = candidates[k].words;
    if (size >= words && size <= most && (best < 0 || size < candidates[best].words)) best = k;
    if (size === words) break;
  }
  return best < 0 ? undefined : candidates.splice(best, 1)[0];
}
