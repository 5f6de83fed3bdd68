import { type Fields } from '@isobit/tables';
import { EdgeBuffer, type Edges } from '../edge-buffer.ts';
import { nodesWithIds, type Nodes } from '../node-ids.ts';
import { TextIds } from './text-ids.ts';
import { WordView } from './word-view.ts';

/** An id's code is its value if it is a plain number below this, else this plus its text's index. */
export const FIRST_TEXT_CODE = 1 << 24;
const QUEUED = -1;
const BATCH_EDGES = 256;
const ZERO = 48;

/**
 * Collects edges between ids, which are equal when their bytes are. At the end it numbers the
 * nodes: small plain numbers in ascending order, then other ids by their first appearance.
 */
export class NamedEdges {
  count = 0;
  private readonly edges: EdgeBuffer;
  private readonly texts = new TextIds(2 * BATCH_EDGES);
  private readonly codes = new Int32Array(2 * BATCH_EDGES);
  private readonly weights = new Float64Array(BATCH_EDGES);
  private batched = 0;
  /** A bit for each plain number that is an id. Small enough to stay in the cache. */
  private readonly seen = new Int32Array(FIRST_TEXT_CODE / 32);
  /** All those numbers ORed together, which bounds them. */
  private numberBits = 0;
  private readonly words = new WordView();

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

  /** For ids that are known to be plain numbers below `FIRST_TEXT_CODE`. */
  addNumbers(source: number, target: number, weight: number): void {
    if (this.batched > 0) this.flush();
    this.markNumber(source);
    this.markNumber(target);
    this.edges.add(source, target, weight);
    this.count++;
  }

  /** For ids that are known to be no such numbers. */
  addTexts(
    view: WordView,
    start: number,
    delimiterAt: number,
    end: number,
    weight: number,
    line: number,
  ): void {
    if (this.batched === BATCH_EDGES) this.flush();
    const edge = this.batched++;
    this.texts.enqueue(view, start, delimiterAt, line);
    this.texts.enqueue(view, delimiterAt + 1, end, line);
    this.codes[2 * edge] = this.codes[2 * edge + 1] = QUEUED;
    this.weights[edge] = weight;
    this.count++;
  }

  finish(): Nodes & Edges {
    this.flush();
    const edges = this.edges.finish();
    const seen = this.seen.subarray(0, (this.numberBits >> 5) + 1);
    const { numbers, ranks } = listBits(seen);
    renumber(edges.sources, seen, ranks, numbers.length);
    renumber(edges.targets, seen, ranks, numbers.length);
    return { ...edges, ...nodesOf(numbers, this.texts.distinct) };
  }

  private codeOf(fields: Fields, field: number): number {
    const number = fields.integers[field];
    const start = fields.starts[field];
    const end = fields.ends[field];
    const hasLeadingZero = fields.bytes[start] === ZERO && end > start + 1;
    if (number >= 0 && number < FIRST_TEXT_CODE && !hasLeadingZero) return number;
    if (start === end) throw fields.unexpected('both a source and a target');
    this.texts.enqueue(this.words.over(fields.bytes), start, end, fields.line);
    return QUEUED;
  }

  private markNumber(number: number): void {
    this.seen[number >> 5] |= 1 << number;
    this.numberBits |= number;
  }

  private flush(): void {
    const { codes, weights, edges, batched } = this;
    const indices = this.texts.resolve();
    for (let end = 0, next = 0; end < 2 * batched; end++) {
      if (codes[end] === QUEUED) codes[end] = FIRST_TEXT_CODE + indices[next++];
      else this.markNumber(codes[end]);
    }
    for (let edge = 0; edge < batched; edge++) {
      edges.add(codes[2 * edge], codes[2 * edge + 1], weights[edge]);
    }
    this.batched = 0;
  }
}

/** The positions of the set bits, and how many of them come before each word. */
function listBits(words: Int32Array): { numbers: Int32Array; ranks: Int32Array } {
  const ranks = new Int32Array(words.length);
  const numbers = new Int32Array(words.reduce((count, word) => count + bitCount(word), 0));
  for (let word = 0, count = 0; word < words.length; word++) {
    ranks[word] = count;
    for (let bits = words[word]; bits !== 0; bits &= bits - 1) {
      numbers[count++] = word * 32 + 31 - Math.clz32(bits & -bits);
    }
  }
  return { numbers, ranks };
}

/** Replaces codes by node numbers, in place. */
function renumber(
  ends: Uint32Array,
  seen: Int32Array,
  ranks: Int32Array,
  numberCount: number,
): void {
  for (let edge = 0; edge < ends.length; edge++) {
    const code = ends[edge];
    ends[edge] =
      code < FIRST_TEXT_CODE
        ? ranks[code >> 5] + bitCount(seen[code >> 5] & ~(-1 << code))
        : numberCount + code - FIRST_TEXT_CODE;
  }
}

function bitCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function nodesOf(numbers: Int32Array, texts: TextIds['distinct']): Nodes {
  return nodesWithIds(numbers.length + texts.count, (node) =>
    node < numbers.length ? String(numbers[node]) : texts.text(node - numbers.length),
  );
}
