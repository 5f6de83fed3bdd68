import type { DeviceBuffer, Engine, Operation, Strategy } from '@isobit/engine';
import { isWide, type FloatType } from '@isobit/ir';
import {
  HUB_WORKGROUP,
  reduceInWorkgroups,
  reduceSegments,
  shardPartials,
  sumRowBlocks,
  writeRows,
} from './kernels.ts';
import { FAN_IN, type ShardTables } from './shards.ts';
import type { Form, TermKind } from './terms.ts';

type Floats = DeviceBuffer<FloatType>;
type Words = DeviceBuffer<'u32'>;

/** A matrix and its work lists, on the device. */
export interface DeviceCsr extends Pick<ShardTables, 'hubShardCount' | 'mostShards' | 'tiles'> {
  readonly shardSize: number;
  readonly sliced: boolean;
  readonly rowStarts: Words;
  readonly columns: Words;
  /** Typed as singles, like the kernels, though they may be doubles. */
  readonly weights?: DeviceBuffer<'f32'>;
  readonly shards: DeviceBuffer<'u32x3'>;
  /** Each shard's row, for a strategy that scatters. */
  readonly shardRows?: Words;
  readonly firstShards: Words;
  readonly hubs: Words;
  readonly blockStarts: Words;
}

export interface SumJob {
  readonly form: Form;
  readonly x: Floats;
  readonly sums: Floats;
  /** In place of the matrix's own. */
  readonly weights?: DeviceBuffer<'f32'>;
  readonly sample?: () => readonly number[];
}

export interface Summer {
  /** The shard size that suits this kind of device. */
  readonly shardSize: number;
  readonly inBlocks: boolean;
  readonly scatters?: boolean;
  sum(engine: Engine, matrix: DeviceCsr, job: SumJob): void;
}

/** Gives a buffer with each hub's total in the place of its first shard. */
type HubReducer = (engine: Engine, matrix: DeviceCsr, partials: Floats) => Floats;

function termArguments(matrix: DeviceCsr, job: SumJob): [TermKind, never] {
  const { form, x, weights = matrix.weights, sample } = job;
  const args = {
    columns: matrix.columns,
    x,
    ...(weights && { weights }),
    ...(sample && { sample }),
  };
  return [[form, x.type, weights?.type ?? false], args as never];
}

function partialsOf(
  engine: Engine,
  matrix: DeviceCsr,
  job: SumJob,
  firstShard: number,
  count: number,
): Floats {
  const { sliced, shardSize, rowStarts, shards } = matrix;
  const [kind, terms] = termArguments(matrix, job);
  const args = Object.assign({ firstShard, shardSize, rowStarts, shards }, terms);
  return engine.run(shardPartials(sliced, ...kind), count, args).partials;
}

const inPasses: HubReducer = (engine, { shardSize, rowStarts, shards, mostShards }, partials) => {
  for (let reach = 1; reach < mostShards; reach *= FAN_IN) {
    const args = { reach, shardSize, rowStarts, shards, partials };
    partials = engine.run(reduceSegments(partials.type), partials.length, args).reduced;
    args.partials.dispose();
  }
  return partials;
};

const inWorkgroups: HubReducer = (
  engine,
  { shardSize, hubs, rowStarts, firstShards },
  partials,
) => {
  const reduced = engine.scratch(partials.type, partials.length);
  const args = { shardSize, hubs, rowStarts, firstShards, partials, reduced };
  return engine.run(reduceInWorkgroups(partials.type), hubs.length * HUB_WORKGROUP, args).reduced;
};

function hubTotalsOf(engine: Engine, matrix: DeviceCsr, job: SumJob, reducer: HubReducer): Floats {
  if (matrix.hubShardCount === 0) return engine.scratch(job.x.type, 0);
  return reducer(engine, matrix, partialsOf(engine, matrix, job, 0, matrix.hubShardCount));
}

/** Runs `write` on a tile's own buffer, unless the tile starts where `sums` does. */
function intoTile(
  engine: Engine,
  sums: Floats,
  firstRow: number,
  rowCount: number,
  write: (sums: Floats) => void,
): void {
  engine.scope(() => {
    const own = firstRow === 0 ? sums : engine.scratch(sums.type, rowCount);
    write(own);
    if (own !== sums) engine.copy(own, sums, { to: firstRow });
  });
}

function byShards(reducer: HubReducer): Summer['sum'] {
  return (engine, matrix, job) => {
    const { shardSize, rowStarts, firstShards } = matrix;
    const hubTotals = hubTotalsOf(engine, matrix, job, reducer);
    for (const { firstRow, rowCount, firstShard, shardCount } of matrix.tiles) {
      intoTile(engine, job.sums, firstRow, rowCount, (sums) => {
        const partials = partialsOf(engine, matrix, job, firstShard, shardCount);
        const tables = { firstRow, firstShard, shardSize, rowStarts, firstShards };
        engine.run(writeRows(sums.type), rowCount, { ...tables, partials, hubTotals, sums });
      });
    }
  };
}

const byRowBlocks: Summer['sum'] = (engine, matrix, job) => {
  const { shardSize, blockStarts, rowStarts, firstShards } = matrix;
  const hubTotals = hubTotalsOf(engine, matrix, job, inPasses);
  const [kind, terms] = termArguments(matrix, job);
  const args = { shardSize, blockStarts, rowStarts, firstShards, hubTotals, sums: job.sums };
  engine.run(sumRowBlocks(...kind), blockStarts.length - 1, Object.assign(args, terms));
};

/** Each partial is drawn as a point on its row, where the device adds them in an order of its own. */
const byBlending: Summer['sum'] = (engine, matrix, job) => {
  const { sums } = job;
  if (isWide(sums.type)) return byShards(inPasses)(engine, matrix, job);
  engine.fill(sums, 0);
  const hubs = { firstShard: 0, shardCount: matrix.hubShardCount };
  for (const { firstShard, shardCount } of [hubs, ...matrix.tiles]) {
    if (shardCount === 0) continue;
    engine.scope(() => {
      const rows = engine.scratch('u32', shardCount);
      engine.copy(matrix.shardRows!, rows, { from: firstShard, length: shardCount });
      engine.blend(sums, rows, partialsOf(engine, matrix, job, firstShard, shardCount));
    });
  }
};

const SHARD_STRATEGIES: readonly Strategy<Summer>[] = [
  {
    name: 'workgroups',
    needs: ['workgroups', 'stores'],
    limits: { workgroupSize: HUB_WORKGROUP, workgroupBytes: 32 * HUB_WORKGROUP },
    run: { shardSize: 64, inBlocks: false, sum: byShards(inWorkgroups) },
  },
  {
    name: 'blending',
    needs: ['scatter', 'blending'],
    run: { shardSize: 32, inBlocks: false, scatters: true, sum: byBlending },
  },
  { name: 'segments', needs: [], run: { shardSize: 32, inBlocks: false, sum: byShards(inPasses) } },
];

export const neighbourSum: Operation<Summer> = {
  name: 'neighbour sum',
  strategies: [
    {
      name: 'row blocks',
      needs: ['tasks', 'workgroups', 'stores'],
      run: { shardSize: 256, inBlocks: true, sum: byRowBlocks },
    },
    ...SHARD_STRATEGIES,
  ],
};

export const slicedNeighbourSum: Operation<Summer> = {
  name: 'neighbour sum, sliced',
  strategies: SHARD_STRATEGIES,
};
