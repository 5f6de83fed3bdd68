import { Problem, quote, type Fields } from '@isobit/tables';
import { badWeight } from './problem.ts';

export function weightAt(fields: Fields, field: number): number {
  const weight = fields.number(field);
  if (Number.isNaN(weight)) throw badWeight(fields.text(field), fields.line);
  return weight;
}

/** A header's count of `what`. */
export function countAt(fields: Fields, field: number, what: string, limit: number): number {
  const digits = fields.text(field);
  if (!/^\d+$/.test(digits)) throw fields.unexpected(`the number of ${what}`);
  if (Number(digits) > limit) {
    throw new Problem(
      `the header declares ${quote(digits)} ${what}; the limit is ${limit}`,
      fields.line,
    );
  }
  return Number(digits);
}

/** The index of a node that the file numbers from 1. */
export function nodeAt(fields: Fields, field: number, nodeCount: number): number {
  const number = fields.number(field);
  if (number >= 1 && number <= nodeCount && Number.isInteger(number)) return number - 1;
  throw new Problem(
    `expected a node number from 1 to ${nodeCount}, found ${quote(fields.text(field))}`,
    fields.line,
  );
}
