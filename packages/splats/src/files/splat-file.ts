import { InputError } from '@isobit/ir';

/**
 * A path (in Node), a `File` or other `Blob`, or a file's bytes. It is read more than once, so it
 * cannot be a pipe.
 */
export type SplatSource = string | Blob | Uint8Array;

export type ShDegree = 0 | 1 | 2 | 3;

/** Where each attribute starts in a row of `stride` floats. The units are those of 3DGS PLY. */
export interface RowLayout {
  readonly stride: number;
  /** x, y, z. */
  readonly position: number;
  /** The constant terms of red, green and blue. */
  readonly colour: number;
  /** The further coefficients: all of red's, then green's, then blue's. */
  readonly sh: number;
  /** One logit. */
  readonly opacity: number;
  /** Three natural logarithms. */
  readonly scale: number;
  /** w, x, y, z, of any length. */
  readonly rotation: number;
}

export type Triple = readonly [number, number, number];

/** What a file says of all its splats. */
export interface SplatTags {
  /**
   * How they were trained, which tells a renderer how to draw them. It is written again wherever
   * the format has a place for it.
   */
  readonly model?: 'antialiased' | '2dgs';
  /**
   * A splat's true position is its row's plus this, which keeps survey coordinates precise. Rows
   * and ranges are relative to it. LCC and the tile index have keys for it and for `epsg`, one PLY
   * file gets doubles again, compressed PLY has both in comments, and SOG in `extras`. SPZ has no
   * place for them, so a warning gives them.
   */
  readonly offset?: Triple;
  /** The EPSG code of the coordinate system. */
  readonly epsg?: number;
}

/**
 * Splats that can be read any number of times, a chunk at a time. It holds nothing open. An object
 * of your own with this shape works anywhere a file does.
 */
export interface SplatFile extends SplatTags {
  readonly name: string;
  readonly count: number;
  readonly shDegree: ShDegree;
  readonly layout: RowLayout;
  /** @internal The names of the files that it is joined from. */
  readonly parts?: readonly string[];
  /** Whether the reader turns the splats, to reach the axes of PLY. */
  readonly turned?: boolean;
  /** What was odd about the file without stopping it from being read. Reading may add to it. */
  readonly warnings?: readonly string[];
  /** Whole rows in order, at most `size` at a time. Each array is reused once the next is asked for. */
  chunks(size: number): AsyncIterable<Float32Array> | Iterable<Float32Array>;
}

export interface SplatScene {
  /** The levels of detail, finest first. */
  readonly lods: readonly SplatFile[];
  /** A background, which belongs to no cell. */
  readonly environment?: SplatFile;
  readonly warnings?: readonly string[];
}

/** The constant spherical harmonic: a colour is 0.5 + C0 times its coefficient. */
export const C0 = 0.28209479177387814;

/** Per colour channel, without the constant term. */
export const coefficientsOf = (degree: number): number => degree * (degree + 2);

export const colourCoefficient = (colour: number): number => (colour - 0.5) / C0;

/** Rows that hold the attributes and nothing else. */
export function packedLayout(degree: ShDegree): RowLayout {
  const opacity = 6 + 3 * coefficientsOf(degree);
  const [scale, rotation, stride] = [opacity + 1, opacity + 4, opacity + 8];
  return { stride, position: 0, colour: 3, sh: 6, opacity, scale, rotation };
}

/** The PLY names of a packed row. `stored` is the file's number of coefficients per channel. */
export function packedNames(degree: ShDegree, stored = coefficientsOf(degree)): string[] {
  const numbered = (prefix: string, length: number, first = 0): string[] =>
    Array.from({ length }, (_, k) => `${prefix}_${first + k}`);
  return [
    ...'xyz',
    ...numbered('f_dc', 3),
    ...[0, 1, 2].flatMap((channel) => numbered('f_rest', coefficientsOf(degree), channel * stored)),
    'opacity',
    ...numbered('scale', 3),
    ...numbered('rot', 4),
  ];
}

export function fileError(file: { readonly name: string }, problem: string): InputError {
  return new InputError(`${file.name}: ${problem}`);
}

export const DEGREE_4_WARNING = 'spherical harmonics of degree 4 are cut to degree 3';

export const ORIGIN: Triple = [0, 0, 0];

export const tripleOf = (value: (axis: number) => number): Triple => [value(0), value(1), value(2)];

export const isTriple = (value: unknown): value is Triple =>
  Array.isArray(value) && value.length === 3 && value.every(Number.isFinite);

/** The tags among some values, less those that say nothing or are not valid. */
export function tagsOf({ model, offset, epsg }: { [K in keyof SplatTags]?: unknown }): SplatTags {
  return {
    ...((model === 'antialiased' || model === '2dgs') && { model }),
    ...(isTriple(offset) && offset.some(Boolean) && { offset }),
    ...(Number.isInteger(epsg) && Number(epsg) > 0 && { epsg: Number(epsg) }),
  };
}

export const filesOf = ({ lods, environment }: SplatScene): SplatFile[] =>
  environment ? [...lods, environment] : [...lods];

export const warningsOf = ({ name, warnings = [] }: SplatFile): string[] =>
  warnings.map((text) => `${name}: ${text}`);

/** For each float of a packed row of `degree`, its place in the file's rows, or -1 for a zero. */
export function packedColumns({ layout, shDegree }: SplatFile, degree: ShDegree): Int32Array {
  const run = (first: number, length: number, present = length): number[] =>
    Array.from({ length }, (_, k) => (k < present ? first + k : -1));
  const stored = coefficientsOf(shDegree);
  return Int32Array.from([
    ...run(layout.position, 3),
    ...run(layout.colour, 3),
    ...[0, 1, 2].flatMap((channel) =>
      run(layout.sh + channel * stored, coefficientsOf(degree), stored),
    ),
    layout.opacity,
    ...run(layout.scale, 3),
    ...run(layout.rotation, 4),
  ]);
}

export const counted = (count: number): string => `${count} splat${count === 1 ? '' : 's'}`;

/** Adds a warning once, however often the file is read. */
export function overOpaqueNote(warnings: string[], count: number): void {
  const text = `an opacity above 1 is lowered to 1, for ${counted(count)}`;
  if (count > 0 && !warnings.includes(text)) warnings.push(text);
}
