import type { Offset } from './overlap.ts';

export interface Candidate extends Offset {
  readonly correlation: number;
  /** In standard deviations of what chance gives at this overlap. */
  readonly significance: number;
}

export interface Match extends Candidate {
  /** Whether much of the seam agrees. One speck lying on another, however well, is not enough. */
  readonly isRich: boolean;
}

/** The offsets to search: the least and the most of each part. */
export interface Window {
  readonly overlap: readonly [number, number];
  readonly slide: readonly [number, number];
}

export const LEAST_OVERLAP = 3;

/** Close to Fisher's atanh, on which scale a correlation's error does not depend on its size. */
export function stretched(correlation: number): number {
  return correlation / Math.sqrt(Math.sqrt(Math.max(1 - correlation * correlation, 0.002)));
}

export function isWithin({ overlap, slide }: Offset, window: Window, slack = 0): boolean {
  const fits = (value: number, [low, high]: readonly number[]): boolean =>
    value >= low - slack && value <= high + slack;
  return fits(overlap, window.overlap) && fits(slide, window.slide);
}

/** A stage moves nearly straight, so a match far to one side needs more proof. */
export function isStraight({ slide }: Offset, seam: number): boolean {
  return Math.abs(slide) <= Math.max(0.1 * seam, 12);
}
