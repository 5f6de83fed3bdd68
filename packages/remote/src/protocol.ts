/** What the two ends of a remote device say to each other. Objects travel once and then go by id. */
import {
  DeviceError,
  DeviceLostError,
  InputError,
  IsobitError,
  KernelError,
  LimitError,
  UnavailableError,
  type DeviceInfo,
  type DeviceOptions,
} from '@isobit/ir';

export type RemoteBackend = 'webgl2' | 'webgpu';

export type Request =
  | { kind: 'open'; id: number; backend: RemoteBackend; options: DeviceOptions }
  | { kind: 'allocate'; id: number; words: number }
  | { kind: 'free'; id: number }
  /** The payload is the data. */
  | { kind: 'write'; target: number; offset: number }
  | { kind: 'read'; id: number; source: number; offset: number; words: number }
  | { kind: 'kernel'; id: number; text: string }
  /** JSON of a command, in which each of `OBJECT_FIELDS` is an id and `uniforms` is a length. */
  | { kind: 'command'; id: number; text: string }
  | { kind: 'forget'; id: number }
  /** The payload is the commands' ids, each dispatch's followed by its uniforms. */
  | { kind: 'submit'; timer?: number }
  | { kind: 'finish'; id: number };

export type Reply =
  | { kind: 'done'; id: number; info?: DeviceInfo }
  /** The payload is a part of a read's result. */
  | { kind: 'data'; id: number; offset: number }
  | { kind: 'timed'; id: number; milliseconds: number[] }
  | { kind: 'failed'; id: number; error: WireError };

/** The fields of commands that hold a kernel or an allocation. */
export const OBJECT_FIELDS = ['kernel', 'allocation', 'source', 'target', 'indices', 'values'];

/** Far below the message limits of `ws` and of browsers. */
const CHUNK_WORDS = 0x100000;

/** A frame is the byte length of its JSON, the JSON padded to a whole word, and the payload. */
export function encodeFrame(
  message: Request | Reply,
  payload: ArrayLike<number> = [],
): ArrayBuffer {
  const json = new TextEncoder().encode(JSON.stringify(message));
  const start = 1 + Math.ceil(json.length / 4);
  const frame = new Uint32Array(start + payload.length);
  frame[0] = json.length;
  new Uint8Array(frame.buffer).set(json, 4);
  frame.set(payload, start);
  return frame.buffer;
}

export function decodeFrame<T extends Request | Reply>(frame: ArrayBuffer): [T, Uint32Array] {
  const words = new Uint32Array(frame);
  const json = new TextDecoder().decode(new Uint8Array(frame, 4, words[0]));
  return [JSON.parse(json), words.subarray(1 + Math.ceil(words[0] / 4))];
}

/** Pieces of `data` that each fit a frame, with their offsets. */
export function* chunksOf(data: Uint32Array): Generator<[number, Uint32Array]> {
  for (let at = 0; at < data.length; at += CHUNK_WORDS) {
    yield [at, data.subarray(at, at + CHUNK_WORDS)];
  }
}

export interface WireError {
  readonly name: string;
  readonly message: string;
  readonly kernel?: string;
  readonly location?: string;
}

export function encodeError(error: unknown): WireError {
  if (error instanceof IsobitError) return { ...error, message: error.message };
  return { name: 'DeviceError', message: (error as Error)?.stack ?? String(error) };
}

export function decodeError(error: WireError): IsobitError {
  if (error.name === 'KernelError') return Object.assign(new KernelError('', ''), error);
  const classes = { IsobitError, InputError, UnavailableError, LimitError, DeviceLostError };
  return new (classes[error.name as keyof typeof classes] ?? DeviceError)(error.message);
}
