import { counted } from '../files/splat-file.ts';

/** How many splats have a value beyond the format's range, and so are written with the nearest. */
export type Clamped = Record<'position' | 'size' | 'colour' | 'sh', number>;

const NAMES = { position: 'position', size: 'size', colour: 'colour', sh: 'spherical harmonics' };

/** What a format could not hold. */
export class Losses {
  readonly clamped: Clamped = { position: 0, size: 0, colour: 0, sh: 0 };
  /** How many splats the steps of position move by more than their size. */
  displaced = 0;
  readonly #notes: string[] = [];

  note(text: string): void {
    this.#notes.push(text);
  }

  get warnings(): string[] {
    const clamps = Object.entries(NAMES).flatMap(([key, name]) => {
      const count = this.clamped[key as keyof Clamped];
      return count > 0 ? `clamped the ${name} of ${counted(count)} to the format's range` : [];
    });
    const moves =
      `the format's steps of position move ${counted(this.displaced)} by more than their size, ` +
      'as the scene is wide or has far outliers; crop it, or write PLY or LCC';
    return [...this.#notes, ...clamps, ...(this.displaced > 0 ? [moves] : [])];
  }
}

/** Whether any of a run of floats is outside `least` to `most`. */
export function isBeyond(
  rows: Float32Array,
  start: number,
  end: number,
  most: number,
  least = -most,
): boolean {
  for (let at = start; at < end; at++) if (rows[at] < least || rows[at] > most) return true;
  return false;
}

/** A splat's short axes may be as thin as they like, and its longest shows. */
export function isSizeBeyond(rows: Float32Array, at: number, least: number, most: number): boolean {
  const longest = Math.max(rows[at], rows[at + 1], rows[at + 2]);
  return longest < least || longest > most;
}
