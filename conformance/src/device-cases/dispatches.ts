import {
  atomic,
  barrier,
  inout,
  input,
  invocationCount,
  kernel,
  localIndex,
  output,
  select,
  storage,
  subgroup,
  subgroupLane,
  subgroupShuffle,
  subgroupSize,
  u32,
  u32x2,
  u32x3,
  u32x4,
  uniform,
  variants,
  workgroupArray,
  type Readable,
  type OutputSlot,
} from '@isobit/ir';
import { expectWords, listOf, type DeviceCase } from './harness.ts';

const UNTOUCHED = 0xabcdef01;
const untouched = (length: number): Uint32Array => listOf(length, () => UNTOUCHED);

const addTo = variants(() =>
  kernel('addTo', { step: uniform(u32), x: input(u32), out: output(u32) }, ({ step, x }, i) => ({
    out: x.at(i).add(step),
  })),
);

const countUp = variants((slot: number) =>
  kernel('countUp', { out: output(u32, { slot }) }, ({ out }, i) => {
    for (let k = 1; k < slot; k++) out.set(i.mul(slot).add(k), k);
    if (slot === 1) out.set(i.add(invocationCount()));
  }),
);

function countsCase(slot: number, onDevice: boolean): DeviceCase {
  return {
    name: `a count on the ${onDevice ? 'device' : 'host'} fills slots of ${slot} and no more`,
    async run(rig) {
      for (const asked of [0, 1, 2, 5, 64, 257, 2500, 0xffffffff]) {
        const count = Math.min(asked, 2600);
        const out = rig.upload(untouched(2603 * slot));
        const held = { allocation: rig.upload([9, 9, 9, 9, 9, asked]), index: 5, max: 2600 };
        rig.run(countUp(slot), onDevice ? held : count, [out]);
        const written = (k: number): number => (slot === 1 ? k + count : k % slot && k);
        await rig.expect(
          out,
          listOf(out.words, (k) => (k < count * slot ? written(k) : UNTOUCHED)),
        );
      }
    },
  };
}

