import { EdgeBuffer, type Edges } from '../edge-buffer.ts';
import type { Fields } from '../fields.ts';
import { nodesWithIds, type Nodes } from '../node-ids.ts';
import { TextIds } from './text-ids.ts';

/** An id's code is its value if it is a plain number below this, else this plus its text's index. */
const FIRST_TEXT_CODE = 1 << 24;
const QUEUED = -1;
const BATCH_EDGES = 256;
const ZERO = 48;

/**
 * Collects edges between ids, which are equal when their bytes are, and at the end numbers the
 * nodes in the order of their first appearance.
 */
export class NamedEdges {
  count = 0;
  private readonly edges: EdgeBuffer;
  private readonly texts = new TextIds(2 * BATCH_EDGES);
  private readonly codes = new Int32Array(2 * BATCH_EDGES);
  private readonly weights = new Float64Array(BATCH_EDGES);
  private batched = 0;
  /** All the plain numbers ORed together, which bounds them. */
  private numberBits = 0;

  constructor(weighted: boolean) {
    this.edges = new EdgeBuffer(weighted);
  }

  get hasTextIds(): boolean {
    return this.texts.distinct.count > 0;
  }

  addEnds(fields: Fields, source: number, target: number): void {
    if (this.batched === BATCH_EDGES) this.flush();
    const edge = this.batched++;
    this.codes[2 * edge] = this.codeOf(fields, source);
    this.codes[2 * edge + 1] = this.codeOf(fields, target);
    this.count++;
  }

  setLastWeight(weight: number): void {
    this.weights[this.batched - 1] = weight;
  }

  finish(): Nodes & Edges {
    this.flush();
    const edges = this.edges.finish();
    const { distinct } = this.texts;
    const codes = numberNodes(edges, this.numberBits + 1, distinct.count);
    return { ...edges, ...nodesWithCodes(codes, distinct) };
  }

  private codeOf(fields: Fields, field: number): number {
    const number = fields.integers[field];
    const start = fields.starts[field];
    const end = fields.ends[field];
    if (number >>> 0 < FIRST_TEXT_CODE && (fields.bytes[start] !== ZERO || end === start + 1)) {
      this.numberBits |= number;
      return number;
    }
    if (start === end) throw fields.unexpected('both a source and a target');
    this.texts.enqueue(fields.bytes, start, end, fields.line);
    return QUEUED;
  }

  private flush(): void {
    const { codes, weights, edges, batched } = this;
    const indices = this.texts.resolve();
    for (let end = 0, next = 0; end < 2 * batched; end++) {
      if (codes[end] === QUEUED) codes[end] = FIRST_TEXT_CODE + indices[next++];
    }
    for (let edge = 0; edge < batched; edge++) {
      edges.add(codes[2 * edge], codes[2 * edge + 1], weights[edge]);
    }
    this.batched = 0;
  }
}

/** Replaces codes by node numbers in place, and returns each node's code. */
function numberNodes({ sources, targets }: Edges, numbers: number, texts: number): Uint32Array {
  // Node + 1, so that the pages of a sparse table are never touched.
  const nodes = new Int32Array(numbers + texts);
  const codes = new Uint32Array(Math.min(nodes.length, 2 * sources.length));
  let count = 0;
  for (let end = 0; end < 2 * sources.length; end++) {
    const ends = end & 1 ? targets : sources;
    const code = ends[end >>> 1];
    const slot = code < FIRST_TEXT_CODE ? code : code - FIRST_TEXT_CODE + numbers;
    if (nodes[slot] === 0) {
      codes[count++] = code;
      nodes[slot] = count;
    }
    ends[end >>> 1] = nodes[slot] - 1;
  }
  return codes.slice(0, count);
}

function nodesWithCodes(codes: Uint32Array, texts: TextIds['distinct']): Nodes {
  return nodesWithIds(codes.length, (node) => {
    const code = codes[node];
    return code < FIRST_TEXT_CODE ? String(code) : texts.text(code - FIRST_TEXT_CODE);
  });
}
