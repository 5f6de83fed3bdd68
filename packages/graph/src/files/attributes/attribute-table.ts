import { MAX_COLUMNS, Problem } from '@isobit/tables';
import type { Attribute, AttributeType, AttributeValue } from './attribute.ts';
import { typedTexts } from './typed-texts.ts';

interface Column {
  /** Sparse where few items have the attribute. */
  readonly values: (AttributeValue | undefined)[];
  isText: boolean;
  declared?: AttributeType;
  fallback?: string;
}

/** Gathers the attributes of nodes or edges that come one value at a time. */
export class AttributeTable {
  private readonly isKept: boolean;
  private readonly own = new Map<string, Column>();
  private readonly builtIn = new Map<string, Column>();

  constructor(isKept = true) {
    this.isKept = isKept;
  }

  declare(name: string, type: AttributeType | undefined): void {
    if (this.isKept) this.column(this.own, name).declared = type;
  }

  setDefault(name: string, text: string): void {
    if (this.isKept) this.column(this.own, name).fallback = text;
  }

  /** For a value that has its type. */
  set(index: number, name: string, value: unknown): void {
    this.put(this.own, index, name, value, false);
  }

  /** For a value whose type is declared, or follows from how all are spelt. */
  setText(index: number, name: string, text: string | undefined): void {
    this.put(this.own, index, name, text, true);
  }

  setBuiltIn(index: number, name: string, value: AttributeValue | undefined): void {
    if (!Number.isNaN(value)) this.put(this.builtIn, index, name, value, false);
  }

  /** Makes the values a list once an item has a second. */
  append(index: number, name: string, value: AttributeValue, isAlwaysList = false): void {
    const earlier = this.own.get(name)?.values[index];
    if (Array.isArray(earlier)) earlier.push(value);
    else if (earlier !== undefined) this.set(index, name, [earlier, value]);
    else this.set(index, name, isAlwaysList ? [value] : value);
  }

  finish(): Attribute[] {
    const listed = (columns: Map<string, Column>): Attribute[] =>
      [...columns]
        .filter(([, { values, fallback }]) => values.length > 0 || fallback !== undefined)
        .map(([name, column]) => attributeOf(name, column));
    return [...listed(this.builtIn).map((own) => ({ ...own, builtIn: true })), ...listed(this.own)];
  }

  private put(
    columns: Map<string, Column>,
    index: number,
    name: string,
    value: unknown,
    isText: boolean,
  ): void {
    if (!this.isKept || value === undefined || value === null) return;
    const column = this.column(columns, name);
    column.values[index] = value as AttributeValue;
    column.isText &&= isText;
  }

  private column(columns: Map<string, Column>, name: string): Column {
    let column = columns.get(name);
    if (column) return column;
    if (columns.size === MAX_COLUMNS) {
      throw new Problem(
        `more attributes than the limit of ${MAX_COLUMNS} (--no-attributes leaves them out)`,
      );
    }
    columns.set(name, (column = { values: [], isText: true }));
    return column;
  }
}

/** JSON has no place for these, so they come as text. */
const NOT_FINITE = /^(NaN|-?Infinity)$/;

function attributeOf(name: string, { values, isText, declared, fallback }: Column): Attribute {
  if (isText) {
    const textAt = (index: number): string | undefined => (values[index] as string) ?? fallback;
    // One more than there are values, so that the default is seen.
    return typedTexts(name, values.length + 1, textAt, { declared });
  }
  const present = Object.values(values);
  const all = (test: (value: unknown) => boolean): boolean => present.every(test);
  const at = (index: number): AttributeValue | undefined => values[index];
  if (all((value) => typeof value === 'string')) return { name, type: 'string', at };
  if (all((value) => typeof value === 'boolean')) return { name, type: 'boolean', at };
  if (all(Number.isSafeInteger)) return { name, type: 'integer', at };
  const isSpelt = (value: unknown): boolean => typeof value === 'string' && NOT_FINITE.test(value);
  if (all((value) => typeof value === 'number' || isSpelt(value))) {
    const numberAt = (index: number): number | undefined =>
      values[index] === undefined ? undefined : Number(values[index]);
    return { name, type: 'double', at: numberAt };
  }
  return { name, type: 'json', at };
}
