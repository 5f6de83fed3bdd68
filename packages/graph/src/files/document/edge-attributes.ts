import { parseDecimalText, plural, Problem, quote, quoteAll } from '@isobit/tables';
import { AttributeTable } from '../attributes/attribute-table.ts';
import { MISSING } from '../attributes/typed-texts.ts';
import { countingUpTo, pickEdges } from '../../canonical.ts';
import type { EdgeList } from '../../edge-list.ts';
import { reindexed } from '../attributes/attribute.ts';
import { badWeight, noteSkipped } from '../problem.ts';
import type { EdgeColumns, NamedGraph } from '../types.ts';
import { findName, findUsualWeight, weightRank } from '../weight-names.ts';

/** Bounds the memory of a file whose every edge brings new attribute names. */
const MAX_CANDIDATES = 8;
const MAX_REMEMBERED_NAMES = 1000;

const SKIPPED = Infinity;

type AttributedEdges = Pick<
  NamedGraph,
  'sources' | 'targets' | 'weights' | 'weightName' | 'directed' | 'edgeAttributes' | 'notes'
>;

interface Candidate {
  /** NaN where an edge has no value, and `SKIPPED` where it is to be left out. */
  values: Float64Array;
  fallback: number;
  /** Raised only if this attribute is chosen. */
  problem?: Problem;
}

/** Gathers the edges' attributes, and chooses the weight when all have been seen. */
export class EdgeAttributes {
  readonly table: AttributeTable;
  private readonly skipsMissing: boolean;
  private readonly wanted: string | false | undefined;
  private readonly candidates = new Map<string, Candidate>();
  /** How many edges say that they are undirected, and how many directed. */
  private readonly directions = [0, 0];
  private readonly others = new Set<string>();

  constructor({ weight, skipMissing = false, attributes }: EdgeColumns) {
    this.table = new AttributeTable(attributes);
    this.skipsMissing = skipMissing;
    this.wanted = typeof weight === 'number' ? String(weight) : weight;
  }

  set(edge: number, name: string, value: unknown, line?: number): void {
    this.table.set(edge, name, value);
    this.offerWeight(edge, name, value, line);
  }

  setText(edge: number, name: string, text: string | undefined, line?: number): void {
    this.table.setText(edge, name, text);
    if (text !== undefined) this.offerWeight(edge, name, text, line);
  }

  setDirected(edge: number, isDirected: boolean | undefined): void {
    this.table.setBuiltIn(edge, 'directed', isDirected);
    if (isDirected !== undefined) this.directions[Number(isDirected)]++;
  }

  /** For a value that is kept in `table` in some other form. */
  offerWeight(edge: number, name: string, value: unknown, line?: number): void {
    const candidate = this.candidate(name, line);
    if (!candidate) return;
    if (edge >= candidate.values.length) {
      const values = new Float64Array(2 * edge + 16).fill(NaN);
      values.set(candidate.values);
      candidate.values = values;
    }
    const isSkipped = this.skipsMissing && MISSING.test(String(value));
    const weight = isSkipped ? SKIPPED : toWeight(candidate, value, line);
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
    this.table.setDefault(name, value);
    const candidate = this.candidate(name, line);
    if (candidate) candidate.fallback = toWeight(candidate, value, line);
  }

  /** `directed` holds for the edges that do not say. */
  finish(ends: EdgeList, directed?: boolean): AttributedEdges {
    const { sources, targets } = ends;
    const { weights, weightName, notes } = this.chooseWeights(sources.length);
    const [undirectedEdges, directedEdges] = this.directions;
    if (sources.length > 0 && directedEdges === sources.length) directed = true;
    if (sources.length > 0 && undirectedEdges === sources.length) directed = false;
    const isMixed = (directed ? undirectedEdges : directedEdges) > 0;
    const edgeAttributes = this.table
      .finish()
      .filter(({ name, builtIn }) => isMixed || !builtIn || name !== 'directed');
    const edges = {
      sources,
      targets,
      ...(weights && { weights }),
      weightName,
      directed: isMixed ? !!directed : directed,
      edgeAttributes,
      notes,
    };
    if (!weights?.includes(SKIPPED)) return edges;
    const kept = countingUpTo(sources.length).filter((edge) => weights[edge] !== SKIPPED);
    return {
      ...edges,
      ...pickEdges({ ...ends, weights }, kept),
      edgeAttributes: edgeAttributes.map((attribute) => reindexed(attribute, kept)),
      notes: [...notes, ...noteSkipped(sources.length - kept.length)],
    };
  }

  private chooseWeights(edgeCount: number): Pick<NamedGraph, 'weights' | 'weightName' | 'notes'> {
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
    return { weights, weightName: name, notes };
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
  if (Number.isNaN(weight)) candidate.problem ??= badWeight(text, line, true);
  return weight;
}
