import { BestFit, LimitError } from '@isobit/ir';
import { PAGE_BYTES } from '../worker/protocol.ts';

/** Blocks start on a cache line, and the first and last lines of memory are never handed out. */
const LINE = 64;
/** A block this large gets a spare line, so that equal buffers fall into different cache sets. */
const STAGGERED_BYTES = 4096;
const LEAST_GROWTH_PAGES = 64;

/** Any allocation may change the address of every block. */
export interface Block {
  readonly words: number;
  address: number;
}

/** What a heap needs of its memory. */
export interface Memory {
  /** Extends it to that many pages, or throws. */
  growTo(pages: number): void;
  /** Takes triples of target, source and size, in words, and moves them after all earlier work. */
  move(moves: Uint32Array): void;
}

interface Gap {
  readonly start: number;
  readonly end: number;
}

/** The largest block that a memory of `pages` can hold. */
export function largestBlock(pages: number): number {
  return (pages - 1) * PAGE_BYTES;
}

function footprint(words: number): number {
  const bytes = 4 * Math.max(words, 1);
  return Math.ceil(bytes / LINE) * LINE + (bytes >= STAGGERED_BYTES ? 5 * LINE : 0);
}

/**
 * A best-fit allocator that joins freed neighbours, and compacts before it refuses. It keeps its
 * books outside the memory.
 */
export class Heap {
  compactions = 0;
  /** No block has ever lain past this address. */
  highest = LINE;
  readonly #mostPages: number;
  readonly #memory: Memory;
  readonly #blocks = new Set<Block>();
  /** All lie below `#top`. */
  readonly #gaps = new BestFit<Gap>(({ start, end }) => end - start);
  /** Each gap under both of its ends. No two gaps touch. */
  readonly #gapsByEdge = new Map<number, Gap>();
  #top = LINE;
  #takenBytes = 0;
  #pages = 1;

  constructor(mostPages: number, memory: Memory) {
    this.#mostPages = mostPages;
    this.#memory = memory;
  }

  allocate(words: number): Block {
    const size = footprint(words);
    const block = { words, address: this.#takeFromGap(size) ?? this.#takeFromTop(size, 4 * words) };
    this.#blocks.add(block);
    this.#takenBytes += size;
    return block;
  }

  free(block: Block): void {
    this.#blocks.delete(block);
    this.#takenBytes -= footprint(block.words);
    const edges = [block.address, block.address + footprint(block.words)];
    const [below, above] = edges.map((edge) => this.#gapsByEdge.get(edge));
    if (below) this.#removeGap(below);
    if (above) this.#removeGap(above);
    const [start, end] = [below?.start ?? edges[0], above?.end ?? edges[1]];
    if (end === this.#top) this.#top = start;
    else this.#addGap({ start, end });
  }

  #addGap(gap: Gap): void {
    this.#gaps.add(gap);
    this.#gapsByEdge.set(gap.start, gap).set(gap.end, gap);
  }

  #removeGap(gap: Gap): void {
    this.#gaps.delete(gap);
    this.#forgetEdges(gap);
  }

  #forgetEdges({ start, end }: Gap): void {
    this.#gapsByEdge.delete(start);
    this.#gapsByEdge.delete(end);
  }

  #takeFromGap(size: number): number | undefined {
    const gap = this.#gaps.take(size);
    if (!gap) return undefined;
    this.#forgetEdges(gap);
    if (gap.start + size < gap.end) this.#addGap({ start: gap.start + size, end: gap.end });
    return gap.start;
  }

  #takeFromTop(size: number, bytes: number): number {
    if (!this.#reach(this.#top + size)) {
      if (!this.#reach(LINE + this.#takenBytes + size)) {
        const limit = this.#mostPages * PAGE_BYTES;
        const cause =
          this.#takenBytes + size + 2 * LINE > limit
            ? `the CPU has ${limit} bytes of memory`
            : `the system refused to go past ${this.#pages * PAGE_BYTES} bytes of memory`;
        throw new LimitError(
          `${bytes} bytes do not fit: ${cause}, and ${this.#takenBytes} are taken`,
        );
      }
      this.#compact();
    }
    this.#top += size;
    this.highest = Math.max(this.highest, this.#top);
    return this.#top - size;
  }

  /** Grows the memory until it holds blocks up to `end`, and tells whether it could. */
  #reach(end: number): boolean {
    const needed = Math.ceil((end + LINE) / PAGE_BYTES);
    if (needed <= this.#pages) return true;
    if (needed > this.#mostPages) return false;
    // Growing is slow, and pages cost nothing until they are touched.
    const pages = Math.min(needed + Math.max(needed >> 2, LEAST_GROWTH_PAGES), this.#mostPages);
    try {
      this.#memory.growTo(pages);
    } catch {
      return false;
    }
    this.#pages = pages;
    return true;
  }

  #compact(): void {
    const moves: number[] = [];
    this.#top = LINE;
    for (const block of [...this.#blocks].toSorted((a, b) => a.address - b.address)) {
      if (block.address !== this.#top) moves.push(this.#top / 4, block.address / 4, block.words);
      block.address = this.#top;
      this.#top += footprint(block.words);
    }
    for (const gap of this.#gapsByEdge.values()) this.#removeGap(gap);
    this.compactions++;
    this.#memory.move(Uint32Array.from(moves));
  }
}
