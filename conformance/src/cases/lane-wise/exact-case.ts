import { defineCase, type Case } from '../../suite/case.ts';
import { arrayOf, describeRow, runTable, type Row, type Subject } from './table.ts';

/** A subject whose every bit is known. */
export interface Exact extends Subject {
  answer(row: Row): number;
}

export function exactCase(name: string, list: () => Exact[], options?: Case['options']): Case {
  const subjects = (): Exact[] => list().filter(({ rows }) => rows.length > 0);
  return defineCase({
    name,
    options,
    run: (engine) => runTable(engine, subjects()),
    expected: () =>
      Object.fromEntries(
        subjects().map((each) => [each.name, arrayOf(each.result, each.rows.map(each.answer))]),
      ),
    explain: (output, row) =>
      describeRow(
        subjects().find((each) => each.name === output)!,
        row,
      ),
  });
}
