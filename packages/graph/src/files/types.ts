import type { ByteSource } from '@isobit/tables';
import type { EdgeList } from '../edge-list.ts';
import type { Attribute } from './attributes/attribute.ts';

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
  'matrix',
  'pajek',
  'sif',
  'dot',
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
  /** Skips the edges whose weight is blank, `NA` or the like, which are otherwise an error. */
  readonly skipMissing?: boolean;
  /** `false` leaves out all attributes, which saves their time and memory. */
  readonly attributes?: boolean;
}

/** Each option decides something that is otherwise found from the file. */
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
  /** Whether a table's rows start with a name or number that the header has no cell for. */
  readonly rowNames?: boolean;
  /** Whether a table's sources and targets, or a matrix's rows and columns, are different nodes. */
  readonly twoMode?: boolean;
  readonly directed?: boolean;
  /** A table with a row for each node, whose columns become attributes. */
  readonly nodes?: GraphSource;
  /** That table's column of ids: a name, or a position counted from 1. */
  readonly nodeId?: string | number;
  readonly signal?: AbortSignal;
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
  /** Absent if the source does not say. In a mixed graph, the edge attribute `directed` overrides it. */
  readonly directed?: boolean;
  /** The column or attribute that the weights came from. */
  readonly weightName?: string;
  readonly nodeAttributes: readonly Attribute[];
  readonly edgeAttributes: readonly Attribute[];
  /** Each has one value, at index 0. */
  readonly graphAttributes: readonly Attribute[];
  /** Sentences for the user: which columns were used, and what was skipped. */
  readonly notes: readonly string[];
}

export interface GraphFile extends NamedGraph {
  readonly format: GraphFormat;
}

/** For a format that holds nothing but edges. */
export const NO_ATTRIBUTES = {
  nodeAttributes: [],
  edgeAttributes: [],
  graphAttributes: [],
} as const;
