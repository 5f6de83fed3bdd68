import type { Fields } from '@isobit/tables';
import type { Attribute } from '../attributes/attribute.ts';
import { typedTexts } from '../attributes/typed-texts.ts';
import { ByteStrings } from './byte-strings.ts';

/** The columns of a table that become attributes. */
export class KeptColumns {
  private readonly columns: readonly number[];
  private readonly cells: readonly ByteStrings[];

  constructor(columns: readonly number[]) {
    this.columns = columns;
    this.cells = columns.map(() => new ByteStrings());
  }

  add(fields: Fields): void {
    const { columns, cells } = this;
    for (let k = 0; k < columns.length; k++) cells[k].push(fields, columns[k]);
  }

  finish(names: readonly string[], hasDecimalCommas: boolean): Attribute[] {
    return this.columns.flatMap((column, k) => {
      const cells = this.cells[k];
      const name = names[column] || `column_${column + 1}`;
      if (cells.isBlank) return [];
      return typedTexts(name, cells.count, (row) => cells.text(row), { hasDecimalCommas });
    });
  }
}
