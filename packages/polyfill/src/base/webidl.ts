/** Web IDL's conversions of arguments, whose failures are thrown at once as a `TypeError`. */
import { operationError } from './errors.ts';

function whole(what: string, given: unknown, most: number): number {
  const value = Math.trunc(+(given as number));
  if (value >= 0 && value <= most) return value || 0;
  throw new TypeError(`${what} must be a whole number from 0 to ${most}, not ${String(given)}`);
}

export const size32 = (what: string, given: unknown): number => whole(what, given, 0xffffffff);

export const size64 = (what: string, given: unknown): number =>
  whole(what, given, Number.MAX_SAFE_INTEGER);

export function finite(what: string, given: unknown): number {
  const value = +(given as number);
  if (Number.isFinite(value)) return value;
  throw new TypeError(`${what} must be a finite number, not ${String(given)}`);
}

export function optional<T>(
  convert: (what: string, given: unknown) => T,
  what: string,
  given: unknown,
): T | undefined {
  return given === undefined ? undefined : convert(what, given);
}

export function oneOf<T extends string>(what: string, given: T, values: readonly T[]): T {
  if (values.includes(given)) return given;
  throw new TypeError(`${what} must be one of ${values.join(', ')}, not ${String(given)}`);
}

export function listOf<T>(what: string, given: Iterable<T>): T[] {
  if (typeof given === 'object' && given !== null && Symbol.iterator in given) return [...given];
  throw new TypeError(`${what} must be a list`);
}

export function instance<T>(
  what: string,
  given: unknown,
  Class: abstract new (...args: never[]) => T,
): T {
  if (given instanceof Class) return given;
  const expected: string = Class.prototype.__brand;
  throw new TypeError(`${what} must be a ${expected} from isobit/webgpu, not ${String(given)}`);
}

/** A view of an array or buffer, which may come from another realm. */
export function bytesOf(data: GPUAllowSharedBufferSource): Uint8Array {
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (Object.prototype.toString.call(data).endsWith('ArrayBuffer]')) return new Uint8Array(data);
  throw new TypeError('data must be an ArrayBuffer, a typed array or a DataView');
}

/** Whole words of `data`. `offset` and `size` count a typed array's elements, and otherwise bytes. */
export function wordsFrom(
  data: GPUAllowSharedBufferSource,
  offset: unknown = 0,
  size?: unknown,
): Uint8Array {
  const [bytes, width] = [bytesOf(data), (data as Uint8Array).BYTES_PER_ELEMENT ?? 1];
  const start = width * size64('dataOffset', offset);
  const end = size === undefined ? bytes.length : start + width * size64('size', size);
  if (start > end || end > bytes.length)
    throw operationError(`bytes ${start} to ${end} do not lie in data of ${bytes.length}`);
  if ((end - start) % 4 !== 0)
    throw operationError(`the size in bytes must be a multiple of 4, not ${end - start}`);
  return bytes.subarray(start, end);
}
