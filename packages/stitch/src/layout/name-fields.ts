/** The numbers in tiles' names, and the words before them. */
import { groupBy, least, most } from '../lists.ts';

/** A number that differs between names. */
export interface Field {
  /** The word before it. */
  readonly label: string;
  readonly values: readonly number[];
}

export interface NameField extends Field {
  /** Its index in `piecesOf`. */
  readonly piece: number;
}

export const ROW = /^(r|row|y)$/;
export const COLUMN = /^(c|col|column|x)$/;
/** A hyphen between an axis and its number, which is a sign unless every name has it. */
const SIGN = /(?<=(?:[xy]|(?<![a-z])(?:r|row|c|col|column))[_= ]?)-(?=\d)/g;

const stemOf = (name: string): string => name.toLowerCase().replace(/\.[a-z]+$/, '');
export const shapeOf = (name: string): string =>
  stemOf(name).replace(SIGN, '').replace(/\d+/g, '0');
/** Text and numbers by turns. */
export const piecesOf = (name: string): string[] => stemOf(name).split(/(\d+)/);
export const labelIn = (text: string): string => /([a-z]+)[^a-z]?-?$/.exec(text)?.[1] ?? '';
/** A letter may count rows, as in A1, A2, B1. */
export const LONE_LETTER = /(?<![a-z])[a-z](?![a-z])/g;

export function varyingFields(names: readonly string[]): NameField[] {
  if (groupBy(names, shapeOf).size > 1) return [];
  const pieces = names.map(piecesOf);
  return pieces[0].flatMap((_, at) => {
    if (at % 2 === 0) return [];
    const isSigned = pieces.some((parts) => !parts[at - 1].endsWith('-'));
    const values = pieces.map(
      (parts) => Number(parts[at]) * (isSigned && parts[at - 1].endsWith('-') ? -1 : 1),
    );
    return least(values) < most(values)
      ? [{ label: labelIn(pieces[0][at - 1]), values, piece: at }]
      : [];
  });
}

export const valuesAt = (fields: readonly Field[], name: number): string =>
  fields.map(({ values }) => values[name]).join();
