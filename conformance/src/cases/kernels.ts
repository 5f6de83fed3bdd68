/** What a kernel does besides arithmetic: memory, control flow, collectives and workgroups. */
import {
  atomic,
  barrier,
  breakLoop,
  collective,
  continueLoop,
  exit,
  f32,
  i32,
  inout,
  input,
  kernel,
  localArray,
  localIndex,
  loopWhile,
  output,
  range,
  subgroup,
  subgroupLane,
  u32,
  u32x3,
  variable,
  when,
  workgroupArray,
  workgroupAtomics,
  type CollectiveOp,
} from '@isobit/ir';
import golden from '../../golden/kernels.json' with { type: 'json' };
import { Dice } from '../dice.ts';
import { defineCase, type Area, type Case } from '../suite/case.ts';

const listOf = (length: number, word: (index: number) => number): Uint32Array =>
  Uint32Array.from({ length }, (_, index) => word(index));

const COMBINE: Record<CollectiveOp, (earlier: number, value: number) => number> = {
  add: (a, b) => a + b,
  min: Math.min,
  max: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  store: (_, b) => b,
};

function memoryAccess(): Case {
  const [size, count] = [20_003, 700];
  const data = new Dice(1).words(size);
  const places = listOf(
    count,
    (k) => [size - 2, size, 0x40000000, 0xffffffff, 16383][k] ?? (k * 7919) % size,
  );
  const parameters = {
    x: input(u32),
    at: input(u32),
    out: output(u32x3),
    state: inout(u32, { slot: 2 }),
  };
  const gather = kernel('gather', parameters, ({ x, at, out, state }, i) => {
    out.set(x.vectorAt(at.at(i), 3));
    state.set(state.get(i.and(3)).add(1), i.rem(3));
  });
  return defineCase({
    name: 'unaligned and out-of-range access, under a count on the device',
    async run(engine) {
      const held = { buffer: engine.buffer(Uint32Array.of(count - 5)), max: count };
      const buffers = {
        x: engine.buffer(data),
        at: engine.buffer(places),
        state: engine.buffer(data.slice(0, 2 * count)),
      };
      const { out, state } = engine.run(gather, held, buffers);
      return { out: await out.read(), state: await state.read() };
    },
    expected() {
      const [out, state] = [new Uint32Array(3 * count), data.slice(0, 2 * count)];
      for (let i = 0; i < count - 5; i++) {
        out.set(data.subarray(places[i], places[i] + 3), 3 * i);
        if (i % 3 < 2) state[2 * i + (i % 3)] = (i % 4 < 2 ? data[2 * i + (i % 4)] : 0) + 1;
      }
      return { out, state };
    },
  });
}

function controlFlow(): Case {
  const walk = kernel('walk', { out: output(u32) }, ({ out }, i) => {
    const squares = localArray(u32, 64);
    range(0, 64, (k) => squares.put(k, k.mul(k).add(1)));
    const [n, sum] = [variable(i), variable(u32(0))];
    loopWhile(
      () => n.gt(0),
      () => {
        n.set(n.mul(2).div(3));
        when(n.eq(13), exit);
        range(0, n.and(7), (k) => {
          when(k.eq(2), continueLoop);
          when(k.add(i).rem(11).eq(0), breakLoop);
          sum.set(sum.mul(3).add(squares.at(n.add(k))));
        });
      },
    );
    out.set(sum);
  });
  function walked(i: number): number {
    let sum = 0;
    for (let n = i; n > 0;) {
      n = Math.floor((2 * n) / 3);
      if (n === 13) return 0;
      for (let k = 0; k < n % 8 && (k === 2 || (k + i) % 11 !== 0); k++) {
        if (k !== 2) sum = (3 * sum + (n + k < 64 ? (n + k) * (n + k) + 1 : 0)) >>> 0;
      }
    }
    return sum;
  }
  return defineCase({
    name: 'loops that diverge, over a local array',
    run: async (engine) => ({ sums: await engine.run(walk, 301, {}).out.read() }),
    expected: () => ({ sums: listOf(301, walked) }),
  });
}

