import { parseDecimal, parseDecimalText, Problem, quote, type Fields } from '@isobit/tables';
import { badWeight } from '../problem.ts';
import type { ReadGraphOptions } from '../types.ts';

type Mark = NonNullable<ReadGraphOptions['decimal']>;

interface Sighting {
  readonly text: string;
  readonly line: number;
}

const COMMA = 44;
const POINT = 46;
/** Both a number with three decimals and a number of thousands. */
const EITHER_WAY = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;
const SPELLINGS: Readonly<Record<Mark, RegExp>> = {
  point: /^([-+]?(?:\d*|[1-9]\d{0,2}(?:[,'’ \u00a0\u202f]\d{3})+))(?:\.(\d*))?(e[-+]?\d+)?$/i,
  comma: /^([-+]?(?:\d*|[1-9]\d{0,2}(?:[.'’ \u00a0\u202f]\d{3})+))(?:,(\d*))?(e[-+]?\d+)?$/i,
};

/** Reads a column of weights, and makes sure that all of it agrees on the decimal mark. */
export class WeightCells {
  private readonly given: Mark | undefined;
  private readonly pointIsUsual: boolean;
  /** The first weight that can only be read with each mark. */
  private readonly certain: Partial<Record<Mark, Sighting>> = {};
  /** The first weight like 1.234 or 1,234, which was read as a fraction. */
  private readonly assumed: Partial<Record<Mark, Sighting>> = {};

  constructor(given: Mark | undefined, delimiter: string) {
    this.given = given;
    this.pointIsUsual = delimiter !== ';';
  }

  get pointIsDecimal(): boolean {
    return this.given === 'point' || this.certain.point !== undefined;
  }

  get commaIsDecimal(): boolean {
    return (
      this.given === 'comma' ||
      this.certain.comma !== undefined ||
      (!this.pointIsUsual && !this.pointIsDecimal)
    );
  }

  read(fields: Fields, field: number): number {
    if (fields.integers[field] >= 0) return fields.integers[field];
    if (this.given === 'comma' || this.certain.comma) {
      const byComma = parseDecimal(fields.bytes, fields.starts[field], fields.ends[field], COMMA);
      if (!Number.isNaN(byComma)) return byComma;
    }
    const value = fields.number(field);
    if (!Number.isNaN(value)) {
      if (this.pointIsDecimal) return value;
      const point = indexOfPoint(fields, field);
      if (point < 0) return value;
      const mayBeThousands =
        fields.ends[field] - point === 4 && Math.abs(value) >= 1 && Math.abs(value) < 1000;
      if (mayBeThousands && this.assumed.point) return value;
    }
    return this.readSpelled(fields.text(field), fields.line);
  }

  /** Returns notes for the user. */
  finish(): string[] {
    const point = this.certain.point ?? this.assumed.point;
    const comma = this.certain.comma ?? this.assumed.comma;
    const fix = 'pass --decimal point or --decimal comma';
    if (point && comma) {
      const [first, second] = point.line < comma.line ? [point, comma] : [comma, point];
      throw new Problem(
        `the weight ${quote(second.text)} and ${quote(first.text)} on line ${first.line} seem to have different decimal marks; ${fix}`,
        second.line,
      );
    }
    const ambiguous =
      this.certain.comma || this.certain.point
        ? undefined
        : (comma ?? (this.pointIsUsual ? undefined : point));
    if (ambiguous) {
      throw new Problem(
        `the weight ${quote(ambiguous.text)} could be a fraction or thousands; ${fix}`,
        ambiguous.line,
      );
    }
    return comma ? ['read the weights with decimal commas'] : [];
  }

  private readSpelled(written: string, line: number): number {
    const text = written.trim().replace('−', '-');
    const byPoint = this.given === 'comma' ? NaN : parseSpelled(text, 'point');
    const byComma = this.given === 'point' ? NaN : parseSpelled(text, 'comma');
    const value = Number.isNaN(byPoint) ? byComma : byPoint;
    if (Number.isNaN(value)) {
      if (!this.given || !/^[-+]?\d*[.,]\d+$/.test(text)) throw badWeight(written, line, true);
      throw new Problem(
        `expected a weight with a decimal ${this.given}, as --decimal says, found ${quote(text)}`,
        line,
      );
    }
    if (this.given || byPoint === byComma) return value;
    if (EITHER_WAY.test(text)) {
      const mark = text.includes('.') ? 'point' : 'comma';
      this.assumed[mark] ??= { text, line };
      return mark === 'point' ? byPoint : byComma;
    }
    this.certain[Number.isNaN(byPoint) ? 'comma' : 'point'] ??= { text, line };
    return value;
  }
}

function parseSpelled(text: string, mark: Mark): number {
  const match = SPELLINGS[mark].exec(text);
  if (!match) return mark === 'point' ? parseDecimalText(text) : NaN;
  const [, whole, fraction = '', exponent = ''] = match;
  return parseDecimalText(`${whole.replace(/[^-\d]/g, '')}.${fraction}${exponent}`);
}

function indexOfPoint({ bytes, starts, ends }: Fields, field: number): number {
  for (let at = starts[field]; at < ends[field]; at++) if (bytes[at] === POINT) return at;
  return -1;
}
