import { disposeBuffers, type Engine } from '@isobit/engine';
import {
  buffersOf,
  fromWords,
  interpret,
  lower,
  scalarOf,
  wordsOf,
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

/** Through an engine, which also lowers collectives. */
export function engineRunner(engine: Engine): Runner {
  return async ({ kernel, count, deviceCount, buffers, uniforms }) => {
    const args: Record<string, unknown> = {};
    const packed = [...uniforms];
    for (const { name, type } of kernel.uniforms) {
      args[name] = fromWords(scalarOf(type), packed.splice(0, wordsOf(type)));
    }
    const uploads = buffersOf(kernel).map(({ name, type }, slot) => {
      // Padded elements need not make a whole number of the host's.
      const spare = (wordsOf(type) - (buffers[slot].length % wordsOf(type))) % wordsOf(type);
      const upload = engine.buffer(
        Uint32Array.from([...buffers[slot], ...Array<number>(spare).fill(FENCE[0])]),
      );
      args[name] = upload.as(type);
      return upload;
    });
    const held = engine.buffer(Uint32Array.of(0, deviceCount?.word ?? 0));
    try {
      engine.run(
        kernel,
        deviceCount ? { buffer: held, index: 1, max: deviceCount.max } : count,
        args,
      );
      return await Promise.all(uploads.map((upload, slot) => upload.read(0, buffers[slot].length)));
    } finally {
      disposeBuffers(held, uploads);
    }
  };
}
