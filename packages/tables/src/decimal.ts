import { decode } from './text.ts';

const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const LOWER_E = 101;
const LOWER_CASE_BIT = 32;

/** All the powers of ten that a double holds exactly. */
const POWERS_OF_TEN = /* @__PURE__ */ Float64Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));
/** Below this, one more digit still leaves an int32. */
const HEAD_LIMIT = 1e8;
/** A double holds any 15 digits exactly, and the head has nine. */
const MAX_TAIL_DIGITS = 15;
const EXACT_TAIL_DIGITS = 6;

/** Fortran writes its exponents with a D. */
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+|d[+-]\d+)?$/i;

/** A finite decimal number, or NaN. Unlike `Number`, it refuses blanks, hex and infinities. */
export function parseDecimalText(text: string): number {
  const value = DECIMAL.test(text) ? Number(text.replace(/d/i, 'e')) : NaN;
  return Number.isFinite(value) ? value : NaN;
}

/** Reads ordinary numbers straight from bytes, correctly rounded. */
export class DecimalScanner {
  /** NaN if there was no number, or one too long or large to be rounded here. */
  value = NaN;
  hasMark = false;

  /** Reads the number at `start`, with the decimal mark `mark`, and returns where it ends. */
  scan(bytes: Uint8Array, start: number, end: number, mark = POINT): number {
    const negative = bytes[start] === MINUS;
    const digitsStart = negative || bytes[start] === PLUS ? start + 1 : start;
    let head = 0;
    let tail = 0;
    let tailDigits = 0;
    let point = -1;
    let at = digitsStart;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 > 9) {
        if (bytes[at] !== mark || point >= 0) break;
        point = at;
      } else if (head < HEAD_LIMIT) {
        head = (Math.imul(head, 10) + digit) | 0;
      } else {
        tail = tail * 10 + digit;
        tailDigits++;
      }
    }
    this.hasMark = point >= 0;
    let exponent = point < 0 ? 0 : point + 1 - at;
    let isNumber = at - digitsStart > (point < 0 ? 0 : 1);

    if (at < end && (bytes[at] | LOWER_CASE_BIT) === LOWER_E) {
      const sign = bytes[++at];
      if (sign === MINUS || sign === PLUS) at++;
      const exponentStart = at;
      let written = 0;
      for (; at < end && (bytes[at] - ZERO) >>> 0 <= 9; at++)
        written = written * 10 + (bytes[at] - ZERO);
      exponent += sign === MINUS ? 0 - written : written;
      isNumber &&= at > exponentStart;
    }
    const magnitude = isNumber ? round(head, tail, tailDigits, exponent) : NaN;
    this.value = negative ? -magnitude : magnitude;
    return at;
  }
}

const scanner = /* @__PURE__ */ new DecimalScanner();

/** `parseDecimalText` on bytes. With another `mark` than the point, only ordinary numbers. */
export function parseDecimal(bytes: Uint8Array, start: number, end: number, mark = POINT): number {
  if (scanner.scan(bytes, start, end, mark) === end && !Number.isNaN(scanner.value))
    return scanner.value;
  return mark === POINT ? parseDecimalText(decode(bytes.subarray(start, end))) : NaN;
}

/** (head·10^tailDigits + tail)·10^exponent, or NaN where this cannot be sure of the rounding. */
function round(head: number, tail: number, tailDigits: number, exponent: number): number {
  if (Math.abs(exponent) >= POWERS_OF_TEN.length || tailDigits > MAX_TAIL_DIGITS) return NaN;
  const power = POWERS_OF_TEN[Math.abs(exponent)];
  if (tailDigits > EXACT_TAIL_DIGITS)
    return exponent > 0 ? NaN : divideLong(head, tail, tailDigits, power);
  const digits = head * POWERS_OF_TEN[tailDigits] + tail;
  return exponent < 0 ? digits / power : digits * power;
}

/**
 * (head·10^tailDigits + tail) / divisor for the 17 digits that Python and JavaScript print.
 * The dividend is kept exactly as high + low and the division's remainder is exact, so the
 * correction is off by two roundings at most. NaN if that could change the rounded result.
 */
function divideLong(head: number, tail: number, tailDigits: number, divisor: number): number {
  const scale = POWERS_OF_TEN[tailDigits];
  const high = head * scale;
  const low = productError(head, scale) + tail;
  const quotient = high / divisor;
  const remainder = high - quotient * divisor - productError(quotient, divisor);
  const correction = (remainder + low) / divisor;
  const value = quotient + correction * (1 + 1e-12);
  return value === quotient + correction * (1 - 1e-12) ? value : NaN;
}

/** What rounding drops from a·b, exactly (Dekker's product). */
function productError(a: number, b: number): number {
  const splitter = 134217729;
  const aHigh = a * splitter - (a * splitter - a);
  const bHigh = b * splitter - (b * splitter - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}
