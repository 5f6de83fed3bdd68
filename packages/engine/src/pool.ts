import { collectGarbage } from '#platform';
import { BestFit, LimitError, type Allocation, type Device } from '@isobit/ir';

/** Idle memory is always allowed up to here. */
const SMALL_BYTES = 32 << 20;
/** The garbage collector cannot see device memory, so it is called after this much growth. */
const LEAST_GROWTH_BYTES = 256 << 20;
/** What an allocation costs beside its words, on the host and in a driver. */
const OVERHEAD_BYTES = 4096;

/** Allocations that wait to be used again. */
export class Spares extends BestFit<Allocation> {
  constructor() {
    super(({ words }) => words);
  }

  /** Removes the smallest that holds `words` with little to spare. */
  takeFor(words: number): Allocation | undefined {
    return this.take(words, words + Math.max(words / 8, 256));
  }
}

/**
 * Keeps released allocations for reuse, without letting them add much to the peak.
 *
 * Each allocation has an anchor: an object that whoever may still queue work on it must hold. Once
 * the anchor is garbage, the allocation is released. Work that is already queued needs no anchor,
 * since the next user of the memory comes after it.
 */
export class Pool {
  liveBytes = 0;
  peakBytes = 0;
  /** How many requests had to go to the device. */
  misses = 0;
  /** Of the allocations that were released because nothing could reach them. */
  reclaimedBytes = 0;
  /** Settles once a collection that was asked for has had a turn of the event loop. */
  collecting: Promise<void> | undefined;
  readonly #device: Pick<Device, 'allocate' | 'free'>;
  readonly #slack: number;
  readonly #anchors = new Map<Allocation, WeakRef<object>>();
  readonly #unanchored = new FinalizationRegistry<Allocation>((each) => this.#reclaim(each));
  /** With their anchors, the oldest first. */
  readonly #idle = new Map<Allocation, object>();
  readonly #spares = new Spares();
  #idleBytes = 0;
  #weightAfterCollection = 0;

  /** With what is idle, it may hold `slack` times the peak. */
  constructor(device: Pick<Device, 'allocate' | 'free'>, slack = 1.25) {
    this.#slack = slack;
    this.#device = device;
  }

  /** The caller takes the allocation's anchor before it acquires another. */
  acquire(words: number): Allocation {
    let allocation = this.#takeIdle(words);
    const growth = this.#weight - this.#weightAfterCollection;
    if (!allocation && growth > Math.max(LEAST_GROWTH_BYTES, this.#weightAfterCollection / 2)) {
      this.#collect();
      allocation = this.#takeIdle(words);
    }
    allocation ??= this.#allocate(Math.max(words, 1));
    this.liveBytes += 4 * allocation.words;
    this.peakBytes = Math.max(this.peakBytes, this.liveBytes);
    return allocation;
  }

  anchorOf(allocation: Allocation): object {
    return this.#anchors.get(allocation)?.deref() ?? this.#anchor(allocation);
  }

  release(allocation: Allocation): void {
    this.liveBytes -= 4 * allocation.words;
    this.#idleBytes += 4 * allocation.words;
    this.#idle.set(allocation, this.anchorOf(allocation));
    this.#spares.add(allocation);
  }

  get #weight(): number {
    return this.liveBytes + OVERHEAD_BYTES * (this.#anchors.size - this.#idle.size);
  }

  #anchor(allocation: Allocation): object {
    const anchor = {};
    this.#anchors.set(allocation, new WeakRef(anchor));
    this.#unanchored.register(anchor, allocation);
    return anchor;
  }

  #reclaim(allocation: Allocation): void {
    const anchor = this.#anchors.get(allocation);
    if (!anchor || anchor.deref()) return;
    this.reclaimedBytes += 4 * allocation.words;
    this.release(allocation);
    this.#weightAfterCollection = Math.min(this.#weightAfterCollection, this.#weight);
  }

  #collect(): void {
    this.collecting = collectGarbage();
    for (const allocation of this.#anchors.keys()) this.#reclaim(allocation);
    this.#weightAfterCollection = this.#weight;
  }

  #takeIdle(words: number): Allocation | undefined {
    const allocation = this.#spares.takeFor(words);
    if (!allocation) return undefined;
    // Looking at the anchor keeps it alive until the caller has it.
    this.anchorOf(allocation);
    this.#idle.delete(allocation);
    this.#idleBytes -= 4 * allocation.words;
    return allocation;
  }

  #allocate(words: number): Allocation {
    const needed = this.liveBytes + 4 * words;
    const mostIdle = Math.max(this.#slack * Math.max(needed, this.peakBytes) - needed, SMALL_BYTES);
    // With a margin, as finding the oldest is slow in a map that has just lost many.
    if (this.#idleBytes > mostIdle) this.#evictDownTo(mostIdle * (15 / 16));
    this.misses++;
    const tryToAllocate = (): Allocation | undefined => {
      try {
        return this.#device.allocate(words);
      } catch (error) {
        if (!(error instanceof LimitError)) throw error;
        this.#evictDownTo(0);
        return undefined;
      }
    };
    const allocation = tryToAllocate() ?? tryToAllocate();
    if (allocation) return allocation;
    this.#collect();
    this.#evictDownTo(0);
    return this.#device.allocate(words);
  }

  #evictDownTo(bytes: number): void {
    for (const oldest of this.#idle.keys()) {
      if (this.#idleBytes <= bytes) return;
      this.#idle.delete(oldest);
      this.#spares.delete(oldest);
      this.#anchors.delete(oldest);
      this.#idleBytes -= 4 * oldest.words;
      this.#device.free(oldest);
    }
  }
}
