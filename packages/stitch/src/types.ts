import type { JobControls, Progress } from '@isobit/engine';

export type Samples =
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | Int8Array
  | Int16Array
  | Int32Array
  | Float32Array
  | Float64Array;

/** Pixels row by row from the top left, with the channels of a pixel side by side. */
export interface TileImage {
  readonly width: number;
  readonly height: number;
  /** 1 for grey, which is the default, or 3 for red, green and blue. */
  readonly channels?: 1 | 3;
  readonly data: Samples;
  /** The file of which this is the first plane, if that has more planes, or says how to show them. */
  readonly file?: ImageFile;
}

/** One of a microscope's channels, and how its stored values are shown. */
export interface Channel {
  readonly name?: string;
  /** As 0xRRGGBB. */
  readonly colour?: number;
  /** A lookup table as TIFF has it: all the reds, the greens and then the blues, out of 65,535. */
  readonly palette?: Uint16Array;
  readonly whiteIsZero?: boolean;
}

/** The planes of an image. They are numbered with the channel changing fastest, and then the slice. */
export interface Stack {
  readonly channels: readonly Channel[];
  /** In depth. */
  readonly slices: number;
  /** In time. */
  readonly frames: number;
  /** In micrometres. `z` is the step between slices. */
  readonly pixelSize?: Point & { readonly z?: number };
}

/** An image whose planes are decoded when they are asked for. */
export interface ImageFile extends Size {
  readonly channels: 1 | 3;
  readonly stack: Stack;
  /** In micrometres, along the stage's own axes. */
  readonly stagePosition?: Point;
  /** How many images of this size the file holds, if more than one. */
  readonly series?: number;
  read(plane: number): Promise<Samples>;
}

/** Tiles by name. Each is read when it is needed, perhaps more than once, and is not kept. */
export interface TileSource {
  readonly names: readonly string[];
  read(name: string): TileImage | Promise<TileImage>;
  /**
   * Takes the place of `read`, and saves decoding a plane that is not needed. `openImage` gives
   * what it should.
   */
  open?(name: string): ImageFile | Promise<ImageFile>;
}

/** One of the files of a tile whose channels or slices are files of their own. */
export interface TileFile {
  readonly name: string;
  /** What the name calls its channel. */
  readonly channel: string;
  readonly slice: number;
}

export interface Tile {
  /** Of its first file, if it has several. */
  readonly name: string;
  /** In the order of their planes. */
  readonly files?: readonly TileFile[];
}

/** A tile's top left corner, in pixels. */
export interface TilePosition extends Tile, Point {}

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

export interface PlacedTile extends TilePosition {
  readonly row: number;
  readonly column: number;
  /**
   * `measured`: by a measured shift to a neighbour. `model`: by the stage model alone.
   * `unconnected`: no chain of neighbours joins it to the largest set of tiles.
   * `given`: where the caller said, with no matching.
   */
  readonly placement: 'measured' | 'model' | 'unconnected' | 'given';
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

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}
