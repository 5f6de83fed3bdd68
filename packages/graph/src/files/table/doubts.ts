/** Tables that would pass for edge lists, and are refused until a flag says what they are. */
import { looksNumeric, Problem, quote, quoteAll } from '@isobit/tables';
import type { NamedGraph } from '../types.ts';
import { weightRank, wordsOf } from '../weight-names.ts';
import {
  findEndColumns,
  isIdName,
  isLabelName,
  isNodeNoun,
  isPlaceholder,
} from './column-names.ts';
import type { Columns } from './chosen-columns.ts';
import type { TableStart } from './header.ts';
import {
  areCounting,
  areDistinct,
  areNumeric,
  cellsOf,
  countDistinct,
  shareValues,
  valueOf,
} from './sampled-column.ts';

const PLAIN_END = /^(source|target|from|to|src|dst|node|vertex|origin|destination)/;

const asEdges = ({ source, target }: Columns): string =>
  `--source ${source + 1} --target ${target + 1}`;

export function requireEdgeList(start: TableStart, columns: Columns): void {
  requireOneSection(start, columns);
  if (start.data.length < (hasRowIds(start) ? 1 : 2)) return;
  if (!start.header && seemsTriples(start, columns)) throw tripleDoubt(start, columns);
  if (!start.header && seemsNumbered(start, columns)) {
    throw new Problem(
      `column ${columns.source + 1} may number the edges; if so, pass --source ${columns.target + 1} ` +
        `--target ${columns.target + 2} --weight ${columns.target + 3}, and if not, ${asEdges(columns)}`,
      start.data[0].line,
    );
  }
  if (seemsNodes(start, columns)) throw nodeTableDoubt(start, asEdges(columns));
}

/** This shows a matrix even when a cell is no number, or the rows' names come last. */
export function requireNoMirroredNames({ titles, header, data, width }: TableStart): void {
  const top = header ?? titles.at(-1) ?? data[0];
  const rows = data.filter((row) => row !== top);
  const names = new Set(top.cells.filter((name) => name !== '' && !looksNumeric(name)));
  const mirrors = (column: number): boolean => {
    const cells = cellsOf(rows, column);
    const named = cells.filter((cell) => names.has(cell)).length;
    return named > 2 && 2 * named > cells.length && areDistinct(cells);
  };
  if (!mirrors(0) && !mirrors(width - 1)) return;
  throw new Problem(
    'a column repeats the names in this line, as in an adjacency matrix; if it is one, pass --format matrix, ' +
      'with the names in the first column. If each row is an edge, pass --format edgelist',
    top.line,
  );
}

export function nodeTableDoubt({ header, data }: TableStart, flags: string): Problem {
  const { cells, line } = header ?? data[0];
  return new Problem(
    `${quoteAll(cells)} seems to start a table of nodes, not of edges; join it to a file of edges with --nodes. ` +
      `If its rows are edges, pass ${flags}; if it is a matrix, --format matrix`,
    line,
  );
}

/** Whether the first named column has a different id in each row. */
export function hasRowIds({ header, data }: TableStart): boolean {
  const first = header?.cells.findIndex((name) => name !== '') ?? -1;
  return first >= 0 && isIdName(header!.cells[first]) && areDistinct(cellsOf(data, first));
}

function seemsNodes(start: TableStart, { source, target }: Columns): boolean {
  const { header, data } = start;
  const [sources, targets] = [source, target].map((column) => cellsOf(data, column));
  const areLinked = shareValues(sources, targets);
  const names = header ? [header.cells[source] ?? '', header.cells[target] ?? ''] : [];
  if (header && findEndColumns(header.cells)) {
    // Beside an id and a label, "start" and "end" are a node's lifetime.
    const isPlain = names.some((name) => PLAIN_END.test(wordsOf(name)[0]));
    const hasLabels = header.cells.filter((name) => isIdName(name) || isLabelName(name)).length > 1;
    return !isPlain && hasLabels && hasRowIds(start) && (areNumeric(sources) || !areLinked);
  }

  const isFraction = (cell: string): boolean => looksNumeric(cell) && valueOf(cell) % 1 > 0;
  if (!areLinked && [sources, targets].some((cells) => cells.some(isFraction))) return true;
  const eachOnce = areDistinct(sources);
  if (!header) return eachOnce && !areLinked && areNumeric(sources) !== areNumeric(targets);

  const namesNodes = (name: string): boolean =>
    !isIdName(name) && (isNodeNoun(name) || wordsOf(name).includes('id'));
  if (names.every(namesNodes) || names.every(isPlaceholder)) return false;
  if (hasRowIds(start)) {
    const refersToRows = names.some(isIdName) && names.some(namesNodes);
    return !areLinked || (areNumeric(targets) && !refersToRows);
  }
  if (isIdName(names[1]) && areDistinct(targets) && !areLinked) return true;
  return eachOnce && !areLinked && !header.cells.some((name) => weightRank(name) > 1);
}

