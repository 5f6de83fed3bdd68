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

/**
 * - `edgelist`, `csv`, `tsv`: every row needs the same number of columns, but rows under a header
 *   may leave off unused ones at the end. SNAP's `Edges:` comment must match, or count opposite
 *   edges once. Plain numbers below 2^24 come first among the nodes, in ascending order, and other
 *   ids follow as they appear.
 * - `matrix`: with or without names. A zero, a blank or `NA` is no edge. A symmetric one gives each
 *   edge once.
 * - `sif`: a node, a relation and any number of targets. The relation becomes an edge attribute.
 * - `pajek`: arcs, edges, their lists, matrices and two-mode networks. A node's id is its number.
 * - `dot`: subgraphs are flattened, and default attributes apply.
 * - `mtx`: in an `array`, a zero is no edge. `complex` needs `weight: false`, and a rectangle
 *   `twoMode`.
 * - `dimacs`: `a` and `e` lines, or PACE's bare pairs.
 * - `metis`: a blank line is an isolated node. Each edge must be listed from both ends, and counts
 *   twice.
 * - `gexf`: nested nodes are flattened. A weight that changes over time is refused.
 * - `graphml`: key defaults apply. Nested graphs are flattened, and hyperedges refused.
 * - `gml`: a node's id is its `id`, not its `label`.
 * - `json`: where links hold positions in `nodes`, and nodes have no `id`, the position is the id.
 *
 * In the last four, every edge must name a declared node, and an edge with no weight among others
 * that have one weighs 1.
 */
export type GraphFormat = (typeof graphFormats)[number];

/** A path (Node only; `-` is standard input), or the file's bytes. Any of them may be gzipped. */
export type GraphSource = ByteSource;

/** Which columns or attributes make an edge. A column is a name, or a position counted from 1. */
export interface EdgeColumns {
  readonly source?: string | number;
  readonly target?: string | number;
  /**
   * `false` ignores the weights. The default is `weight`, else `value`, else a name such as `cost`,
   * `distance` or `count`, else the only other column of numbers that is not an id or a time.
   */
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
  /**
   * Whether a table starts with a row of column names. A header may be in a comment, and is matched
   * in any case and order.
   */
  readonly header?: boolean;
  /**
   * One punctuation mark, `tab`, or `space` for any run of spaces and tabs. Otherwise it is tab,
   * `;`, `,`, `|` or blanks, as the first 500 rows or Excel's `sep=;` line show.
   */
  readonly delimiter?: string;
  /**
   * The decimal mark of a table's weights. The other mark then groups thousands. `0,5` and
   * `1.234,5` do not need it. `1,234`, or `1.234` between semicolons, does, unless another weight
   * settles it.
   */
  readonly decimal?: 'point' | 'comma';
  /** Whether a table's lines that start with `#` or `%` are comments. */
  readonly comments?: boolean;
  /** Whether a table's rows start with a name or number that the header has no cell for. */
  readonly rowNames?: boolean;
  /**
   * Whether a table's sources and targets, or a matrix's rows and columns, are different nodes.
   * KONECT's `% bip`, or names such as `user` and `film`, say so too. If the two kinds share an id,
   * all ids get their column's name: `user:1`, `film:1`. The node attribute `bipartite` is 0 or 1.
   */
  readonly twoMode?: boolean;
  /** Whether edges run from source to target, for writing the graph out. */
  readonly directed?: boolean;
  /**
   * A table with a row for each node. Its key is the column that matches the graph's ids or,
   * failing that, its labels. The other columns become attributes, and win over the graph's own. A
   * row with a new id adds a node with no edges. A repeated id, or a table that matches no node, is
   * an error.
   */
  readonly nodes?: GraphSource;
  /** That table's column of ids: a name, or a position counted from 1. */
  readonly nodeId?: string | number;
  readonly signal?: AbortSignal;
}

/**
 * Edges in the order of their source, with self-loops and repeats, and with the ids that it gave
 * the nodes. `nodeCount` is the declared count, the number of node records or, in a table, of
 * distinct ids. Weights are finite, correctly rounded doubles.
 */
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
