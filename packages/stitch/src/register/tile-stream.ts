import { pause, type DeviceBuffer, type Engine } from '@isobit/engine';
import type { Views } from '../tiles/views.ts';
import type { Size, StitchControls, StitchProgress } from '../types.ts';

export interface TilePair {
  readonly from: number;
  readonly to: number;
}

export interface DeviceTile extends Size {
  readonly pixels: DeviceBuffer<'f32'>;
}

/** Visits pairs in order, with both tiles on the device. A tile is dropped after its last pair. */
export type VisitPairs = <P extends TilePair>(
  phase: StitchProgress['phase'],
  pairs: readonly P[],
  visit: (pair: P, tiles: DeviceTile[]) => Promise<void>,
) => Promise<void>;

export function streamTiles(
  engine: Engine,
  views: Views,
  { signal, onProgress }: StitchControls,
): VisitPairs {
  return async (phase, pairs, visit) => {
    const lastUse = new Map<number, number>();
    pairs.forEach(({ from, to }, at) => lastUse.set(from, at).set(to, at));
    const held = new Map<number, DeviceTile>();
    try {
      for (const [at, pair] of pairs.entries()) {
        await pause(signal);
        const ends = [pair.from, pair.to];
        for (const tile of ends.filter((end) => !held.has(end))) {
          const { width, height, data } = await views.of(tile);
          held.set(tile, { width, height, pixels: engine.buffer(data) });
        }
        await visit(
          pair,
          ends.map((tile) => held.get(tile)!),
        );
        for (const tile of ends.filter((end) => lastUse.get(end) === at)) {
          held.get(tile)!.pixels.dispose();
          held.delete(tile);
        }
        onProgress?.({ phase, done: at + 1, total: pairs.length });
      }
    } finally {
      for (const { pixels } of held.values()) pixels.dispose();
    }
  };
}