/** Whether the rows are a running number, two ends and more, as in road networks. */
function seemsNumbered({ data, width }: TableStart, { source, target }: Columns): boolean {
  if (width < target + 3 || data.length < 3) return false;
  const [first, second, third] = [source, target, target + 1].map((column) =>
    cellsOf(data, column),
  );
  return (
    areCounting(first) &&
    // A path counts up too.
    second.some((cell, row) => valueOf(cell) !== valueOf(first[row]) + 1) &&
    third.every((cell, row) => /^\d+$/.test(cell) && cell !== second[row]) &&
    2 * countDistinct(third) >= countDistinct(second) &&
    shareValues(second, third)
  );
}

function seemsTriples({ data, width }: TableStart, { source, target, weight }: Columns): boolean {
  if (width < target + 2) return false;
  const [first, middle, last] = [source, target, target + 1].map((column) => cellsOf(data, column));
  if (areNumeric(middle) || areNumeric(first) !== areNumeric(last) || last[0].startsWith('{'))
    return false;
  if (shareValues(middle, first) || shareValues(middle, last) || last.every((cell) => cell === ''))
    return false;
  if (weight === target + 1 && !areNumeric(last)) return true;
  const [relations, objects] = [middle, last].map(countDistinct);
  return relations < objects || (relations === objects && shareValues(first, last));
}

function tripleDoubt({ data: [{ cells, line }] }: TableStart, columns: Columns): Problem {
  const unweighted = looksNumeric(cells[columns.target + 1] ?? '') ? '' : ' --no-weight';
  return new Problem(
    `${quote(cells[columns.target])} may be a relation between the nodes on either side of it; ` +
      `if so, pass --source ${columns.source + 1} --target ${columns.target + 2} or --format sif, and if not, ${asEdges(columns)}${unweighted}`,
    line,
  );
}

/** Fewer relations than nodes by this factor, in rows of three numbers, make them triples. */
const NODES_PER_RELATION = 8;

/** Triples of numbers show only in the whole file, since an edge list may be sorted by its targets. */
export function requireNoNumberedTriples(
  graph: NamedGraph,
  start: TableStart,
  columns: Columns,
): void {
  const { nodeCount, targets, weights } = graph;
  const most = nodeCount / NODES_PER_RELATION;
  if (start.header || !weights) return;
  const relations = new Set<number>();
  const objects = new Set<number>();
  for (let edge = 0; edge < targets.length; edge++) {
    if (!Number.isInteger(weights[edge]) || weights[edge] < 0 || weights[edge] > 2 * nodeCount)
      return;
    if (relations.add(targets[edge]).size > Math.min(most, 2000)) return;
    if (objects.size < 1e6) objects.add(weights[edge]);
  }
  if (objects.size >= Math.min(nodeCount / 2, 1e6)) throw tripleDoubt(start, columns);
}

function requireOneSection(
  { titles, header, data }: TableStart,
  { source, target }: Columns,
): void {
  const ids = new Set([...cellsOf(data, source), ...cellsOf(data, target)]);
  const nodeRows = titles.filter(({ cells }) => ids.has(cells[0]));
  const isPlainHeader = (cells: readonly string[]): boolean =>
    /(^|,)(source,target|from,to)(,|$)/i.test(cells.join()) &&
    cells.join() !== header?.cells.join();
  const second = data.find(
    ({ cells, comment }, row) =>
      row > 0 &&
      (isPlainHeader(cells) ||
        [comment?.join(''), cells.length === 1 && cells[0]].some((text) =>
          /^\W*(edges|links|arcs)\W*$/i.test(text || ''),
        )),
  );
  const line = nodeRows.length > 1 ? (header ?? data[0]).line : second?.line;
  if (line === undefined) return;
  throw new Problem(
    'a second section seems to start here; save the edges in a file of their own, and join the nodes ' +
      'with --nodes. If every row is an edge, pass --format edgelist',
    line,
  );
}