export const dispatchCases: readonly DeviceCase[] = [
  ...[1, 3, 4].flatMap((slot) => [countsCase(slot, false), countsCase(slot, true)]),
  {
    name: 'a binding that is shorter than its allocation, or empty, hides the rest',
    async run(rig) {
      const x = rig.upload([1, 2, 3, 4, 5, 6, 7]);
      for (const [seen, kept] of [
        [3, 6],
        [0, 5],
        [7, 0],
      ]) {
        const out = rig.upload(untouched(7));
        rig.run(
          addTo(),
          7,
          [
            { allocation: x, length: seen },
            { allocation: out, length: kept },
          ],
          [10],
        );
        await rig.expect(
          out,
          listOf(7, (k) => (k >= kept ? UNTOUCHED : k < seen ? k + 11 : 10)),
        );
      }
    },
  },
  {
    name: 'commands run in order, and a replay takes the uniforms as they then are',
    async run(rig) {
      const [a, b] = [rig.upload([1, 2, 3, 4, 5]), rig.upload(untouched(5))];
      const there = rig.dispatch(addTo(), 5, [a, b], [10]);
      const commands = [
        there,
        { ...there, buffers: there.buffers.toReversed(), uniforms: Uint32Array.of(100) },
      ];
      rig.device.submit(commands);
      there.uniforms[0] = 1000;
      rig.device.submit(commands);
      there.uniforms[0] = 0;
      await rig.expect(a, [1211, 1212, 1213, 1214, 1215]);
    },
  },
  {
    name: 'a kernel sets the count of the next in the same submission',
    async run(rig) {
      const [held, out] = [rig.upload([0]), rig.upload(untouched(6))];
      const first = rig.dispatch(addTo(), 1, [rig.upload([1]), held], [2]);
      const second = rig.dispatch(countUp(1), { allocation: held, index: 0, max: 6 }, [out]);
      rig.device.submit([first, second]);
      await rig.expect(out, [3, 4, 5, UNTOUCHED]);
      first.uniforms[0] = 4;
      rig.device.submit([first, second]);
      await rig.expect(out, [5, 6, 7, 8, 9, UNTOUCHED]);
    },
  },
  {
    name: 'an inout buffer is updated in place, again and again',
    async run(rig) {
      const turn = kernel('turn', { v: inout(u32x3) }, ({ v }) => ({
        v: u32x3(v.get().y, v.get().z, v.get().x.add(1)),
      }));
      const v = rig.upload(listOf(9000, (k) => k));
      const command = rig.dispatch(turn, 2999, [v]);
      rig.device.submit([command, command, command]);
      await rig.expect(
        v,
        listOf(9000, (k) => (k < 8997 ? k + 1 : k)),
      );
    },
  },
  {
    name: 'uniforms of every width arrive unpadded',
    async run(rig) {
      const parameters = {
        a: uniform(u32),
        b: uniform(u32x3),
        c: uniform(u32x2),
        d: uniform(u32x4),
      };
      const echo = kernel(
        'echo',
        { ...parameters, out: output(u32, { slot: 10 }) },
        ({ a, b, c, d, out }) => {
          [a, b, c, d].forEach((value, k) => out.set(value, [0, 1, 4, 6][k]));
        },
      );
      const [out, words] = [rig.upload(untouched(10)), listOf(10, (k) => 0xfffffff0 + k)];
      rig.run(echo, 1, [out], [...words]);
      await rig.expect(out, words);
    },
  },
  {
    name: 'a kernel reads 20 buffers, one of them twice, and writes 10',
    async run(rig) {
      const entries = [
        ...Array.from({ length: 20 }, (_, k) => [`x${k}`, input(u32)]),
        ...Array.from({ length: 10 }, (_, k) => [`y${k}`, output(u32)]),
      ];
      const wide = kernel('wide', Object.fromEntries(entries), (handles, i) => {
        const x = (k: number): Readable<'u32'> => handles[`x${k}`] as Readable<'u32'>;
        for (let k = 0; k < 10; k++) {
          (handles[`y${k}`] as OutputSlot<'u32'>).set(
            x(k)
              .at(i)
              .mul(1000)
              .add(x(k + 10).at(i)),
          );
        }
      });
      const xs = Array.from({ length: 19 }, (_, k) => rig.upload(listOf(6, (i) => 10 * k + i)));
      const ys = Array.from({ length: 10 }, () => rig.upload(untouched(6)));
      rig.run(wide, 6, [...xs, xs[0], ...ys]);
      for (const [k, y] of ys.entries()) {
        await rig.expect(
          y,
          listOf(6, (i) => 1000 * (10 * k + i) + 10 * ((k + 10) % 19) + i),
        );
      }
    },
  },
  {
    name: 'unaligned vectors are read from anywhere in a large buffer',
    async run(rig) {
      const size = 10_007;
      const gather = kernel('gather', { x: input(u32), out: output(u32x3) }, ({ x }, i) => ({
        out: x.vectorAt(i.mul(4093).rem(x.length.add(2)), 3),
      }));
      const [x, out] = [rig.upload(listOf(size, (k) => k + 1)), rig.upload(untouched(3 * 4000))];
      rig.run(gather, 4000, [x, out]);
      const source = (k: number): number => ((Math.floor(k / 3) * 4093) % (size + 2)) + (k % 3);
      await rig.expect(
        out,
        listOf(out.words, (k) => (source(k) < size ? source(k) + 1 : 0)),
      );
    },
  },
  {
    name: 'free stores and atomics reach all of a large buffer',
    needs: ['stores', 'atomics'],
    async run(rig) {
      const size = 9001;
      const spread = kernel(
        'spread',
        { out: storage(u32), sums: atomic(u32) },
        ({ out, sums }, i) => {
          out.put(i.mul(7).rem(size), i);
          sums.update('add', i.rem(3).mul(4000), i);
        },
      );
      const [out, sums] = [rig.upload(untouched(size)), rig.upload(new Uint32Array(size))];
      rig.run(spread, size, [out, sums]);
      const [placed, totals] = [new Uint32Array(size), new Uint32Array(size)];
      for (let i = 0; i < size; i++) {
        placed[(7 * i) % size] = i;
        totals[(i % 3) * 4000] += i;
      }
      await rig.expect(out, placed);
      await rig.expect(sums, totals);
    },
  },
  {
    name: 'whole workgroups run, each with zeroed memory of its own',
    needs: ['workgroups'],
    async run(rig) {
      const mirror = kernel(
        'mirror',
        { out: output(u32) },
        (_, i) => {
          const tile = workgroupArray(u32, 16);
          tile.put(localIndex(), tile.at(localIndex()).add(i));
          barrier();
          return { out: tile.at(localIndex().xor(15)) };
        },
        { workgroupSize: 16 },
      );
      const out = rig.upload(untouched(700));
      rig.run(mirror, 650, [out]);
      await rig.expect(
        out,
        listOf(700, (k) => (k < 656 ? k ^ 15 : UNTOUCHED)),
      );
    },
  },
  {
    name: 'subgroup operations agree with one another',
    needs: ['workgroups', 'subgroups'],
    async run(rig) {
      const agree = kernel(
        'agree',
        { out: output(u32x4) },
        () => {
          const [lane, size] = [subgroupLane(), subgroupSize()];
          const checks = [
            subgroup('add', u32(3).add(lane.mul(2))).eq(size.mul(size.add(2))),
            subgroup('exclusiveAdd', lane.mul(2).add(1)).eq(lane.mul(lane)),
            subgroup('max', lane)
              .sub(subgroup('min', lane.add(5)))
              .eq(size.sub(6)),
            subgroupShuffle(lane.mul(7), lane.add(1)).eq(lane.add(1).rem(size).mul(7)),
          ];
          return { out: u32x4(...checks.map((holds) => select(holds, u32(1), 0))) };
        },
        { workgroupSize: 128 },
      );
      const out = rig.upload(untouched(1024));
      rig.run(agree, 256, [out]);
      await rig.expect(
        out,
        listOf(1024, () => 1),
      );
    },
  },
  {
    name: 'each command is timed before finish resolves',
    needs: ['timestamps'],
    async run(rig) {
      const command = rig.dispatch(countUp(1), 9, [rig.upload(untouched(9))]);
      let times: number[] = [];
      rig.device.submit([command, command], (milliseconds) => (times = milliseconds));
      await rig.device.finish();
      expectWords(
        times.map((time) => Number(time >= 0)),
        [1, 1],
      );
    },
  },
];
