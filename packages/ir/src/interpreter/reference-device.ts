import {
  restrict,
  type Allocation,
  type Command,
  type Device,
  type DeviceInfo,
  type DeviceOptions,
  type ScatterCommand,
} from '../device.ts';
import { buffersOf, type Kernel } from '../nodes.ts';
import { evaluateOp } from '../ops.ts';
import { interpret, type InterpretedDispatch } from './interpret.ts';

interface HostAllocation extends Allocation {
  readonly data: Uint32Array;
}

/** Fresh memory holds this, so that code which assumes zeros is found out. */
const GARBAGE = 0xdeadbeef;

const INFO: DeviceInfo = {
  backend: 'cpu',
  adapter: 'reference interpreter',
  software: true,
  features: ['stores', 'atomics', 'workgroups', 'subgroups', 'tasks', 'scatter'],
  limits: {
    bufferBytes: 0x40000000,
    bindingBytes: 0x40000000,
    bindings: 1024,
    outputs: 1024,
    gridSide: 0x40000000,
    workgroupSize: 1024,
    workgroupBytes: 0x1000000,
  },
  target: { ieee: true, hasWideTypes: true, lacks: [] },
  threads: 1,
};

type Interpret = (kernel: Kernel, dispatch: InterpretedDispatch) => void;

const inReverse: Interpret = (kernel, dispatch) =>
  interpret(kernel, { ...dispatch, isReversed: true });

const dataOf = (allocation: Allocation): Uint32Array => (allocation as HostAllocation).data;

/**
 * The interpreter behind the device contract: what back ends are tested against. Never chosen for users.
 * It runs invocations in reverse, as a device may, so that whatever relies on their order is found out.
 */
export function referenceDevice(options: DeviceOptions = {}, run: Interpret = inReverse): Device {
  return {
    info: restrict({ ...INFO, threads: options.threads ?? 1 }, options),
    allocate: (words): HostAllocation => ({ words, data: new Uint32Array(words).fill(GARBAGE) }),
    free: (allocation) => void dataOf(allocation).fill(GARBAGE),
    write: (target, offset, data) => dataOf(target).set(data, offset),
    read: async (source, offset, words) => dataOf(source).slice(offset, offset + words),
    submit: (commands) => commands.forEach((command) => execute(command, run)),
    finish: async () => {},
    dispose: async () => {},
  };
}

function execute(command: Command, run: Interpret): void {
  switch (command.kind) {
    case 'fill':
      dataOf(command.target).fill(command.value, command.offset, command.offset + command.words);
      return;
    case 'copy': {
      const { source, sourceOffset, target, offset, words } = command;
      return dataOf(target).set(
        dataOf(source).subarray(sourceOffset, sourceOffset + words),
        offset,
      );
    }
    case 'scatter':
      return scatter(command);
    case 'dispatch': {
      const { kernel, count, uniforms } = command;
      const buffers = buffersOf(kernel).map(({ stride }, slot) => {
        const { allocation, length } = command.buffers[slot];
        return dataOf(allocation).subarray(0, length * stride);
      });
      const actual =
        typeof count === 'number'
          ? count
          : Math.min(dataOf(count.allocation)[count.index], count.max);
      return run(kernel, { count: actual, buffers, uniforms });
    }
  }
}

function scatter({ op, signed, stride, count, indices, values, target }: ScatterCommand): void {
  const type = signed ? 'i32' : 'u32';
  const words = dataOf(target.allocation);
  for (let record = 0; record < count; record++) {
    const index = dataOf(indices)[record];
    if (index >= target.length) continue;
    const value = [...dataOf(values).subarray(record * stride, (record + 1) * stride)];
    words.set(
      op === 'store' ? value : evaluateOp(op, [[words[index]], value], type, type),
      index * stride,
    );
  }
}
