/** Gaussian splats as plain numbers, and their PLY files. */
import { Dice } from '../dice.ts';

export interface Splat {
  readonly position: readonly number[];
  readonly colour: readonly number[];
  /** For each channel. */
  readonly sh: readonly (readonly number[])[];
  readonly opacity: number;
  /** Stands for `opacity` where a file has `opacity_linear`, which may be over 1. */
  readonly alpha?: number;
  readonly scale: readonly number[];
  readonly rotation: readonly number[];
}

/** Splats within 50 of the origin, with a different range in each channel and axis. */
export function randomSplats(count: number, degree: number, seed = 1): Splat[] {
  const dice = new Dice(seed);
  const some = (length: number, middle: number, reach: number): number[] =>
    Array.from({ length }, () => Math.fround(middle + reach * (dice.word() / 0x80000000 - 1)));
  return Array.from({ length: count }, () => ({
    position: some(3, 0, 50),
    colour: some(3, 0, 2.2),
    sh: [0.1, -0.2, 0.9].map((middle, k) => some(degree * (degree + 2), middle, 0.5 / (k + 1))),
    opacity: some(1, 0, 7)[0],
    scale: [-3, -2, -1].flatMap((middle) => some(1, middle, 2)),
    rotation: some(4, 0, 1.5),
  }));
}

/**
 * Like a capture: flat splats of many sizes on a chequered floor and a striped ball, whose harmonics
 * are those of a few materials, with noise.
 */
export function surfaceSplats(count: number, degree: number, seed = 1): Splat[] {
  const dice = new Dice(seed);
  const even = (): number => dice.word() / 0x80000000 - 1;
  const bell = (): number => even() + even() + even();
  const coefficients = (value: (k: number, j: number) => number): number[][] =>
    [0, 1, 2].map((k) => Array.from({ length: degree * (degree + 2) }, (_, j) => value(k, j)));
  const materials = Array.from({ length: 6 }, () => coefficients(() => 0.08 * bell()));
  const logSpacing = Math.log(12 / Math.sqrt(count));
  const splats = Array.from({ length: count }, (_, index): Splat => {
    const isBall = index % 3 === 0;
    const direction = isBall ? [bell(), bell(), bell()] : [0.1 * bell(), 0.1 * bell(), 1];
    const [a, b, c] = direction.map((part) => part / Math.hypot(...direction));
    const position = isBall ? [2 * a, 2 * b, 2 + 2 * c] : [5 * even(), 5 * even(), 0.01 * bell()];
    const patch = isBall ? 4 : 2 * Number(position[0] > 0);
    const stripe = isBall ? 5 * c : Math.floor(position[0]) + position[1];
    const material = patch + (Math.floor(stripe) & 1);
    const [gloss, size] = [bell(), logSpacing - 0.5 + 0.4 * bell()];
    return {
      position,
      colour: [1, 2, 4].map((bit) => ((material + 1) & bit ? 1 : -1) + 0.15 * bell()),
      sh: coefficients((k, j) => gloss * materials[material][k][j] + 0.01 * bell()),
      opacity: 1.5 + 2 * bell(),
      scale: [size + 0.3 * bell(), size + 0.3 * bell(), size - 2.5 + 0.5 * bell()],
      rotation: [1 + c, -b, a, 0],
    };
  });
  return splatsInPly(plyBytes(splats));
}

/** The standard properties, in the standard order. */
export function plyProperties(splat: Splat): Record<string, number> {
  const [x, y, z] = splat.position;
  const numbered = (prefix: string, values: readonly number[]): Record<string, number> =>
    Object.fromEntries(values.map((value, k) => [`${prefix}_${k}`, value]));
  return {
    x,
    y,
    z,
    nx: 0,
    ny: 0,
    nz: 0,
    ...numbered('f_dc', splat.colour),
    ...numbered('f_rest', splat.sh.flat()),
    opacity: splat.opacity,
    ...numbered('scale', splat.scale),
    ...numbered('rot', splat.rotation),
  };
}

export function plyBytes(splats: readonly Splat[]): Uint8Array {
  const rows = splats.map(plyProperties);
  const properties = Object.keys(rows[0]).map((name) => `property float ${name}\n`);
  const header = new TextEncoder().encode(
    `ply\nformat binary_little_endian 1.0\nelement vertex ${rows.length}\n${properties.join('')}end_header\n`,
  );
  const body = new Uint8Array(Float32Array.from(rows.flatMap(Object.values)).buffer);
  const bytes = new Uint8Array(header.length + body.length);
  bytes.set(header);
  bytes.set(body, header.length);
  return bytes;
}

/** Reads a little-endian PLY file whose properties are all floats. */
export function splatsInPly(bytes: Uint8Array): Splat[] {
  const header = new TextDecoder().decode(bytes.subarray(0, 4096)).split('end_header\n')[0];
  const names = Array.from(header.matchAll(/property float (\w+)/g), ([, name]) => name);
  const floats = new Float32Array(Uint8Array.from(bytes.subarray(header.length + 11)).buffer);
  const count = Number(/element vertex (\d+)/.exec(header)![1]);
  if (floats.length !== count * names.length) throw new Error('the PLY file has the wrong size');
  const columns = new Map(names.map((name, column) => [name, column]));
  const perChannel = names.filter((name) => name.startsWith('f_rest')).length / 3;
  return Array.from({ length: count }, (_, row) => {
    const value = (name: string): number => floats[row * names.length + columns.get(name)!];
    const run = (prefix: string, length: number, first = 0): number[] =>
      Array.from({ length }, (_, k) => value(`${prefix}_${first + k}`));
    return {
      position: ['x', 'y', 'z'].map(value),
      colour: run('f_dc', 3),
      sh: [0, 1, 2].map((channel) => run('f_rest', perChannel, channel * perChannel)),
      opacity: value('opacity'),
      ...(columns.has('opacity_linear') && { alpha: value('opacity_linear') }),
      scale: run('scale', 3),
      rotation: run('rot', 4),
    };
  });
}

export const isKept = ({ position, colour, sh, rotation, scale, opacity }: Splat): boolean =>
  [position, colour, ...sh, rotation, scale.map((log) => Math.fround(Math.exp(log)))].every(
    (values) => values.every(Number.isFinite),
  ) && !Number.isNaN(opacity);

/** The least and greatest of each column. */
export function extentOf(rows: readonly (readonly number[])[]): Record<'min' | 'max', number[]> {
  const ends = (pick: typeof Math.min): number[] =>
    rows[0].map((_, k) => rows.reduce((end, row) => pick(end, row[k]), rows[0][k]) + 0);
  return { min: ends(Math.min), max: ends(Math.max) };
}

/** The occupied cells by x and then y, each with its splats of each level in input order. */
export function cellsOf(
  lods: readonly (readonly Splat[])[],
  cellSize: readonly number[],
): { x: number; y: number; lods: Splat[][] }[] {
  const kept = lods.map((splats) => splats.filter(isKept));
  const { min } = extentOf(kept.flat().map(({ position }) => position));
  const cells = new Map<string, ReturnType<typeof cellsOf>[number]>();
  kept.forEach((splats, lod) => {
    for (const splat of splats) {
      const [x, y] = cellSize.map((size, k) => Math.floor((splat.position[k] - min[k]) / size) + 0);
      const key = `${x} ${y}`;
      if (!cells.has(key)) cells.set(key, { x, y, lods: lods.map(() => []) });
      cells.get(key)!.lods[lod].push(splat);
    }
  });
  return [...cells.values()].sort((a, b) => a.x - b.x || a.y - b.y);
}
