/** A kernel's packed buffers, as the caller gives them. */
import { bytesOf, scalarOf, type BufferMemory, type HostBuffer, type Kernel } from '@isobit/ir';
import { refuse } from '../arguments.ts';
import { DeviceBuffer } from '../buffer.ts';
import { nameOf } from '../layouts.ts';
import type { Runner } from '../runner.ts';

const lanesIn = ({ packed }: HostBuffer, { byteLength }: DeviceBuffer): number =>
  Math.floor(byteLength / bytesOf(scalarOf(packed!)));

export function checkPackedBuffer(
  kernel: Kernel,
  memory: BufferMemory,
  host: HostBuffer,
  given: DeviceBuffer,
  invocations: number,
): DeviceBuffer {
  const { name, declared, mixed } = host;
  const [packed, scalar] = [host.packed!, scalarOf(given.type)];
  // A shader's halves often come as their bits.
  const isAlike = scalar === scalarOf(packed) ? !given.struct : declared && scalar[0] === 'u';
  if (!isAlike && !mixed)
    refuse(
      kernel,
      `"${name}" must be a buffer of ${packed}, not of ${nameOf(given.struct ?? given.type)}`,
    );
  const lanes = lanesIn(host, given);
  if (declared && lanes < declared.head)
    refuse(
      kernel,
      `"${name}" has ${given.byteLength} bytes, and its type takes ${2 * declared.head}`,
    );
  if (!declared && lanes % memory.stride !== 0)
    refuse(kernel, `"${name}" has ${lanes} numbers, which do not make whole elements of ${packed}`);
  const length = lanes / memory.stride;
  if (!declared && 'slot' in memory && length <= (invocations - 1) * memory.slot)
    refuse(kernel, `"${name}" has ${length} elements, too few for ${invocations} invocations`);
  return given;
}

/** A view with a word for each lane, as the kernel sees the buffer. Only its length means anything. */
export function viewOfLanes(
  runner: Runner,
  kernel: Kernel,
  memory: BufferMemory,
  host: HostBuffer,
  buffer: DeviceBuffer,
): DeviceBuffer {
  if (buffer.lease.isClamped && memory.access !== 'input' && !host.clamps) {
    runner.warnOnce(
      host,
      `kernel "${kernel.name}": "${host.name}" was made from a Uint8ClampedArray, but stores to it wrap. To clamp them, declare it with clamped(), as in clamped(${memory.access}(${host.packed}))`,
    );
  }
  const lanes = lanesIn(host, buffer);
  const { head = 0, element = 1 } = host.declared ?? {};
  const whole = element ? lanes - ((lanes - head) % element) : head;
  return new DeviceBuffer(buffer.lease, 'u32', whole);
}
