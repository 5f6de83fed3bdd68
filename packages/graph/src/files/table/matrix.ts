import {
  decodeExactly,
  filledCount,
  Problem,
  quote,
  type Fields,
  type Input,
} from '@isobit/tables';
import { countingUpTo, groupByPair, mapped, pickEdges } from '../../canonical.ts';
import type { EdgeList } from '../../edge-list.ts';
import { EdgeBuffer } from '../edge-buffer.ts';
import { nodesWithIds } from '../node-ids.ts';
import { twoModeNodes, type Mode } from '../two-mode.ts';
import { NO_ATTRIBUTES, type GraphFile, type NamedGraph, type ReadGraphOptions } from '../types.ts';
import { findMatrixShape, isGap, type MatrixShape } from './matrix-shape.ts';
import { noteTitles, openTable, type Table } from './scan.ts';
import { WeightCells } from './weight-cells.ts';

export async function readMatrixFile(input: Input, options: ReadGraphOptions): Promise<GraphFile> {
  const table = await openTable(input, options);
  return readMatrix(table, findMatrixShape(table, options), options);
}

/** A cell that is neither zero nor a gap is an edge from its row to its column. */
export async function readMatrix(
  table: Table,
  shape: MatrixShape,
  options: ReadGraphOptions,
): Promise<GraphFile> {
  const { hasRowNames, indent, size, data } = shape;
  const skipped = indent + Number(hasRowNames);
  const firstLine = data[0]?.line ?? Infinity;
  const cells = new WeightCells(options.decimal, table.dialect.delimiter);
  const buffer = new EdgeBuffer(true);
  const labels: string[] = [];
  const widths: number[] = [];
  let lastLine = 0;

  function row(fields: Fields): void {
    const { bytes, starts, ends, line } = fields;
    const filled = filledCount(fields);
    if (line < firstLine || filled === 0) return;
    if (filled > size + skipped)
      throw new Problem(`expected ${size} values, found ${filled - skipped}`, line);
    if (filled <= indent || ends[indent - 1] > starts[indent - 1])
      throw fields.unexpected('a row of the matrix');
    for (let field = skipped; field < filled; field++) {
      const startsWithDigit = ends[field] > starts[field] && (bytes[starts[field]] - 48) >>> 0 <= 9;
      if (!startsWithDigit && isGap(fields.text(field))) continue;
      const weight = cells.read(fields, field);
      if (weight !== 0) buffer.add(labels.length, field - skipped, weight);
    }
    labels.push(
      hasRowNames
        ? decodeExactly(bytes.subarray(starts[indent], ends[indent]), line)
        : String(labels.length + 1),
    );
    widths.push(Math.min(fields.count - skipped, size));
    lastLine = line;
  }
  await table.scan({ row, comment() {} });

  const isTriangle = [0, 1].some((extra) =>
    widths.every((width, k) => width === k + extra || width === size),
  );
  const short = widths.findIndex((width) => width < size);
  // Only the last row of a whole matrix is short when the file was cut off.
  if (short >= 0 && (!isTriangle || short > 0))
    throw new Problem(
      `expected ${size} values in row ${short + 1} of the matrix, found ${widths[short]}`,
      data[short]?.line ?? lastLine,
    );

  const edges = { ...buffer.finish(), nodeCount: size };
  const graph = graphOf(edges, labels, shape, options.twoMode, lastLine);
  return {
    ...graph,
    weights: options.weight === false ? undefined : graph.weights,
    format: 'matrix',
    notes: [...graph.notes, ...cells.finish(), ...noteTitles(shape.titles)],
  };
}

type Cells = EdgeList & { weights?: Float64Array };

function graphOf(
  edges: Cells,
  labels: readonly string[],
  shape: MatrixShape,
  twoMode: boolean | undefined,
  lastLine: number,
): NamedGraph {
  const { size, hasRowNames, names: given } = shape;
  const names =
    given ??
    (hasRowNames && !twoMode ? labels : Array.from({ length: size }, (_, k) => String(k + 1)));
  const [columnOf] = [names, labels].map(placesOf);
  const shared = labels.filter((label) => columnOf.has(label)).length;
  const note = `read a matrix of ${labels.length} rows and ${size} columns, where a zero or a blank is no edge`;
  const base = { ...NO_ATTRIBUTES, symmetry: 'none', notes: [note] } as const;

  if (twoMode) {
    const mode = (name: string, ids: readonly string[]): Mode => ({
      name,
      count: ids.length,
      idOf: (k) => ids[k],
    });
    const targets = edges.targets.map((column) => labels.length + column);
    const nodes = twoModeNodes(mode('row', labels), mode('column', names), shared > 0);
    return { ...base, ...edges, targets, ...nodes, directed: false };
  }
  const hint = 'pass --two-mode if rows and columns are different nodes';
  if (labels.length !== size)
    throw new Problem(
      `expected ${size} rows, one for each column, found ${labels.length}; ${hint}`,
      lastLine,
    );
  const stray = hasRowNames ? labels.findIndex((label) => !columnOf.has(label)) : -1;
  if (stray >= 0)
    throw new Problem(
      `the row ${quote(labels[stray])} has no column of that name; ${hint}`,
      shape.data[stray]?.line,
    );

  const nodeOfRow = Uint32Array.from(labels, (label, row) =>
    hasRowNames ? columnOf.get(label)! : row,
  );
  const all = { ...edges, sources: mapped(edges.sources, nodeOfRow) };
  const { sources, targets } = all;
  const nodes = nodesWithIds(size, (node) => names[node]);
  if (isSymmetric(all)) {
    const upper = countingUpTo(sources.length).filter((edge) => sources[edge] <= targets[edge]);
    return {
      ...base,
      ...pickEdges(all, upper),
      ...nodes,
      symmetry: 'one-triangle',
      directed: false,
    };
  }
  const isOneSided = [1, -1].some((side) =>
    sources.every((source, edge) => side * (source - targets[edge]) >= 0),
  );
  return { ...base, ...all, ...nodes, directed: isOneSided ? undefined : true };
}

function placesOf(names: readonly string[]): Map<string, number> {
  const places = new Map(names.map((name, place) => [name, place]));
  const twice = names.find((name, place) => places.get(name) !== place);
  if (twice !== undefined) throw new Problem(`two rows or columns have the name ${quote(twice)}`);
  return places;
}

function isSymmetric(edges: Cells): boolean {
  const { sources, targets, weights } = edges;
  let unmatched = sources.filter((source, edge) => source !== targets[edge]).length;
  groupByPair(edges, ([there, back]) => {
    if (weights![there] === weights![back]) unmatched -= 2;
  });
  return unmatched === 0;
}
