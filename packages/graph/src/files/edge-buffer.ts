import { Problem } from '@isobit/tables';
import { MAX_EDGES } from './limits.ts';
import type { NamedGraph } from './types.ts';

const PAGE_EDGES = 1 << 16;

interface Page {
  readonly sources: Uint32Array;
  readonly targets: Uint32Array;
  readonly weights: Float64Array;
}

export type Edges = Pick<NamedGraph, 'sources' | 'targets' | 'weights'>;

/** Collects edges in pages, so memory follows what a file holds and not what its header claims. */
export class EdgeBuffer {
  count = 0;
  private readonly weighted: boolean;
  private readonly pages: Page[] = [];
  private page: Page;

  constructor(weighted: boolean) {
    this.weighted = weighted;
    this.page = this.addPage();
  }

  add(source: number, target: number, weight = 1): void {
    const slot = this.count++ & (PAGE_EDGES - 1);
    const { page } = this;
    page.sources[slot] = source;
    page.targets[slot] = target;
    if (this.weighted) page.weights[slot] = weight;
    if (slot === PAGE_EDGES - 1) this.page = this.addPage();
  }

  finish(): Edges {
    const sources = this.gather('sources', new Uint32Array(this.count));
    const targets = this.gather('targets', new Uint32Array(this.count));
    if (!this.weighted) return { sources, targets };
    return { sources, targets, weights: this.gather('weights', new Float64Array(this.count)) };
  }

  private addPage(): Page {
    if (this.count > MAX_EDGES) throw new Problem(`more edges than the limit of ${MAX_EDGES}`);
    const page = {
      sources: new Uint32Array(PAGE_EDGES),
      targets: new Uint32Array(PAGE_EDGES),
      weights: new Float64Array(this.weighted ? PAGE_EDGES : 0),
    };
    this.pages.push(page);
    return page;
  }

  private gather<T extends Uint32Array | Float64Array>(column: keyof Page, whole: T): T {
    this.pages.forEach((page, index) => {
      const start = index * PAGE_EDGES;
      whole.set(page[column].subarray(0, this.count - start), start);
    });
    return whole;
  }
}
