/**
 * A tally by gathers alone. Records are sorted by entry within tiles that are a few times as long as
 * the table, which takes fewer passes than a whole sort. Each tile gives a table, and those are joined.
 */
import {
  mergeSort,
  mergeSortKeys,
  partitionPoint,
  type DeviceBuffer,
  type Engine,
} from '@isobit/engine';
import {
  input,
  kernel,
  output,
  range,
  u32,
  uniform,
  variable,
  variants,
  type Readable,
} from '@isobit/ir';
import { identityOf, perMonoid, type Monoid } from '../fold/monoid.ts';
import { foldSegments } from '../fold/segments.ts';
import { kernelName } from '../names.ts';
import type { Word } from '../ordering.ts';

type Words = DeviceBuffer<'u32'>;

/** Records by tile and entry. A tile has one entry more than the table, for those out of range. */
export interface Grouping {
  /** In each sorted place, `mask` picks out the record's place in its tile. */
  readonly order: Words;
  readonly mask: number;
  /** Where each entry of each tile starts, and where the last ends. */
  readonly offsets: Words;
}

/** The records in a tile for each entry. Below this, finding offsets would cost more than sorting saves. */
const RECORDS_PER_ENTRY = 4;
const SHORTEST_TILE = 64;
/** Longer tiles are folded as trees, in case all their records are for one entry. */
const LONGEST_LOOPED_TILE = 8192;
/** Tables joined in one pass. */
const FAN = 64;

const powerOfTwoFrom = (least: number): number => {
  let power = SHORTEST_TILE;
  while (power < least) power *= 2;
  return power;
};

const packRecords = variants(() =>
  kernel(
    'packRecords',
    { size: uniform(u32), scale: uniform(u32), indices: input(u32), keys: output(u32) },
    ({ size, scale, indices }, record) => ({
      keys: indices
        .at(record)
        .min(size)
        .mul(scale)
        .add(record.and(scale.sub(1))),
    }),
  ),
);

const findOffsets = variants(() =>
  kernel(
    'findOffsets',
    {
      pitch: uniform(u32),
      tile: uniform(u32),
      scale: uniform(u32),
      keys: input(u32),
      offsets: output(u32),
    },
    ({ pitch, tile, scale, keys }, place) => {
      const tiles = place.div(pitch).named('tiles');
      const least = place.sub(tiles.mul(pitch)).mul(scale).named('least');
      const [first, end] = [tiles, tiles.add(1)].map((k) => k.mul(tile).min(keys.length));
      return { offsets: partitionPoint(first, end, (k) => keys.at(k).lt(least)) };
    },
  ),
);

/** With no `order`, only the offsets mean anything. It runs in a scope. */
export function groupRecords(
  engine: Engine,
  indices: Words,
  size: number,
  needsOrder = true,
): Grouping {
  const [pitch, { length }] = [size + 1, indices];
  const wanted = powerOfTwoFrom(Math.min(RECORDS_PER_ENTRY * pitch, length));
  // A key that has room for its record's place needs no second word to go with it.
  const isPaired = needsOrder && pitch * wanted > 0x100000000;
  const tile = isPaired ? powerOfTwoFrom(length) : wanted;
  const scale = needsOrder && !isPaired ? tile : 1;
  const packed = engine.run(packRecords(), length, { size, scale, indices }).keys;
  const { keys, values: order = keys } = isPaired
    ? mergeSort(engine, packed)
    : { keys: mergeSortKeys(engine, packed, tile), values: undefined };
  packed.dispose();
  const places = Math.max(Math.ceil(length / tile), 1) * pitch + 1;
  const { offsets } = engine.run(findOffsets(), places, { pitch, tile, scale, keys });
  return { order, mask: tile - 1, offsets };
}

const recordAt = (order: Readable<'u32'>, mask: Word, place: Word): Word =>
  place.and(mask.not()).or(order.at(place).and(mask)).named('record');

const followOrder = perMonoid((monoid) =>
  kernel(
    kernelName('followOrder', monoid.name),
    {
      mask: uniform(u32),
      order: input(u32),
      values: input(monoid.element),
      sorted: output(monoid.element),
    },
    ({ mask, order, values }, place) => ({
      sorted: values.at(recordAt(order, mask, place)),
    }),
  ),
);

/** Where a tile is short, one invocation can take all that it has for an entry. */
const foldEntries = perMonoid((monoid) =>
  kernel(
    kernelName('foldEntries', monoid.name),
    {
      mask: uniform(u32),
      offsets: input(u32),
      order: input(u32),
      values: input(monoid.element),
      tables: output(monoid.partial),
    },
    ({ mask, offsets, order, values }, entry) => {
      const total = variable(identityOf(monoid), 'total');
      range(offsets.at(entry), offsets.at(entry.add(1)), (place) => {
        const record = recordAt(order, mask, place);
        total.set(monoid.combine(total.get(), monoid.enter(values.at(record), record)));
      });
      return { tables: total };
    },
  ),
);

const countBetween = variants(() =>
  kernel('countBetween', { offsets: input(u32), counts: output(u32) }, ({ offsets }, place) => ({
    counts: offsets.at(place.add(1)).sub(offsets.at(place)),
  })),
);

const joinTables = perMonoid((monoid) =>
  kernel(
    kernelName('joinTables', monoid.name),
    { pitch: uniform(u32), tables: input(monoid.partial), joined: output(monoid.partial) },
    ({ pitch, tables }, place) => {
      const first = place
        .add(
          place
            .div(pitch)
            .mul(pitch)
            .mul(FAN - 1),
        )
        .named('first');
      const total = variable(identityOf(monoid), 'total');
      const count = tables.length.sub(first).sub(1).div(pitch).add(1).min(FAN);
      range(0, count, (k) =>
        total.set(monoid.combine(total.get(), tables.at(first.add(k.mul(pitch))))),
      );
      return { joined: total };
    },
  ),
);

/** Its results stay partial, to be joined further. */
const unfinished = perMonoid((monoid): Monoid => ({
  ...monoid,
  result: monoid.partial,
  leave: (partial) => partial,
}));

function tablesOfTiles(
  engine: Engine,
  monoid: Monoid,
  grouping: Grouping,
  values: DeviceBuffer,
): DeviceBuffer {
  const { order, mask, offsets } = grouping;
  const entries = offsets.length - 1;
  if (monoid.isCount) return engine.run(countBetween(), entries, { offsets }).counts;
  if (mask < LONGEST_LOOPED_TILE)
    return engine.run(foldEntries(monoid), entries, { ...grouping, values }).tables;
  const { sorted } = engine.run(followOrder(monoid), values.length, { mask, order, values });
  return foldSegments(engine, unfinished(monoid), sorted, offsets);
}

/** The table of `size` partial results. It runs in a scope. */
export function tallyGroups(
  engine: Engine,
  monoid: Monoid,
  grouping: Grouping,
  values: DeviceBuffer,
  size: number,
): DeviceBuffer {
  const pitch = size + 1;
  let tables = tablesOfTiles(engine, monoid, grouping, values);
  while (tables.length > pitch) {
    const places = Math.ceil(tables.length / pitch / FAN) * pitch;
    tables = engine.run(joinTables(monoid), places, { pitch, tables }).joined;
  }
  return tables.first(size);
}
