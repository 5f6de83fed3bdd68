import type { ByteSource, Folder } from '../platform/types.ts';
import { base64Bytes, openBytes, readRange, viewOf } from './bytes.ts';
import { readJson, type Json } from './json.ts';
import { byteText } from './ply-header.ts';
import { fileError } from './splat-file.ts';

export interface Accessor {
  readonly count: number;
  /** Decodes elements from `first` on, one into the given columns of each row. */
  read(
    first: number,
    rows: Float32Array,
    stride: number,
    columns: readonly number[],
  ): Promise<void>;
}

export interface Gltf {
  readonly json: Json;
  accessor(index: number, name: string, components: number): Promise<Accessor>;
}

type Reader = (view: DataView, at: number) => number;

const COMPONENTS: Readonly<Record<number, readonly [bytes: number, full: number, Reader]>> = {
  5120: [1, 127, (view, at) => view.getInt8(at)],
  5121: [1, 255, (view, at) => view.getUint8(at)],
  5122: [2, 32767, (view, at) => view.getInt16(at, true)],
  5123: [2, 65535, (view, at) => view.getUint16(at, true)],
  5126: [4, 1, (view, at) => view.getFloat32(at, true)],
};
const JSON_START = 20;
const MOST_STRIDE = 252;

export const isIndex = (value: unknown): value is number =>
  Number.isSafeInteger(value) && Number(value) >= 0;

/** A `.glb` file, or a `.gltf` file whose buffers are inside it or in `folder`. */
export async function openGltfContainer(source: ByteSource, folder: Folder): Promise<Gltf> {
  const head = await readRange(source, 0, JSON_START);
  const isBinary = byteText(head).startsWith('glTF');
  if (isBinary && (head.length < JSON_START || viewOf(head).getUint32(8, true) > source.size))
    throw fileError(source, 'the file is truncated');
  const jsonBytes = isBinary ? viewOf(head).getUint32(12, true) : source.size;
  const json = await readJson(source, isBinary ? JSON_START : 0, jsonBytes);

  async function openBuffer(index: number): Promise<[ByteSource, start: number]> {
    const uri = json.buffers?.[index]?.uri;
    if (typeof uri !== 'string') return [source, JSON_START + jsonBytes + 8];
    try {
      if (!uri.startsWith('data:')) return [await folder.open(decodeURIComponent(uri)), 0];
      return [await openBytes(base64Bytes(uri.slice(uri.indexOf(',') + 1)), source.name), 0];
    } catch (error) {
      throw fileError(source, `buffer ${index} cannot be read (${(error as Error).message})`);
    }
  }
  const buffers = new Map<number, ReturnType<typeof openBuffer>>();

  async function accessor(index: number, name: string, components: number): Promise<Accessor> {
    const given = json.accessors?.[index];
    const view = json.bufferViews?.[given?.bufferView];
    const type = components === 1 ? 'SCALAR' : `VEC${components}`;
    if (
      !view ||
      given.sparse ||
      given.type !== type ||
      !Object.hasOwn(COMPONENTS, given.componentType)
    )
      throw fileError(source, `expected ${name} to be a ${type} in a buffer, and not sparse`);
    const [bytes, full, value] = COMPONENTS[given.componentType];
    const { count, byteOffset = 0, normalized } = given;
    const { byteOffset: viewOffset = 0, byteStride: step = bytes * components } = view;
    if (!buffers.has(view.buffer)) buffers.set(view.buffer, openBuffer(view.buffer));
    const [data, bufferStart] = await buffers.get(view.buffer)!;
    const start = bufferStart + viewOffset + byteOffset;
    const span = (elements: number): number => (elements - 1) * step + bytes * components;
    const isSound =
      [count, byteOffset, viewOffset, step].every(isIndex) &&
      step >= bytes * components &&
      step <= MOST_STRIDE;
    if (!isSound || byteOffset + span(count) > view.byteLength || start + span(count) > data.size)
      throw fileError(source, `${name} reaches past its buffer; is the file truncated?`);
    return {
      count,
      async read(first, rows, stride, columns) {
        const block = viewOf(
          await readRange(data, start + first * step, span(rows.length / stride)),
        );
        for (let from = 0, to = 0; to < rows.length; from += step, to += stride) {
          for (let k = 0; k < components; k++) {
            const stored = value(block, from + k * bytes);
            rows[to + columns[k]] = normalized && full > 1 ? Math.max(stored / full, -1) : stored;
          }
        }
      },
    };
  }
  return { json, accessor };
}
