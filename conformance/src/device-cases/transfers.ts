import type { Command, ScatterCommand } from '@isobit/ir';
import { Dice } from '../dice.ts';
import { expectWords, listOf, type DeviceCase } from './harness.ts';

/** Random ranges at odd offsets, mirrored on the host. */
function rangesCase(size: number): DeviceCase {
  return {
    name: `write, fill, copy and read any range of ${size} words`,
    async run(rig) {
      const dice = new Dice(size);
      const mirrors = [dice.words(size), dice.words(size)];
      const allocations = mirrors.map((words) => rig.upload(words));
      for (let round = 0; round < 24; round++) {
        const side = dice.below(2);
        const [target, mirror] = [allocations[side], mirrors[side]];
        const words = round < 3 ? 0 : 1 + dice.below(dice.oneIn(2) ? size : Math.min(size, 9));
        const [offset, sourceOffset] = [0, 0].map(() => dice.below(size - words + 1));
        if (round % 3 === 0) {
          const data = dice.words(words + 1).subarray(1);
          rig.device.write(target, offset, data);
          mirror.set(data, offset);
          data.fill(0);
        } else if (round % 3 === 1) {
          const value = dice.word();
          rig.device.submit([{ kind: 'fill', target, offset, words, value }]);
          mirror.fill(value, offset, offset + words);
        } else {
          const source = allocations[1 - side];
          rig.device.submit([{ kind: 'copy', source, sourceOffset, target, offset, words }]);
          mirror.set(mirrors[1 - side].subarray(sourceOffset, sourceOffset + words), offset);
        }
        await rig.expect(target, mirror.subarray(sourceOffset, sourceOffset + words), sourceOffset);
        await rig.expect(target, mirror);
      }
    },
  };
}

function scatterCase(
  op: ScatterCommand['op'],
  signed: boolean,
  stride: number,
  length: number,
): DeviceCase {
  return {
    name: `scatter ${op} of ${signed ? 'i32' : 'u32'}x${stride} into ${length} elements`,
    needs: ['scatter'],
    async run(rig) {
      const dice = new Dice(length + stride);
      const count = 3 * length + 2;
      const indices = listOf(count + 2, () =>
        dice.oneIn(9) ? dice.pick([0x40000000, 0xffffffff]) : dice.below(length + 2),
      );
      // Keys that differ only in their low or high bits catch a comparison of fewer than 32.
      const drawKey = (): number => dice.word() & dice.pick([0xffffffff, 0x80000003, 0xff0000ff]);
      const values = listOf(indices.length * stride, drawKey);
      const expected = listOf((length + 1) * stride, drawKey);
      const target = { allocation: rig.upload(expected), length };
      const records = { indices: rig.upload(indices), values: rig.upload(values) };
      rig.device.submit([{ kind: 'scatter', op, signed, stride, count, target, ...records }]);

      const rank = (word: number): number => (signed ? word | 0 : word) * (op === 'min' ? -1 : 1);
      indices.subarray(0, count).forEach((index, record) => {
        if (index >= length || (op !== 'store' && rank(values[record]) < rank(expected[index])))
          return;
        expected.set(values.subarray(record * stride, (record + 1) * stride), index * stride);
      });
      await rig.expect(target.allocation, expected);
    },
  };
}

export const transferCases: readonly DeviceCase[] = [
  ...[1, 37, 9001].map(rangesCase),
  {
    name: 'every bit pattern of a float survives a copy',
    async run(rig) {
      const words = [0x7fc00001, 0x7f800001, 0xffffffff, 0x80000000, 1, 0x807fffff, 0x7f800000];
      const [source, target] = [rig.upload(words), rig.upload(words.map(() => 0))];
      rig.device.submit([{ kind: 'copy', source, sourceOffset: 0, target, offset: 0, words: 7 }]);
      await rig.expect(target, words);
    },
  },
  {
    name: 'a read sees earlier work and not later work',
    async run({ device }) {
      const target = device.allocate(5);
      const fill = (value: number): Command => ({
        kind: 'fill',
        target,
        offset: 0,
        words: 5,
        value,
      });
      device.submit([fill(1), fill(2)]);
      const first = device.read(target, 0, 5);
      device.write(target, 1, Uint32Array.of(7));
      const second = device.read(target, 0, 3);
      device.submit([fill(3)]);
      device.free(target);
      expectWords(await first, [2, 2, 2, 2, 2]);
      expectWords(await second, [2, 7, 2]);
      const { buffer } = await second;
      if (!(buffer instanceof ArrayBuffer) || buffer.byteLength !== 12) {
        throw new Error('a read must give an unshared buffer of exactly its size');
      }
    },
  },
  {
    name: 'submitted commands still see memory that is then freed',
    async run(rig) {
      const [source, target] = [rig.device.allocate(3), rig.upload([0, 0, 0])];
      rig.device.write(source, 0, Uint32Array.of(4, 5, 6));
      rig.device.submit([{ kind: 'copy', source, sourceOffset: 0, target, offset: 0, words: 3 }]);
      rig.device.free(source);
      rig.upload([9, 9, 9]);
      await rig.expect(target, [4, 5, 6]);
    },
  },
  ...[1, 2, 3, 4].map((stride) => scatterCase('store', false, stride, 11)),
  scatterCase('store', false, 3, 1500),
  scatterCase('min', false, 1, 1500),
  scatterCase('min', true, 1, 41),
  scatterCase('max', false, 1, 41),
  scatterCase('max', true, 1, 41),
];
