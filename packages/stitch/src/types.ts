import type { JobControls, Progress } from '@isobit/engine';

/** Pixels row by row from the top left, with the channels of a pixel side by side. */
export interface TileImage {
  readonly width: number;
  readonly height: number;
  /** 1 for grey, which is the default, or 3 for red, green and blue. */
  readonly channels?: 1 | 3;
  readonly data: Uint8Array | Uint16Array | Float32Array;
}

/** Tiles by name. Each is read when it is needed, perhaps more than once, and is not kept. */
export interface TileSource {
  readonly names: readonly string[];
  read(name: string): TileImage | Promise<TileImage>;
}

/** position(to) = position(from) + (dx, dy), with x to the right and y down. */
export interface Shift {
  readonly from: string;
  readonly to: string;
  readonly dx: number;
  readonly dy: number;
  /** Higher is better. */
  readonly quality: number;
  /** Whether it is the stage model's guess, and not a measurement. */
  readonly modelled?: boolean;
}

export interface PlacedShift extends Shift {
  /** Whether it is in the spanning forest, and so decided a position. */
  readonly used: boolean;
}

export interface PlacedTile {
  readonly name: string;
  /** The top left corner. */
  readonly x: number;
  readonly y: number;
  readonly row: number;
  readonly column: number;
  /**
   * `measured`: by a measured shift to a neighbour. `model`: by the stage model alone.
   * `unconnected`: no chain of neighbours joins it to the largest set of tiles.
   */
  readonly placement: 'measured' | 'model' | 'unconnected';
  /** Tiles of one group are joined by measured shifts alone. The largest group is 0. */
  readonly group: number;
}

export interface Stitching {
  /** In natural name order. */
  readonly tiles: readonly PlacedTile[];
  readonly shifts: readonly PlacedShift[];
  /** What was skipped, assumed or found out, for people to read. */
  readonly notes: readonly string[];
}

export type StitchProgress = Progress<'layout' | 'search' | 'refine' | 'mosaic'>;
export type StitchControls = JobControls<StitchProgress>;

export interface Cell {
  readonly row: number;
  readonly column: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}