function collectiveCase(op: CollectiveOp): Case {
  const [count, bins] = [150, 97];
  const words = new Int32Array(new Dice(op.length).words(count + bins).buffer);
  const [values, first] = [words.subarray(0, count), words.subarray(count)];
  const parameters = { x: input(i32), target: collective(i32, op, { emits: 2 }) };
  const spread = kernel('spread', parameters, ({ x, target }, i) =>
    range(0, i.and(3).min(2), (k) => target.emit(i.mul(k.add(5)).rem(bins + 3), x.at(i.sub(k)))),
  );
  return defineCase({
    name: `collective ${op}`,
    async run(engine) {
      const { target } = engine.run(spread, count, {
        x: engine.buffer(values),
        target: engine.buffer(first),
      });
      return { target: await target.read() };
    },
    expected() {
      const target = first.slice();
      for (let i = 0; i < count; i++) {
        for (let k = 0; k < Math.min(i % 4, 2); k++) {
          const bin = (i * (k + 5)) % (bins + 3);
          if (bin < bins) target[bin] = COMBINE[op](target[bin], values[i - k]);
        }
      }
      return { target };
    },
  });
}

const GROUP = 64;
const groupSum = (data: Uint32Array, i: number): number =>
  data.subarray(i - (i % GROUP), i - (i % GROUP) + GROUP).reduce((sum, word) => sum + word, 0);

function workgroupsCase(): Case {
  const data = new Dice(2).words(3 * GROUP);
  const parameters = { x: input(u32), out: output(u32x3), cells: atomic(u32) };
  const share = kernel(
    'share',
    parameters,
    ({ x, cells }, i) => {
      const [tile, total] = [workgroupArray(u32, GROUP), workgroupAtomics(u32, 1)];
      tile.put(localIndex(), x.at(i));
      total.update('add', 0, x.at(i));
      barrier();
      cells.compareExchange(i, cells.update('exchange', i, i).and(1), 7);
      return { out: u32x3(tile.at(localIndex().xor(GROUP - 1)), total.at(0), cells.at(i)) };
    },
    { workgroupSize: GROUP },
  );
  return defineCase({
    name: 'workgroup memory, barriers and atomics',
    async run(engine) {
      const { out } = engine.run(share, data.length, {
        x: engine.buffer(data),
        cells: engine.allocate(u32, data.length, 1),
      });
      return { out: await out.read() };
    },
    expected: () => ({
      out: Uint32Array.from(
        [...data.keys()].flatMap((i) => [
          data[i ^ (GROUP - 1)],
          groupSum(data, i),
          i === 1 ? 7 : i,
        ]),
      ),
    }),
  });
}

function floatEmitsCase(): Case {
  const [dice, size] = [new Dice(4), 37];
  // Within these exponents a double holds each sum exactly.
  const values = new Float32Array(listOf(900, () => dice.floatBits(-8, 8)).buffer);
  const deposit = kernel(
    'deposit',
    {
      x: input(f32),
      add: collective(f32, 'add'),
      min: collective(f32, 'min'),
      max: collective(f32, 'max'),
    },
    ({ x, ...targets }, i) =>
      Object.values(targets).forEach((target) => target.emit(i.rem(size + 1), x.at(i))),
  );
  const expectedOf = (op: CollectiveOp): Float32Array =>
    Float32Array.from({ length: size }, (_, cell) =>
      values.filter((_value, i) => i % (size + 1) === cell).reduce((a, b) => COMBINE[op](a, b), 1),
    );
  return defineCase({
    name: 'emits of floats',
    async run(engine) {
      const [add, min, max] = [0, 1, 2].map(() => engine.allocate(f32, size, 1));
      engine.run(deposit, values.length, { x: engine.buffer(values), add, min, max });
      return { add: await add.read(), min: await min.read(), max: await max.read() };
    },
    expected: () => ({ add: expectedOf('add'), min: expectedOf('min'), max: expectedOf('max') }),
  });
}

function subgroupsCase(): Case {
  const data = new Dice(3).words(2 * GROUP);
  const total = kernel(
    'total',
    { x: input(u32), out: output(u32) },
    ({ x }, i) => {
      const [sum, partial] = [workgroupAtomics(u32, 1), subgroup('add', x.at(i))];
      when(subgroupLane().eq(0), () => sum.update('add', 0, partial));
      barrier();
      return { out: sum.at(0) };
    },
    { workgroupSize: GROUP },
  );
  return defineCase({
    name: 'subgroup sums',
    run: async (engine) => ({
      out: await engine.run(total, data.length, { x: engine.buffer(data) }).out.read(),
    }),
    expected: () => ({ out: listOf(data.length, (i) => groupSum(data, i)) }),
  });
}

export const kernels: Area = {
  name: 'kernels',
  golden,
  cases: () => [
    memoryAccess(),
    controlFlow(),
    ...(Object.keys(COMBINE) as CollectiveOp[]).map(collectiveCase),
    floatEmitsCase(),
    workgroupsCase(),
    subgroupsCase(),
  ],
};
