import { MAX_COLUMNS, Problem, quote, quoteAll } from '@isobit/tables';
import type { EdgeColumns } from '../types.ts';
import {
  ambiguousWeight,
  findName,
  findUsualWeight,
  namesDistance,
  weightRank,
} from '../weight-names.ts';
import type { Columns } from './chosen-columns.ts';
import {
  doubtfulAmount,
  endOfName,
  findEndColumns,
  isMetadata,
  isNoAmount,
} from './column-names.ts';
import { hasRowIds, nodeTableDoubt } from './doubts.ts';
import type { TableStart } from './header.ts';
import { areCounting, areNumeric, cellsOf, seemingTimes } from './sampled-column.ts';

/** A hand-typed weight may count 1, 2, 3, but not for this many rows. */
const SURE_NUMBERING = 8;

type Role = 'source' | 'target' | 'weight';
type Chosen = Record<Role, number | undefined>;

export function chooseColumns(start: TableStart, options: EdgeColumns): Columns {
  const { header, data } = start;
  const names = header?.cells ?? [];
  const present = presentColumns(start);
  const chosen: Chosen = {
    source: requestedColumn(start, 'source', options.source),
    target: requestedColumn(start, 'target', options.target),
    weight: options.weight === false ? -1 : requestedColumn(start, 'weight', options.weight),
  };
  const unused = (): number[] =>
    present.filter((column) => !Object.values(chosen).includes(column));

  if (header) {
    chooseEndsByName(start, chosen, unused);
    chosen.weight ??= chooseWeightByName(start, unused());
  } else {
    for (const role of ['source', 'target'] as const) chosen[role] ??= unused()[0];
    // Between the ends of a triple stands its relation.
    const isRelation = (column: number): boolean =>
      column < chosen.target! && !isNumericColumn(start, column);
    chosen.weight ??= unused().find((column) => !isRelation(column));
  }

  const { source, target, weight = -1 } = chosen;
  if (source === undefined || target === undefined) {
    const { cells, line } = header ?? data[0];
    throw new Problem(
      `expected a source and a target, found ${quoteAll(cells)} (--delimiter or --format reads it another way)`,
      line,
    );
  }
  if (source === target || weight === source || weight === target) {
    throw new Problem('--source, --target and --weight must be different columns');
  }

  const describe = (column: number): string =>
    names[column] ? quote(names[column]) : `column ${column + 1}`;
  const others = unused();
  const ignored = options.attributes === false ? others.map(describe) : [];
  const notes = [
    `source: ${describe(source)}, target: ${describe(target)}, weight: ${weight < 0 ? 'none' : describe(weight)}` +
      (header ? '' : ' (no header)'),
  ];
  if (ignored.length > 0)
    notes.push(`ignored ${ignored.slice(0, 12).join(', ')}${ignored.length > 12 ? ', …' : ''}`);
  return { source, target, weight, others, notes };
}

/** A column that is the weight only for want of another must not look like something else. */
export function requireAmounts(
  { header, data }: TableStart,
  { source, target, weight }: Columns,
): void {
  const name = header?.cells[weight];
  if (weight < 0 || weightRank(name ?? '') > 0) return;
  const cells = cellsOf(data, weight);
  const isNumbering = name !== undefined && cells.length >= SURE_NUMBERING && areCounting(cells);
  const isRelation = source < weight && weight < target && !namesDistance(name ?? '');
  const what =
    seemingTimes(cells) ??
    doubtfulAmount(name ?? '') ??
    (isNumbering ? 'row numbers' : isRelation && header ? 'relations' : undefined);
  if (what === undefined) return;
  throw new Problem(
    `${name ? quote(name) : `column ${weight + 1}`} seems to hold ${what}, such as ${quote(cells[0])}; ` +
      `pass --no-weight, or --weight ${weight + 1} if they are weights`,
    data[0].line,
  );
}

/** Leaves out empty columns, and the nameless first column in which pandas and R number the rows. */
function presentColumns({ header, data, width }: TableStart): number[] {
  const hasValues = (column: number): boolean => data.some(({ cells }) => cells[column]);
  const length = header?.cells.length ?? Math.min(width, MAX_COLUMNS);
  return Array.from({ length }, (_, column) => column).filter((column) =>
    header ? header.cells[column] !== '' || (column > 0 && hasValues(column)) : hasValues(column),
  );
}

function requestedColumn(
  { header, width }: TableStart,
  role: Role,
  wanted: string | number | undefined,
): number | undefined {
  if (wanted === undefined) return undefined;
  const named =
    typeof wanted === 'string' ? findName(header?.cells ?? [], wanted, header?.line) : -1;
  if (named >= 0) return named;
  if (/^\d+$/.test(String(wanted)) && Number(wanted) >= 1 && Number(wanted) <= width)
    return Number(wanted) - 1;
  throw new Problem(
    `--${role}: there is no column ${quote(String(wanted))}; give a position from 1 to ${width}` +
      (header ? `, or one of ${quoteAll(header.cells)}` : ''),
    header?.line,
  );
}

function chooseEndsByName(start: TableStart, chosen: Chosen, unused: () => number[]): void {
  const { cells: names, line } = start.header!;
  const usual = findEndColumns(names);
  for (const [end, role] of (['source', 'target'] as const).entries()) {
    const matches = unused().filter((column) =>
      usual ? column === usual[end] : endOfName(names[column]) === end,
    );
    if (matches.length === 1) chosen[role] ??= matches[0];
  }
  const missing = (['source', 'target'] as const).filter((role) => chosen[role] === undefined);
  if (missing.length === 0) return;

  const notWeights = unused().filter((column) => weightRank(names[column]) === 0);
  const plain = notWeights.filter((column) => !isMetadata(names[column]));
  const candidates = plain.length >= missing.length ? plain : notWeights;
  const needsWeight =
    chosen.weight === undefined ? notWeights.length === unused().length : chosen.weight < 0;
  const endsWithWeight =
    needsWeight &&
    candidates.length === missing.length + 1 &&
    isNumericColumn(start, candidates.at(-1)!);
  if (candidates.length !== missing.length && !endsWithWeight) {
    if (missing.length === 2 && hasRowIds(start))
      throw nodeTableDoubt(start, '--source and --target');
    throw new Problem(
      `cannot tell which of ${quoteAll(names)} hold the nodes; name them with --source and --target, or pass --format matrix`,
      line,
    );
  }
  missing.forEach((role, index) => (chosen[role] = candidates[index]));
}

/** With no usual name, the only other column of numbers is the weight. */
function chooseWeightByName(start: TableStart, free: readonly number[]): number {
  const { cells: names, line } = start.header!;
  const usual = findUsualWeight(
    free.map((column) => names[column]),
    line,
  );
  if (usual >= 0) return free[usual];
  const numeric = free.filter(
    (column) => !isNoAmount(names[column]) && isNumericColumn(start, column),
  );
  if (numeric.length > 1)
    throw ambiguousWeight(
      numeric.map((column) => names[column]),
      line,
    );
  return numeric[0] ?? -1;
}

function isNumericColumn({ data }: TableStart, column: number): boolean {
  return areNumeric(cellsOf(data, column));
}
