import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { SplatFile } from '../files/splat-file.ts';
import { cellNumberer, type Lattice } from './lattice.ts';
import { placesOf } from './places.ts';
import type { Chunk } from './rows.ts';

/** One level of detail on a lattice. */
export interface Layer {
  readonly file: SplatFile;
  readonly lattice: Lattice;
  readonly lod: number;
  /** Every splat's cell number, if the file is small enough for them to be remembered. */
  readonly numbers?: Uint32Array;
}

/** The cell number of each splat in a chunk. */
export function locate(engine: Engine, layer: Layer, chunk: Chunk): DeviceBuffer<'u32'> {
  return cellNumberer(engine, layer.lattice)(placesOf(engine, chunk, layer.file.shDegree));
}

/** The result of `locate` on the host, with no work where it is remembered. */
export async function locateOrRecall(
  engine: Engine,
  layer: Layer,
  chunk: Chunk,
): Promise<Uint32Array> {
  const known = layer.numbers?.subarray(chunk.first, chunk.first + chunk.count);
  return known ?? locate(engine, layer, chunk).read();
}
