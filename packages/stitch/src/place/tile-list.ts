/** A million tiles take 120 MB as objects, so those are made one at a time where that is enough. */
import type { PlacedTile, Stitching } from '../types.ts';

export class TileList implements Iterable<PlacedTile> {
  readonly length: number;
  readonly at: (tile: number) => PlacedTile;

  constructor(length: number, at: (tile: number) => PlacedTile) {
    this.length = length;
    this.at = at;
  }

  *[Symbol.iterator](): Generator<PlacedTile> {
    for (let tile = 0; tile < this.length; tile++) yield this.at(tile);
  }

  namesWhere(applies: (tile: PlacedTile) => boolean): string[] {
    const names: string[] = [];
    for (const tile of this) if (applies(tile)) names.push(tile.name);
    return names;
  }
}

/** For the results whose `tiles` nobody has asked for. */
export const unmadeTiles = new WeakMap<Stitching, TileList>();

export const tileListOf = (stitching: Stitching): TileList =>
  unmadeTiles.get(stitching) ?? new TileList(stitching.tiles.length, (at) => stitching.tiles[at]);
