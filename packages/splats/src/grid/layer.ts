import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { SplatFile } from '../files/splat-file.ts';
import { cellNumberer, type Lattice } from './lattice.ts';
import { placesOf } from './places.ts';
import type { Chunk } from './rows.ts';
import { sampleCells, type Sampling } from './sampling.ts';

/** A file on a lattice. It is one level of detail, followed by any that are sampled from it. */
export interface Layer {
  readonly file: SplatFile;
  readonly lattice: Lattice;
  readonly firstLod: number;
  readonly sampling?: Sampling;
  /** Every splat's cell number, if the file is small enough for them to be remembered. */
  readonly numbers?: Uint32Array;
}

export const levelsOf = ({ sampling }: Layer): number => 1 + (sampling?.thresholds.length ?? 0);

/** For each of the layer's levels, the cell number of each splat in a chunk. */
export function locate(engine: Engine, layer: Layer, chunk: Chunk): DeviceBuffer<'u32'>[] {
  const number = cellNumberer(engine, layer.lattice);
  const places = placesOf(engine, chunk, layer.file.shDegree);
  const cells = number(places);
  return [
    cells,
    ...(layer.sampling ? sampleCells(engine, chunk, places, cells, layer.sampling) : []),
  ];
}

/** The result of `locate` on the host, with no work where it is remembered. */
export async function locateOrRecall(
  engine: Engine,
  layer: Layer,
  chunk: Chunk,
): Promise<Uint32Array[]> {
  const known = layer.numbers?.subarray(chunk.first, chunk.first + chunk.count);
  return known ? [known] : Promise.all(locate(engine, layer, chunk).map((level) => level.read()));
}
