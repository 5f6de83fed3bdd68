import {
  BLANKS,
  dropTrailingComment,
  filledCount,
  plural,
  Problem,
  quote,
  type Dialect,
  type Fields,
  type RowVisitor,
} from '@isobit/tables';
import type { Attribute } from '../attributes/attribute.ts';
import { MISSING } from '../attributes/typed-texts.ts';
import { EdgeAttributes } from '../document/edge-attributes.ts';
import { noteSkipped } from '../problem.ts';
import { NO_ATTRIBUTES, type NamedGraph, type ReadGraphOptions } from '../types.ts';
import type { Columns } from './chosen-columns.ts';
import { chooseColumns } from './columns.ts';
import type { CommentLog } from './comments.ts';
import { readDictionary } from './dictionary.ts';
import { directionIn } from './direction.ts';
import type { TableStart } from './header.ts';
import { KeptColumns } from './kept-columns.ts';
import { noteLookalikeIds } from './lookalike-ids.ts';
import { NamedEdges } from './named-edges.ts';
import { PlainRows } from './plain-rows.ts';
import { WeightCells } from './weight-cells.ts';

/** Turns the rows of a table into edges. */
export class TableEdges implements RowVisitor {
  readonly columns: Columns;
  private readonly start: TableStart;
  private readonly dialect: Dialect;
  private readonly comments: CommentLog;
  private readonly kept: KeptColumns;
  private readonly options: ReadGraphOptions;
  private readonly edges: NamedEdges;
  private readonly weights: WeightCells;
  private readonly attributes: EdgeAttributes | undefined;
  private readonly plainRows: PlainRows | undefined;
  private readonly firstLine: number;
  /** The columns up to the last one that has a name or, with no header, a value. */
  private readonly filledWidth: number;
  private shortRows = 0;
  private skippedRows = 0;
  private repeatedHeaders = 0;

  constructor(
    start: TableStart,
    dialect: Dialect,
    comments: CommentLog,
    options: ReadGraphOptions,
  ) {
    const { header, data, width } = start;
    this.start = start;
    this.dialect = dialect;
    this.comments = comments;
    const hasDictionaries = dialect.dictionaries && !header && data[0].cells[2]?.startsWith('{');
    this.attributes = hasDictionaries ? new EdgeAttributes(options) : undefined;
    this.columns = chooseColumns(start, hasDictionaries ? { ...options, weight: false } : options);
    this.options = options;
    this.kept = new KeptColumns(
      hasDictionaries || options.attributes === false ? [] : this.columns.others,
    );
    this.edges = new NamedEdges(this.columns.weight >= 0);
    this.weights = new WeightCells(options.decimal, dialect.delimiter);
    this.firstLine = data[0]?.line ?? header!.line + 1;
    this.filledWidth =
      header?.cells.length ?? Math.min(width, Math.max(...data.map(({ cells }) => cells.length)));
    const { source, target, weight } = this.columns;
    const canBePlain =
      source === 0 &&
      target === 1 &&
      width === (weight === 2 ? 3 : 2) &&
      !/[-+.]/.test(dialect.delimiter);
    this.plainRows = canBePlain
      ? new PlainRows(this.edges, dialect.delimiter, weight === 2, header?.cells[1])
      : undefined;
  }

  readAhead(fields: Fields): void {
    if (fields.line >= this.firstLine) this.plainRows?.read(fields, this.weights.pointIsDecimal);
  }

  row(fields: Fields, cutOff: boolean): void {
    if (fields.line < this.firstLine) return;
    const { source, target, weight } = this.columns;
    if (!this.isEdge(fields, cutOff)) return;

    if (this.attributes)
      readDictionary(fields.text(2), this.attributes, this.edges.count, fields.line);
    this.edges.addEnds(fields, source, target);
    this.kept.add(fields);
    if (weight >= 0) this.edges.setLastWeight(this.weights.read(fields, weight));
  }

  comment(fields: Fields): void {
    const { weight } = this.columns;
    const isInBody = fields.line > (this.start.header?.line ?? 0);
    const fitsRow = isInBody && fields.count === this.start.width && filledCount(fields) > 1;
    this.comments.add(fields, fitsRow && (weight < 0 || /\d/.test(fields.text(weight))));
  }

