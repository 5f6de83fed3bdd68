/** 64-bit numbers in collectives, atomics, workgroup memory and structs. */
import {
  atomic,
  barrier,
  collective,
  f64x3,
  i64,
  inout,
  input,
  kernel,
  localArray,
  localIndex,
  output,
  struct,
  u32,
  u64,
  uniform,
  workgroupArray,
  workgroupAtomics,
} from '@isobit/ir';
import { Dice } from '../../dice.ts';
import { defineCase, type Case } from '../../suite/case.ts';

const [RECORDS, BINS, GROUP] = [192, 7, 32];

function records(): { indices: Uint32Array; longs: BigInt64Array; doubles: Float64Array } {
  const dice = new Dice(64);
  const indices = dice.words(RECORDS).map((word) => word % (BINS + 1));
  const longs = new BigInt64Array(dice.words(2 * RECORDS).buffer);
  return {
    indices,
    longs,
    doubles: Float64Array.from(longs, (long, r) => Number(long >> BigInt(r % 30)) / 1024),
  };
}

/** Each bin's values, folded from `first`. */
function folded<N>(values: ArrayLike<N>, first: N, join: (a: N, b: N) => N): N[] {
  const { indices } = records();
  return Array.from({ length: BINS }, (_, bin) =>
    Array.from(values)
      .filter((_value, r) => indices[r] === bin)
      .reduce((a, b) => join(a, b), first),
  );
}

const least = (a: bigint, b: bigint): bigint => (b < a ? b : a);
const most = (a: bigint, b: bigint): bigint => (b > a ? b : a);

const scatters = defineCase({
  name: 'collectives and atomics',
  async run(engine) {
    const scatter = kernel(
      'scatterWide',
      {
        indices: input(u32),
        longs: input(i64),
        doubles: input('f64'),
        sums: atomic(i64),
        lows: atomic(i64),
        highs: collective(u64, 'max'),
        totals: collective('f64', 'add'),
        peaks: collective('f64', 'max'),
      },
      ({ indices, longs, doubles, sums, lows, highs, totals, peaks }, r) => {
        const [bin, long, double] = [indices.at(r), longs.at(r), doubles.at(r)];
        sums.update('add', bin, long);
        lows.update('min', bin, long);
        highs.emit(bin, long.to(u64));
        totals.emit(bin, double);
        peaks.emit(bin, double);
      },
    );
    const { indices, longs, doubles } = records();
    const { sums, lows, highs, totals, peaks } = engine.run(scatter, RECORDS, {
      indices: engine.buffer(indices),
      longs: engine.buffer(longs),
      doubles: engine.buffer(doubles),
      sums: engine.allocate(i64, BINS, -5n),
      lows: engine.allocate(i64, BINS),
      highs: engine.allocate(u64, BINS),
      totals: engine.allocate('f64', BINS, 0.5),
      peaks: engine.allocate('f64', BINS, -Infinity),
    });
    return {
      sums: await sums.read(),
      lows: await lows.read(),
      highs: await highs.read(),
      totals: await totals.read(),
      peaks: await peaks.read(),
    };
  },
  expected() {
    const { longs, doubles } = records();
    const exact = Array.from(doubles, (x) => BigInt(x * 1024));
    return {
      sums: BigInt64Array.from(folded(longs, -5n, (a, b) => a + b)),
      lows: BigInt64Array.from(folded(longs, 0n, least)),
      highs: BigUint64Array.from(folded(new BigUint64Array(longs.buffer), 0n, most)),
      totals: Float64Array.from(
        folded(exact, 512n, (a, b) => a + b),
        (sum) => Number(sum) / 1024,
      ),
      peaks: Float64Array.from(folded(doubles, -Infinity, Math.max)),
    };
  },
});

const workgroups = defineCase({
  name: 'workgroup memory and local arrays',
  async run(engine) {
    const share = kernel(
      'shareWide',
      { longs: input(i64), doubles: input('f64'), mixed: output(f64x3), sums: output(i64) },
      ({ longs, doubles }, i) => {
        const [tile, total, own] = [
          workgroupArray(f64x3, GROUP),
          workgroupAtomics(i64, 1),
          localArray('f64', 3),
        ];
        tile.put(localIndex(), doubles.vectorAt(i, 3));
        total.update('add', 0, longs.at(i));
        own.put(i.rem(3), doubles.at(i));
        barrier();
        return { mixed: tile.at(localIndex().xor(1)).add(own.vectorAt(0, 3)), sums: total.at(0) };
      },
      { workgroupSize: GROUP },
    );
    const { longs, doubles } = records();
    const { mixed, sums } = engine.run(share, RECORDS, {
      longs: engine.buffer(longs),
      doubles: engine.buffer(doubles),
    });
    return { mixed: await mixed.read(), sums: await sums.read() };
  },
  expected() {
    const { longs, doubles } = records();
    const groupOf = (i: number): BigInt64Array =>
      longs.subarray(i - (i % GROUP)).subarray(0, GROUP);
    const lanesAt = (i: number): number[] =>
      [0, 1, 2].map((lane) => (doubles[(i ^ 1) + lane] ?? 0) + (lane === i % 3 ? doubles[i] : 0));
    return {
      mixed: Float64Array.from([...doubles.keys()].flatMap(lanesAt)),
      sums: longs.map((_, i) => groupOf(i).reduce((a, b) => a + b)),
    };
  },
});

const BODIES = [0, 1, 2].map((k) => ({
  id: k,
  place: [k / 3, -0.1, 1e-310],
  ticks: (1n << 60n) + BigInt(k),
}));
const STEP = { by: 3, speed: [0.7, 1 / 7, 1e-312], ticks: (1n << 55n) + 1n };

const structs = defineCase({
  name: 'structs and uniforms',
  async run(engine) {
    const Body = struct({ id: u32, place: f64x3, ticks: u64 });
    const Step = struct({ by: u32, speed: f64x3, ticks: u64 });
    const advance = kernel(
      'advanceWide',
      { dt: uniform('f64'), step: uniform(Step), bodies: inout(Body) },
      ({ dt, step, bodies }) => {
        const { id, place, ticks } = bodies.get();
        bodies.set({
          id: id.add(step.by),
          place: place.add(step.speed.mul(dt)),
          ticks: ticks.add(step.ticks),
        });
      },
    );
    const bodies = engine.buffer(Body.pack(BODIES));
    engine.run(advance, BODIES.length, { dt: 0.1, step: STEP, bodies });
    const after = Body.unpack(await bodies.read());
    return {
      ids: Uint32Array.from(after, ({ id }) => id),
      places: Float64Array.from(after.flatMap(({ place }) => place)),
      ticks: BigUint64Array.from(after, ({ ticks }) => ticks),
    };
  },
  expected: () => ({
    ids: Uint32Array.from(BODIES, ({ id }) => id + STEP.by),
    places: Float64Array.from(
      BODIES.flatMap(({ place }) => place.map((x, k) => x + STEP.speed[k] * 0.1)),
    ),
    ticks: BigUint64Array.from(BODIES, ({ ticks }) => ticks + STEP.ticks),
  }),
});

export const SHARING_CASES: readonly Case[] = [scatters, workgroups, structs];
