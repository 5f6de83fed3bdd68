/** The one grey picture of each tile that is matched: a channel, its sharp slices, and no dust. */
import { pause } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { greyOf, levelled, type Grey } from '../image.ts';
import { least, most, sampleOf } from '../lists.ts';
import { listOf, quote } from '../names.ts';
import { detailOf } from './detail.ts';
import {
  divideBy,
  flatFieldOf,
  hasFixedDetail,
  LEAST_FLAT_TILES,
  sampleForFlat,
} from './flat-field.ts';
import type { TileSet } from './tile-set.ts';

export interface Views {
  readonly isFlattened: boolean;
  of(tile: number): Promise<Grey>;
}

const MOST_SLICES = 32;
const JUDGED_TILES = 8;
const MOST_KEPT_PIXELS = 0x1000000;

/** Reads the mean of a tile's sharper slices. They are chosen tile by tile, since specimens tilt. */
function focusReader(
  set: TileSet,
  channel: number,
  signal?: AbortSignal,
): (tile: number) => Promise<Grey> {
  const { channels, slices } = set.stack;
  const everyPlane = Array.from(
    { length: slices },
    (_, slice) => slice * channels.length + channel,
  );
  const chosen = new Map<number, readonly number[]>();
  const read = async (tile: number, plane: number): Promise<Grey> => {
    signal?.throwIfAborted();
    return greyOf((await set.read(tile, plane))!);
  };
  async function choose(tile: number): Promise<readonly number[]> {
    const planes = sampleOf(
      everyPlane.filter((plane) => set.nameOf(tile, plane)),
      MOST_SLICES,
    );
    if (planes.length < 2) return planes;
    const scores: number[] = [];
    for (const plane of planes) scores.push(detailOf(await read(tile, plane)).sharpness);
    const halfway = (least(scores) + most(scores)) / 2;
    return planes.filter((_, at) => !(scores[at] < halfway));
  }
  return async (tile) => {
    if (!chosen.has(tile)) chosen.set(tile, await choose(tile));
    const [first, ...others] = chosen.get(tile)!;
    const { width, height } = set.sizes[tile];
    const total =
      first === undefined
        ? { width, height, data: new Float32Array(width * height) }
        : await read(tile, first);
    for (const plane of others) {
      const { data } = await read(tile, plane);
      for (let at = 0; at < data.length; at++) total.data[at] += data[at];
    }
    return total;
  };
}

export async function viewsOf(set: TileSet, channel: number, signal?: AbortSignal): Promise<Views> {
  const read = focusReader(set, channel, signal);
  const sample = set.tiles.length < LEAST_FLAT_TILES ? [] : await sampleForFlat(set, read, signal);
  const flat = hasFixedDetail(sample) ? flatFieldOf(sample) : undefined;
  const kept = new Map<number, Grey>();
  return {
    isFlattened: flat !== undefined,
    async of(tile) {
      let view = kept.get(tile);
      if (!view) {
        const grey = await read(tile);
        if (flat) divideBy(flat, grey);
        view = levelled(grey);
      }
      kept.delete(tile);
      kept.set(tile, view);
      if (kept.size * view.data.length > MOST_KEPT_PIXELS) kept.delete(kept.keys().next().value!);
      return view;
    },
  };
}

/** The channels to match on: the one `wanted`, by name or by number from 1, or all, the most detailed first. */
export async function channelsToTry(
  set: TileSet,
  wanted: string | number | undefined,
  signal?: AbortSignal,
): Promise<number[]> {
  const { channels } = set.stack;
  const all = [...channels.keys()];
  if (wanted !== undefined) {
    const isCalled = (text?: string): boolean =>
      text?.toLowerCase() === String(wanted).toLowerCase();
    const found =
      all.find((at) => isCalled(channels[at].name) || isCalled(set.labelOf(at))) ??
      all.find((at) => isCalled(`${at + 1}`));
    if (found !== undefined) return [found];
    const names = channels.flatMap(({ name }) => name ?? []);
    throw new InputError(
      `there is no channel ${quote(String(wanted))}; expected a number from 1 to ${all.length}${names.length > 0 ? `, or ${listOf(names)}` : ''}`,
    );
  }
  if (all.length === 1) return all;
  const scores = all.map(() => 0);
  for (const channel of all) {
    const read = focusReader(set, channel, signal);
    for (const tile of sampleOf([...set.tiles.keys()], JUDGED_TILES)) {
      await pause(signal);
      scores[channel] += detailOf(await read(tile)).coverage;
    }
  }
  return all.sort((a, b) => scores[b] - scores[a]);
}