  finish(): NamedGraph {
    const edges = this.edges.finish();
    const data =
      this.attributes?.finish(edges) ?? this.columnData(edges.sources.length, edges.weights);
    const notes = [...data.notes, ...this.weights.finish(), ...noteSkipped(this.skippedRows)];
    if (this.repeatedHeaders > 0)
      notes.push(`skipped ${plural(this.repeatedHeaders, 'repeat')} of the header`);
    if (this.edges.hasTextIds) notes.push(...noteLookalikeIds(edges));
    return { ...NO_ATTRIBUTES, ...edges, ...data, symmetry: 'none', notes };
  }

  private columnData(
    edgeCount: number,
    weights?: Float64Array,
  ): Pick<NamedGraph, 'edgeAttributes' | 'directed' | 'weightName' | 'notes'> {
    const names = this.start.header?.cells ?? [];
    const weightName = names[this.columns.weight] || undefined;
    const attributes: Attribute[] = this.kept.finish(names, this.weights.commaIsDecimal);
    if (weights && weightName && this.options.attributes !== false)
      attributes.unshift({ name: weightName, type: 'double', at: (edge) => weights[edge] });
    return { ...directionIn(attributes, edgeCount), weightName, notes: this.columns.notes };
  }

  private lacksWeight(fields: Fields): boolean {
    const { source, target, weight } = this.columns;
    if (weight < 0 || fields.count <= Math.max(source, target)) return false;
    return (
      weight >= fields.count ||
      (fields.integers[weight] < 0 &&
        Number.isNaN(fields.number(weight)) &&
        MISSING.test(fields.text(weight)))
    );
  }

  /** False for a row to skip. Throws for a row of the wrong width. */
  private isEdge(fields: Fields, cutOff: boolean): boolean {
    const { header, width } = this.start;
    const { source, target, weight } = this.columns;
    const atBlanks = this.dialect.delimiter === BLANKS;
    if (atBlanks && this.dialect.comments) dropTrailingComment(fields);
    const filled = filledCount(fields);
    if (filled === 0) return false;
    if (header && this.repeatsHeader(fields, header.cells)) {
      this.repeatedHeaders++;
      return false;
    }
    if (
      this.options.skipMissing &&
      this.lacksWeight(fields) &&
      !(cutOff && fields.count <= weight)
    ) {
      this.skippedRows++;
      return false;
    }

    if (filled > this.filledWidth && (fields.count > width || (!header && weight < 0)))
      throw this.ragged(fields, filled);
    if (fields.count < this.filledWidth) {
      // People leave off empty cells under a header, but a lone short last row was cut off.
      const mayBeShort = header && !atBlanks && (!cutOff || this.shortRows > 0);
      if (!mayBeShort) throw this.ragged(fields, fields.count, cutOff);
      this.shortRows++;
    }
    if (fields.count <= Math.max(source, target, weight))
      throw this.ragged(fields, fields.count, cutOff);
    return true;
  }

  private repeatsHeader(fields: Fields, names: readonly string[]): boolean {
    const { source, target, weight } = this.columns;
    const { bytes, starts, ends } = fields;
    const mayRepeat = (column: number): boolean =>
      ends[column] - starts[column] === names[column]?.length &&
      bytes[starts[column]] === names[column].charCodeAt(0);
    if (!mayRepeat(target) || (weight >= 0 && !mayRepeat(weight))) return false;
    return (
      fields.text(target) === names[target] &&
      fields.text(source).replace('\uFEFF', '') === names[source]
    );
  }

  private ragged(fields: Fields, found: number, cutOff = false): Problem {
    const { delimiter } = this.dialect;
    const separator =
      delimiter === BLANKS ? 'spaces' : delimiter === '\t' ? 'tabs' : quote(delimiter);
    let hint =
      found > this.filledWidth ? '; put quotes around a value that holds the delimiter' : '';
    if (this.start.header && fields.line === this.firstLine && found === this.filledWidth + 1)
      hint += ', or pass --row-names if the rows start with a name or number';
    if (cutOff) hint = '; is the file cut short?';
    if (fields.line === this.firstLine && !this.start.header)
      hint = '; if this is no edge, start the line with #';
    return new Problem(
      `expected ${this.filledWidth} columns separated by ${separator}, found ${found} in ${quote(fields.texts().join(delimiter))}${hint}`,
      fields.line,
    );
  }
}
