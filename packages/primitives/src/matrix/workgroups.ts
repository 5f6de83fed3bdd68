/** A workgroup makes a square tile of the product from strips of the factors that it shares. */
import {
  barrier,
  construct,
  kernel,
  localIndex,
  range,
  storage,
  u32,
  uniform,
  variants,
  select,
  workgroupArray,
  workgroupIndex,
} from '@isobit/ir';
import { kernelName, times } from '../names.ts';
import {
  factorParameters,
  inSpans,
  quadOf,
  RUN,
  zeroedVectors,
  type Entry,
  type Multiply,
} from './product.ts';

/** Invocations along a side of the tile. Each has 4 by 4 elements. */
const SIDE = 8;
const TILE = 4 * SIDE;
/** A strip takes this much of `inner`, so that each invocation loads one vector of each factor. */
const DEPTH = SIDE;

const NOWHERE = 0xffffffff;

export const WORKGROUP_LIMITS = {
  workgroupSize: SIDE * SIDE,
  workgroupBytes: 2 * 8 * TILE * DEPTH,
};

const multiplyTiles = variants((type: Entry) =>
  kernel(
    kernelName('multiplyWorkgroupTiles', type),
    {
      ...factorParameters(type),
      from: uniform(u32),
      to: uniform(u32),
      product: storage(type as 'f32'),
    },
    ({ rows, inner, columns, a, b, from, to, product }) => {
      const [lefts, rights] = ['lefts', 'rights'].map((name) =>
        workgroupArray(quadOf(type), SIDE * DEPTH, name),
      );
      const [tile, across] = [workgroupIndex(), columns.add(TILE - 1).div(TILE)];
      const [x, y] = [localIndex().rem(SIDE), localIndex().div(SIDE)];
      const top = tile.div(across).mul(TILE).add(y.mul(4)).named('top');
      const left = tile.rem(across).mul(TILE).add(x.mul(4)).named('left');

      range(
        from,
        to,
        (start) => {
          const end = start.add(RUN).min(to);
          const sums = zeroedVectors(quadOf(type), 4, 'sums');
          range(
            start,
            end,
            (strip) => {
              // What is loaded from past an edge reaches no element that is stored.
              const down = times(4, (row) => a.at(top.add(row).mul(inner).add(strip).add(x)));
              lefts.put(localIndex(), construct(quadOf(type), down));
              rights.put(localIndex(), b.vectorAt(strip.add(y).mul(columns).add(left), 4));
              barrier();
              range(0, end.sub(strip).min(DEPTH), (k) => {
                const [column, right] = [
                  lefts.at(y.mul(SIDE).add(k)),
                  rights.at(k.mul(SIDE).add(x)),
                ];
                sums.forEach((sum, row) => sum.set(sum.add(right.mul(column.lane(row)))));
              });
              barrier();
            },
            { step: DEPTH },
          );
          sums.forEach((sum, row) =>
            sum.lanes().forEach((part, lane) => {
              const [down, along] = [top.add(row), left.add(lane)];
              const index = select(
                down.lt(rows).and(along.lt(columns)),
                down.mul(columns).add(along),
                NOWHERE,
              );
              product.put(index, product.at(index).add(part));
            }),
          );
        },
        { step: RUN },
      );
    },
    { workgroupSize: SIDE * SIDE, anyOrder: true },
  ),
);

export const multiplyInWorkgroups: Multiply = (engine, factors) => {
  const tiles = Math.ceil(factors.rows / TILE) * Math.ceil(factors.columns / TILE);
  return inSpans(engine, factors, (span) =>
    engine.run(multiplyTiles(factors.a.type), tiles * SIDE * SIDE, { ...factors, ...span }),
  );
};
