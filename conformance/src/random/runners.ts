import {
  buffersOf,
  interpret,
  lower,
  type Allocation,
  type Device,
  type LowerOptions,
} from '@isobit/ir';
import type { Program } from './program.ts';

/** Runs a program, and gives each buffer's contents afterwards. */
export type Runner = (program: Program) => Uint32Array[] | Promise<Uint32Array[]>;

/** Words allocated past each binding, which a kernel must neither see nor change. */
const FENCE = [0xfe9ce001, 0xfe9ce002, 0xfe9ce003];

export function runInterpreted({ kernel, count, buffers, uniforms }: Program): Uint32Array[] {
  const copies = buffers.map((words) => words.slice());
  interpret(kernel, { count, buffers: copies, uniforms });
  return copies;
}

export function deviceRunner(device: Device, options: LowerOptions = {}): Runner {
  return async ({ kernel, count, deviceCount, buffers, uniforms }) => {
    const allocations: Allocation[] = [];
    const upload = (words: Iterable<number>): Allocation => {
      const data = Uint32Array.from([...words, ...FENCE]);
      const allocation = device.allocate(data.length);
      allocations.push(allocation);
      device.write(allocation, 0, data);
      return allocation;
    };
    try {
      const bindings = buffersOf(kernel).map(({ stride }, slot) => ({
        allocation: upload(buffers[slot]),
        length: buffers[slot].length / stride,
      }));
      device.submit([
        {
          kind: 'dispatch',
          kernel: lower(kernel, device.info.target, options),
          count: deviceCount
            ? { allocation: upload([0, deviceCount.word]), index: 1, max: deviceCount.max }
            : count,
          buffers: bindings,
          uniforms,
        },
      ]);
      const results = await Promise.all(
        bindings.map(({ allocation }) => device.read(allocation, 0, allocation.words)),
      );
      // A broken fence is left on, so that it shows as a difference.
      return results.map((words, slot) => {
        const end = buffers[slot].length;
        return FENCE.every((word, k) => words[end + k] === word) ? words.subarray(0, end) : words;
      });
    } finally {
      for (const allocation of allocations) device.free(allocation);
    }
  };
}
