import { decode } from './text.ts';

const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const LOWER_E = 101;
const LOWER_CASE_BIT = 32;

/** All the powers of ten that a double holds exactly. */
const POWERS_OF_TEN = /* @__PURE__ */ Float64Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));
/** Below this, one more digit still leaves an exact integer. */
const HEAD_LIMIT = 1e14;
const MAX_TAIL_DIGITS = 10;

/** Fortran writes its exponents with a D. */
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+|d[+-]\d+)?$/i;

/** A finite decimal number, or NaN. Unlike `Number`, it refuses blanks, hex and infinities. */
export function parseDecimalText(text: string): number {
  const value = DECIMAL.test(text) ? Number(text.replace(/d/i, 'e')) : NaN;
  return Number.isFinite(value) ? value : NaN;
}

/**
 * `parseDecimalText` on bytes, correctly rounded, and making no string for ordinary numbers.
 * With a decimal `mark` other than the point, it reads only those, and gives NaN for the rest.
 */
export function parseDecimal(bytes: Uint8Array, start: number, end: number, mark = POINT): number {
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
      head = head * 10 + digit;
    } else {
      tail = tail * 10 + digit;
      tailDigits++;
    }
  }
  if (at - digitsStart <= (point < 0 ? 0 : 1)) return NaN;

  let exponent = point < 0 ? 0 : point + 1 - at;
  if (at < end) exponent += parseExponent(bytes, at, end);

  let value = NaN;
  if (tailDigits === 0 && exponent >= 0 && exponent < POWERS_OF_TEN.length) {
    value = head * POWERS_OF_TEN[exponent];
  } else if (exponent <= 0 && -exponent < POWERS_OF_TEN.length) {
    const divisor = POWERS_OF_TEN[0 - exponent];
    if (tailDigits === 0) value = head / divisor;
    else if (tailDigits <= MAX_TAIL_DIGITS) value = divideLong(head, tail, tailDigits, divisor);
  }
  if (Number.isNaN(value)) {
    return mark === POINT ? parseDecimalText(decode(bytes.subarray(start, end))) : NaN;
  }
  return negative ? -value : value;
}

function parseExponent(bytes: Uint8Array, start: number, end: number): number {
  if ((bytes[start] | LOWER_CASE_BIT) !== LOWER_E) return NaN;
  const sign = bytes[start + 1];
  let at = sign === MINUS || sign === PLUS ? start + 2 : start + 1;
  if (at >= end) return NaN;
  let exponent = 0;
  for (; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return NaN;
    exponent = exponent * 10 + digit;
  }
  return sign === MINUS ? 0 - exponent : exponent;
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
