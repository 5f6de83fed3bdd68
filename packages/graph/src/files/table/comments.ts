import { BLANKS, plural, Problem, quote, type Dialect, type Fields } from '@isobit/tables';
import { wrongCount } from '../problem.ts';
import type { NamedGraph } from '../types.ts';

const SNAP_COUNTS = /^#\s*nodes:\s*\d+[\s,]+edges:\s*(\d+)\s*$/i;
const MAX_PREAMBLE_LINES = 50;

/** Watches a table's comments for SNAP's edge count, and for edges whose source starts with `#`. */
export class CommentLog {
  private declared: { edges: number; line: number } | undefined;
  private firstLookalike: { id: string; line: number } | undefined;
  private firstWordLookalike: { id: string; line: number } | undefined;
  private lookalikes = 0;

  add(fields: Fields, fitsRow: boolean): void {
    const counts = fields.line <= MAX_PREAMBLE_LINES && SNAP_COUNTS.exec(fields.texts().join(' '));
    if (counts) this.declared ??= { edges: Number(counts[1]), line: fields.line };
    const id = fitsRow ? fields.text(0) : '';
    if (!/^.[^\s#%]/.test(id)) return;
    this.lookalikes++;
    this.firstLookalike ??= { id, line: fields.line };
    if (!/^.\d+$/.test(id)) this.firstWordLookalike ??= { id, line: fields.line };
  }

  /** Returns notes for the user. `comments` is the option, which decides any doubt. */
  finish(graph: NamedGraph, dialect: Dialect, comments: boolean | undefined): string[] {
    const { declared, firstLookalike: first } = this;
    const edgeCount = graph.sources.length;
    const notes: string[] = [];
    if (declared && edgeCount + this.lookalikes < declared.edges) {
      throw wrongCount('edges', declared.edges, edgeCount, declared.line);
    }
    // Some of SNAP's own files count a pair of opposite edges once.
    if (declared && edgeCount > declared.edges) {
      if (edgeCount > 2 * declared.edges || edgeCount < 1.5 * declared.edges) {
        throw wrongCount('edges', declared.edges, edgeCount, declared.line);
      }
      notes.push(
        `line ${declared.line} counts ${declared.edges} edges, so most are listed in both directions`,
      );
    }
    if (!first) return notes;

    // Commenting a line out is usual in an edge list, but in CSV "#news" is more likely an id.
    const wordInCsv = dialect.delimiter === BLANKS ? undefined : this.firstWordLookalike;
    const doubt = someIdStartsWith(graph, first.id[0]) ? first : wordInCsv;
    if (doubt && comments === undefined) throw commentOrId(doubt.id, doubt.line);
    return [
      ...notes,
      `skipped ${plural(this.lookalikes, 'commented-out edge')}, from line ${first.line}`,
    ];
  }
}

export function commentOrId(text: string, line?: number): Problem {
  return new Problem(
    `${quote(text)} could start a comment or be an id; pass --comments or --no-comments`,
    line,
  );
}

function someIdStartsWith({ nodeCount, nodeId }: NamedGraph, mark: string): boolean {
  for (let node = 0; node < nodeCount; node++) if (nodeId(node).startsWith(mark)) return true;
  return false;
}
