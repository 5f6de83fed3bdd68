import { looksNumeric, MAX_COLUMNS, Problem, quote, quoteAll } from '@isobit/tables';
import type { EdgeColumns } from '../types.ts';
import { ambiguousWeight, findName, findUsualWeight, weightRank } from '../weight-names.ts';
import { endOfName, findEndColumns, isMetadata } from './column-names.ts';
import type { TableStart } from './header.ts';

export interface Columns {
  readonly source: number;
  readonly target: number;
  /** -1 if there is none. */
  readonly weight: number;
  /** Which columns were used and which were not. */
  readonly notes: readonly string[];
}

type Role = keyof EdgeColumns;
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
    for (const role of ['source', 'target', 'weight'] as const) chosen[role] ??= unused()[0];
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
  const ignored = unused().map(describe);
  const notes = [
    `source: ${describe(source)}, target: ${describe(target)}, weight: ${weight < 0 ? 'none' : describe(weight)}` +
      (header ? '' : ' (no header)'),
  ];
  if (ignored.length > 0)
    notes.push(`ignored ${ignored.slice(0, 12).join(', ')}${ignored.length > 12 ? ', …' : ''}`);
  return { source, target, weight, notes };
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
    throw new Problem(
      `cannot tell which of ${quoteAll(names)} hold the nodes; name them with --source and --target`,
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
    (column) => !isMetadata(names[column]) && isNumericColumn(start, column),
  );
  if (numeric.length > 1)
    throw ambiguousWeight(
      numeric.map((column) => names[column]),
      line,
    );
  return numeric[0] ?? -1;
}

function isNumericColumn({ data }: TableStart, column: number): boolean {
  const cells = data
    .map((row) => row.cells[column] ?? '')
    .filter((cell) => !/^(nan|n\/?a|null|none|)$/i.test(cell));
  return cells.length > 0 && cells.filter(looksNumeric).length >= cells.length / 2;
}
