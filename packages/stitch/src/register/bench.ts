import type { Engine } from '@isobit/engine';
import type { Views } from '../tiles/views.ts';
import type { Size } from '../types.ts';
import type { Matcher } from './matcher.ts';
import type { VisitPairs } from './tile-stream.ts';

/** All that it takes to measure the pairs of one set of tiles. */
export interface Bench {
  readonly engine: Engine;
  readonly matcher: Matcher;
  readonly views: Views;
  readonly visitPairs: VisitPairs;
  readonly sizes: readonly Size[];
  /** The most common one. */
  readonly size: Size;
  /** The overlap that the user gave, from 0 to 1. */
  readonly overlapShare?: number;
  readonly signal?: AbortSignal;
}
