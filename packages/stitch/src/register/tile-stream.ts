import type { DeviceBuffer, Engine } from '@isobit/engine';
import { greyOf } from '../image.ts';
import type { StitchControls, StitchProgress, TileImage } from '../types.ts';

export interface TilePair {
  readonly from: number;
  readonly to: number;
}

/** Visits pairs in order, with both tiles on the device. A tile is dropped after its last pair. */
export type VisitPairs = <P extends TilePair>(
  phase: StitchProgress['phase'],
  pairs: readonly P[],
  visit: (pair: P, tiles: DeviceBuffer<'f32'>[]) => Promise<void>,
) => Promise<void>;

/** Lets timers and events run, since one of them may be what aborts the work. */
export async function pause(signal?: AbortSignal): Promise<void> {
  if (!signal) return;
  await new Promise((resume) => setTimeout(resume));
  signal.throwIfAborted();
}

export function streamTiles(
  engine: Engine,
  read: (tile: number) => Promise<TileImage>,
  { signal, onProgress }: StitchControls,
): VisitPairs {
  return async (phase, pairs, visit) => {
    const lastUse = new Map<number, number>();
    pairs.forEach(({ from, to }, at) => lastUse.set(from, at).set(to, at));
    const held = new Map<number, DeviceBuffer<'f32'>>();
    try {
      for (const [at, pair] of pairs.entries()) {
        await pause(signal);
        const ends = [pair.from, pair.to];
        for (const tile of ends)
          if (!held.has(tile)) held.set(tile, engine.buffer(greyOf(await read(tile))));
        await visit(
          pair,
          ends.map((tile) => held.get(tile)!),
        );
        for (const tile of ends.filter((end) => lastUse.get(end) === at)) {
          held.get(tile)!.dispose();
          held.delete(tile);
        }
        onProgress?.({ phase, done: at + 1, total: pairs.length });
      }
    } finally {
      for (const buffer of held.values()) buffer.dispose();
    }
  };
}
