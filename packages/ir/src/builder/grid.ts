/** Indexing in two and three dimensions, over any memory that takes one index. */
import { checkOptionNames } from '../check-options.ts';
import type { IntegerType } from '../types.ts';
import type { Index } from './memory.ts';
import { fail } from './trace.ts';
import { coerce, select, Value } from './value.ts';

type Word = Value<'u32'>;

/**
 * What lies beyond the ends of an axis that holds `a b c`:
 * - `zero`: nothing, so reads give zero and writes are dropped;
 * - `clamp`: `a a | a b c | c c`;
 * - `wrap`: `b c | a b c | a b`;
 * - `mirror`: `b a | a b c | c b`.
 */
export type Edge = 'zero' | 'clamp' | 'wrap' | 'mirror';

/** One number for each axis, x first: as a list, or as a vector. */
export type Coordinates = readonly Index[] | Value<IntegerType>;
export type GridPosition = Index[] | [Coordinates];

export interface GridOptions {
  /** For all axes, or for each. The default is `zero`. */
  readonly edges?: Edge | readonly Edge[];
}

const NOWHERE = 0xffffffff;

/** -1 becomes 0, -2 becomes 1, and so on. */
const reflected = (at: Word): Word => at.xor(at.to('i32').shr(31).to('u32'));

const FOLDS: Record<Edge, (at: Word, side: Word) => Word> = {
  zero: (at) => at,
  clamp: (at, side) => at.to('i32').max(0).to('u32').min(side.sub(1)),
  wrap(at, side) {
    const rest = reflected(at).rem(side);
    return select(at.to('i32').lt(0), side.sub(1).sub(rest), rest);
  },
  mirror(at, side) {
    const period = side.add(side);
    const rest = reflected(at).rem(period);
    return rest.min(period.sub(1).sub(rest));
  },
};

function wordsOf(what: string, given: Coordinates | Index): Word[] {
  return [given].flat().flatMap((part): Word[] => {
    if (!(part instanceof Value)) return [coerce(part < 0 ? 'i32' : 'u32', part).to('u32')];
    if (!/^[iu]32/.test(part.type)) fail(`a grid's ${what} is made of integers, not ${part.type}`);
    return (part as Word).to('u32').lanes();
  });
}

/** Memory as rows and layers. A `u32` coordinate that has wrapped below zero counts as negative. */
export class GridView<out Memory> {
  readonly #memory: Memory;
  readonly #sides: readonly Word[];
  readonly #edges: readonly Edge[];

  /** @internal */
  constructor(memory: Memory, sides: readonly Word[], edges: readonly Edge[]) {
    this.#memory = memory;
    this.#sides = sides;
    this.#edges = edges;
  }

  /** Where a position lies in the memory, or 0xffffffff if it lies nowhere. */
  indexOf(...position: GridPosition): Value<'u32'> {
    const [sides, edges] = [this.#sides, this.#edges];
    const given = position.flatMap((part) => wordsOf('position', part));
    if (given.length !== sides.length)
      fail(`this grid takes ${sides.length} coordinates, not ${given.length}`);
    const folded = given.map((at, axis) => FOLDS[edges[axis]](at, sides[axis]));
    const exists = sides
      .map((side, axis) => (edges[axis] === 'zero' ? given[axis].lt(side) : side.ne(0)))
      .reduce((a, b) => a.and(b));
    const index = folded.reduceRight((outer, at, axis) => outer.mul(sides[axis]).add(at));
    return select(exists, index, NOWHERE);
  }

  at<V>(this: GridView<{ at(index: Index): V }>, ...position: GridPosition): V {
    return this.#having('at').at(this.indexOf(...position));
  }

  put<S>(
    this: GridView<{ put(index: Index, value: S): void }>,
    ...args: [...GridPosition, NoInfer<S>]
  ): void {
    this.#having('put').put(this.indexOf(...(args.slice(0, -1) as GridPosition)), args.at(-1) as S);
  }

  emit<S>(
    this: GridView<{ emit(index: Index, value: S): void }>,
    ...args: [...GridPosition, NoInfer<S>]
  ): void {
    this.#having('emit').emit(
      this.indexOf(...(args.slice(0, -1) as GridPosition)),
      args.at(-1) as S,
    );
  }

  #having(method: string): Memory {
    return method in Object(this.#memory)
      ? this.#memory
      : fail(`this grid's memory has no ${method}()`);
  }
}

/** Views a buffer or an array as `[width, height]` or `[width, height, depth]`, with x varying fastest. */
export function grid<Memory extends { readonly length: unknown }>(
  memory: Memory,
  size: Coordinates,
  options: GridOptions = {},
): GridView<Memory> {
  checkOptionNames('grid', options, ['edges']);
  if (Array.isArray(size) && size.some((side) => typeof side === 'number' && side < 0))
    fail(`a grid's size cannot be negative`);
  const sides = wordsOf('size', size);
  if (sides.length === 0) fail('a grid needs a size, such as [width, height]');
  const { edges = 'zero' } = options;
  const listed: readonly Edge[] = Array.isArray(edges) ? edges : sides.map(() => edges as Edge);
  if (listed.length !== sides.length || !listed.every((edge) => Object.hasOwn(FOLDS, edge)))
    fail(
      `edges must be one of ${Object.keys(FOLDS).join(', ')}, or a list of ${sides.length}, not ${edges}`,
    );
  return new GridView(memory, sides, listed);
}
