import type { ByteSource } from '@isobit/tables';
import type { EdgeList } from '../edge-list.ts';

export const graphFormats = [
  'mtx',
  'edgelist',
  'csv',
  'tsv',
  'dimacs',
  'metis',
  'gexf',
  'graphml',
  'gml',
  'json',
] as const;

export type GraphFormat = (typeof graphFormats)[number];

/** A path (Node only; `-` is standard input), or the file's bytes. Any of them may be gzipped. */
export type GraphSource = ByteSource;

/** Which columns or attributes make an edge. A column is a name, or a position counted from 1. */
export interface EdgeColumns {
  readonly source?: string | number;
  readonly target?: string | number;
  /** `false` ignores the weights. */
  readonly weight?: string | number | false;
}

/** Each option settles something that is otherwise found from the file. */
export interface ReadGraphOptions extends EdgeColumns {
  /** The file name, for its extension and for messages. */
  readonly name?: string;
  readonly format?: GraphFormat;
  /** Whether a table starts with a row of column names. */
  readonly header?: boolean;
  /** One character, `tab`, or `space` for any run of spaces and tabs. */
  readonly delimiter?: string;
  /** The decimal mark of a table's weights. The other mark then groups thousands. */
  readonly decimal?: 'point' | 'comma';
  /** Whether a table's lines that start with `#` or `%` are comments. */
  readonly comments?: boolean;
}

/** Edges in the order of their source, with the ids that it gave the nodes. */
export interface NamedGraph extends EdgeList {
  readonly weights?: Float64Array;
  /** The id of a node, as it was written. */
  readonly nodeId: (node: number) => string;
  /**
   * - `none`: the source promises nothing about reverse edges.
   * - `one-triangle`: a symmetric matrix. Each entry stands for its mirror image, which is left out.
   * - `both-directions`: each edge is here twice, once from each end.
   */
  readonly symmetry: 'none' | 'one-triangle' | 'both-directions';
  /** Sentences for the user: which columns were used, and what was skipped. */
  readonly notes: readonly string[];
}

export interface GraphFile extends NamedGraph {
  readonly format: GraphFormat;
}
