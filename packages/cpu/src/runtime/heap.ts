import { LimitError } from '@isobit/ir';
import { PAGE_BYTES } from '../worker/protocol.ts';

/** Blocks start on a cache line, and the first and last lines of memory are never handed out. */
const LINE = 64;
/** A block this large gets a spare line, so that equal buffers fall into different cache sets. */
const STAGGERED_BYTES = 4096;
const LEAST_GROWTH_PAGES = 64;

interface Gap {
  start: number;
  end: number;
}

/** The largest block that a memory of `pages` can hold. */
export function largestBlock(pages: number): number {
  return (pages - 1) * PAGE_BYTES;
}

function footprint(bytes: number): number {
  return Math.ceil(bytes / LINE) * LINE + (bytes >= STAGGERED_BYTES ? 5 * LINE : 0);
}

/** A best-fit allocator that joins freed neighbours. It keeps its books outside the memory. */
export class Heap {
  readonly #mostPages: number;
  readonly #grow: (pages: number) => void;
  /** In order of address, and all below `#top`. */
  readonly #gaps: Gap[] = [];
  #top = LINE;
  #pages = 1;

  /** `grow` extends the memory to that many pages, or throws. */
  constructor(mostPages: number, grow: (pages: number) => void) {
    this.#mostPages = mostPages;
    this.#grow = grow;
  }

  allocate(bytes: number): number {
    const size = footprint(bytes);
    let best: Gap | undefined;
    for (const gap of this.#gaps) {
      const room = gap.end - gap.start;
      if (room >= size && (!best || room < best.end - best.start)) best = gap;
    }
    if (!best) return this.#extend(size, bytes);
    best.start += size;
    if (best.start === best.end) this.#gaps.splice(this.#gaps.indexOf(best), 1);
    return best.start - size;
  }

  free(address: number, bytes: number): void {
    const gaps = this.#gaps;
    const gap = { start: address, end: address + footprint(bytes) };
    let position = gaps.findLastIndex(({ start }) => start < address) + 1;
    if (gaps[position]?.start === gap.end) gap.end = gaps.splice(position, 1)[0].end;
    if (gaps[position - 1]?.end === gap.start) gap.start = gaps.splice(--position, 1)[0].start;
    if (gap.end === this.#top) this.#top = gap.start;
    else gaps.splice(position, 0, gap);
  }

  #extend(size: number, bytes: number): number {
    const needed = Math.ceil((this.#top + size + LINE) / PAGE_BYTES);
    if (needed > this.#mostPages) {
      const limit = this.#mostPages * PAGE_BYTES;
      throw new LimitError(
        `${bytes} bytes do not fit: the CPU has ${limit} bytes of memory, and ${this.#top} are taken`,
      );
    }
    if (needed > this.#pages) {
      // Growing is slow, and pages cost nothing until they are touched.
      const pages = Math.min(needed + Math.max(needed >> 2, LEAST_GROWTH_PAGES), this.#mostPages);
      try {
        this.#grow(pages);
      } catch (cause) {
        throw new LimitError(
          `${bytes} bytes do not fit: the system refused to go past ${this.#pages * PAGE_BYTES} bytes of memory`,
          { cause },
        );
      }
      this.#pages = pages;
    }
    this.#top += size;
    return this.#top - size;
  }
}
