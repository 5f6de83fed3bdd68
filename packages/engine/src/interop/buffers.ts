import { bytesOf, InputError, LimitError, type NumericType, type TypeLike } from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import { numericType } from '../host-arrays.ts';
import type { Engine } from '../engine.ts';
import {
  bridgeOf,
  checkOptionNames,
  checkOwn,
  exchange,
  importElements,
  type ImportOptions,
} from './exchange.ts';

export interface ImportBufferOptions<T extends NumericType> extends ImportOptions<T> {
  /** Where the elements start in your buffer: a multiple of 4. */
  readonly byteOffset?: number;
}

export interface ExportBufferOptions<B> {
  /** Your buffer to write to. Without it a new one is made, which is yours to destroy. */
  readonly out?: B;
  /** Where the elements start in your buffer: a multiple of 4. */
  readonly byteOffset?: number;
}

function checkOffset(byteOffset: number, bytes: number): void {
  if (
    Number.isInteger(byteOffset) &&
    byteOffset % 4 === 0 &&
    byteOffset >= 0 &&
    byteOffset <= bytes
  )
    return;
  throw new InputError(`byteOffset must be a multiple of 4 from 0 to ${bytes}, not ${byteOffset}`);
}

/**
 * Copies what your buffer holds now into one of the engine's, on the device. Every bit is kept, and
 * the number of bytes must be a multiple of 4. A `GPUBuffer` needs `COPY_SRC`, and a `WebGLBuffer`
 * must not be an `ELEMENT_ARRAY_BUFFER`.
 *
 * Vectors have no padding: `f32x3` takes 12 bytes, as a vertex attribute does. Import WGSL's
 * `array<vec3f>` as `f32x4`, and structs as `u32`.
 */
export function importBuffer<T extends NumericType>(
  engine: Engine,
  source: GPUBuffer | WebGLBuffer,
  type: TypeLike<T>,
  options: ImportBufferOptions<NoInfer<T>> = {},
): DeviceBuffer<T> {
  const bridge = bridgeOf(engine);
  checkOptionNames(options, ['out', 'length', 'byteOffset']);
  const { byteOffset = 0 } = options;
  const name = numericType(type);
  const bytes = bridge.checkBuffer(source, 'import');
  checkOffset(byteOffset, bytes);
  const available = (bytes - byteOffset) / bytesOf(name);
  if (!Number.isInteger(available) && (options.length ?? options.out) === undefined) {
    throw new InputError(
      `${bytes - byteOffset} bytes do not make whole elements of ${name}, which has no padding; give a length`,
    );
  }
  return importElements(engine, name, Math.floor(available), options, (elements) =>
    bridge.copyBuffer('import', source, byteOffset, elements),
  );
}

/**
 * Copies a buffer of the engine's into one of yours, on the device, ahead of your next commands. A
 * `GPUBuffer` needs `COPY_DST`, and a `WebGLBuffer` must not be an `ELEMENT_ARRAY_BUFFER`. A new
 * one has `COPY_SRC`, `COPY_DST`, `VERTEX`, `INDEX`, `UNIFORM`, `STORAGE` and `INDIRECT`, or on
 * WebGL2 `DYNAMIC_COPY`.
 */
export function exportBuffer<B extends GPUBuffer | WebGLBuffer = GPUBuffer>(
  engine: Engine,
  source: DeviceBuffer,
  options: ExportBufferOptions<B> = {},
): B {
  const bridge = bridgeOf(engine);
  checkOptionNames(options, ['out', 'byteOffset']);
  checkOwn(engine, source, 'the source');
  const { out, byteOffset = 0 } = options;
  const bytes = out === undefined ? bridge.bufferBytes : bridge.checkBuffer(out, 'export');
  checkOffset(byteOffset, bytes);
  const needed = byteOffset + source.byteLength;
  if (needed > bytes) {
    if (out) throw new InputError(`out has ${bytes} bytes, and needs ${needed}`);
    throw new LimitError(`a buffer of ${needed} bytes is over the device's limit of ${bytes}`);
  }
  const target = out ?? (bridge.createBuffer(needed) as B);
  const numbers = source.as(source.type);
  exchange(engine, numbers, numbers.length, (elements) =>
    bridge.copyBuffer('export', target, byteOffset, elements),
  );
  return target;
}
