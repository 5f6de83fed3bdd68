import { InputError } from '@isobit/ir';
import { DeviceBuffer } from './buffer.ts';
import { arrayIn, type Pixels } from './host-arrays.ts';

export type Digestible = ArrayBufferView | ArrayBuffer | DeviceBuffer | Pixels;

/**
 * The SHA-256, in hexadecimal, of some arrays' bytes laid end to end. A device buffer is read, and
 * a promise awaited. Arrays and buffers count as they are at the call.
 */
export async function digest(...given: (Digestible | PromiseLike<Digestible>)[]): Promise<string> {
  const isAtHand = given.every((each) => ArrayBuffer.isView(each));
  const arrays = isAtHand ? given.map(viewOf) : await Promise.all(given.map(copyOf));
  const hash = await sha256(arrays.length === 1 ? arrays[0] : joined(arrays));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function joined(arrays: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(arrays.reduce((total, { length }) => total + length, 0));
  let offset = 0;
  for (const array of arrays) {
    bytes.set(array, offset);
    offset += array.length;
  }
  return bytes;
}

/** Takes the bytes as they are at the call. */
async function sha256(bytes: Uint8Array): Promise<Uint8Array> {
  // A page that is served over plain HTTP has none.
  const subtle = globalThis.crypto?.subtle;
  const isUsable =
    bytes.buffer instanceof ArrayBuffer && !('resizable' in bytes.buffer && bytes.buffer.resizable);
  const own = subtle && isUsable ? (bytes as Uint8Array<ArrayBuffer>) : joined([bytes]);
  if (subtle) return new Uint8Array(await subtle.digest('SHA-256', own));
  return (await import('./sha256.ts')).sha256(own);
}

async function copyOf(data: Digestible | PromiseLike<Digestible>): Promise<Uint8Array> {
  if (data instanceof DeviceBuffer) return viewOf(await data.as('u8').read());
  if (typeof (data as PromiseLike<Digestible>)?.then === 'function') return copyOf(await data);
  return viewOf(arrayIn(data)).slice();
}

function viewOf(data: unknown): Uint8Array {
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const kind = Object.prototype.toString.call(data).slice(8, -1);
  if (kind.endsWith('ArrayBuffer')) return new Uint8Array(data as ArrayBuffer);
  throw new InputError(
    `digest() takes typed arrays or device buffers, one to an argument, but got ${kind}`,
  );
}
