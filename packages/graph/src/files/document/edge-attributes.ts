import { parseDecimalText, plural, Problem, quote, quoteAll } from '@isobit/tables';
import { badWeight } from '../problem.ts';
import type { EdgeColumns } from '../types.ts';
import { findName, findUsualWeight, weightRank } from '../weight-names.ts';

/** Bounds the memory of a file whose every edge brings new attribute names. */
const MAX_CANDIDATES = 8;
const MAX_REMEMBERED_NAMES = 1000;

interface Candidate {
  /** NaN where an edge has no value. */
  values: Float64Array;
  fallback: number;
  /** Raised only if this attribute is chosen. */
  problem?: Problem;
}

/** Gathers the edge attributes that could be weights, and chooses one when all have been seen. */
export class EdgeAttributes {
  private readonly wanted: string | false | undefined;
  private readonly candidates = new Map<string, Candidate>();
  private readonly others = new Set<string>();

  constructor({ weight }: EdgeColumns) {
    this.wanted = typeof weight === 'number' ? String(weight) : weight;
  }

  set(edge: number, name: string, value: unknown, line?: number): void {
    const candidate = this.candidate(name, line);
    if (!candidate) return;
    if (edge >= candidate.values.length) {
      const values = new Float64Array(2 * edge + 16).fill(NaN);
      values.set(candidate.values);
      candidate.values = values;
    }
    const weight = toWeight(candidate, value, line);
    const earlier = candidate.values[edge];
    if (!Number.isNaN(earlier) && earlier !== weight) {
      candidate.problem ??= new Problem(
        `the edge has several values of ${quote(name)} (--no-weight ignores weights)`,
        line,
      );
    }
    candidate.values[edge] = weight;
  }

  setDefault(name: string, value: string, line: number): void {
    const candidate = this.candidate(name, line);
    if (candidate) candidate.fallback = toWeight(candidate, value, line);
  }

  finish(edgeCount: number): { weights?: Float64Array; notes: string[] } {
    if (this.wanted === false || edgeCount === 0) return { notes: [] };
    const names = [...this.candidates.keys()];
    const name =
      names[this.wanted === undefined ? findUsualWeight(names) : findName(names, this.wanted)];
    if (name === undefined) return { notes: [this.explainNoWeights()] };

    const { values, fallback, problem } = this.candidates.get(name)!;
    if (problem) throw problem;
    const weights = new Float64Array(edgeCount);
    let missing = 0;
    for (let edge = 0; edge < edgeCount; edge++) {
      const given = edge < values.length && !Number.isNaN(values[edge]);
      weights[edge] = given ? values[edge] : fallback;
      if (!given) missing++;
    }
    const notes = [`weight: attribute ${quote(name)}`];
    if (missing > 0) notes.push(`${plural(missing, 'edge')} without it got the weight ${fallback}`);
    return { weights, notes };
  }

  private explainNoWeights(): string {
    const others = this.others.size > 0 ? quoteAll([...this.others]) : '';
    if (this.wanted !== undefined) {
      const available = others && `; they have ${others}`;
      throw new Problem(
        `--weight: no edge has the attribute ${quote(String(this.wanted))}${available}`,
      );
    }
    return `no weights${others && ` (--weight takes an edge attribute: ${others})`}`;
  }

  private candidate(name: string, line?: number): Candidate | undefined {
    let candidate = this.candidates.get(name);
    if (candidate || this.wanted === false || this.others.has(name)) return candidate;
    const fits =
      this.wanted === undefined ? weightRank(name) > 0 : findName([name], this.wanted) === 0;
    if (!fits) {
      if (this.others.size < MAX_REMEMBERED_NAMES) this.others.add(name);
      return undefined;
    }
    if (this.candidates.size === MAX_CANDIDATES) {
      throw new Problem(
        'many attributes could be the weight; choose with --weight, or pass --no-weight',
        line,
      );
    }
    candidate = { values: new Float64Array(0), fallback: 1 };
    this.candidates.set(name, candidate);
    return candidate;
  }
}

function toWeight(candidate: Candidate, value: unknown, line?: number): number {
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  const text = typeof value === 'object' && value !== null ? '[…]' : String(value).trim();
  const weight = parseDecimalText(text);
  if (Number.isNaN(weight)) candidate.problem ??= badWeight(text, line);
  return weight;
}
