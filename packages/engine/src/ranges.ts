/** Gives kernels parts of buffers, as if each part were a buffer of its own. */
import { u32 } from '@isobit/ir';
import { DeviceBuffer, wordRange } from './buffer.ts';
import type { Runner } from './runner.ts';

/** In words. A range that is written overlaps no other. */
export interface BufferRange {
  readonly buffer: DeviceBuffer<'u32'>;
  readonly start: number;
  readonly length: number;
  readonly isWritten: boolean;
  /** The kernel is also given the whole buffer, and cannot read one that it writes. */
  readonly isShared?: boolean;
}

/**
 * Calls `work` with a buffer for each range, which lasts until it returns. A range stays where it is
 * if the device can bind it there. Otherwise that range alone is copied out, and back if it is written.
 */
export function withRanges<R>(
  engine: Runner,
  ranges: readonly BufferRange[],
  work: (buffers: DeviceBuffer<'u32'>[]) => R,
): R {
  return engine.scope(() => {
    const inPlace = ranges.map((range) => viewOf(engine, range, ranges));
    const buffers = ranges.map(({ buffer, start, length }, k) => {
      if (inPlace[k]) return inPlace[k];
      const copy = engine.scratch(u32, length);
      engine.copy(buffer, copy, { from: start, length });
      return copy;
    });
    let result: R;
    try {
      result = work(buffers);
    } finally {
      // Fusion tells buffers apart by their allocations, and a part has another than its whole.
      const hasPart = inPlace.some((view, k) => view && view.lease !== ranges[k].buffer.lease);
      if (hasPart) engine.queue.fuser.forget();
    }
    ranges.forEach(({ buffer, start, isWritten }, k) => {
      if (isWritten && !inPlace[k]) engine.copy(buffers[k], buffer, { to: start });
    });
    return result;
  });
}

function viewOf(
  { queue }: Runner,
  range: BufferRange,
  all: readonly BufferRange[],
): DeviceBuffer<'u32'> | undefined {
  const { buffer, start, length } = range;
  wordRange(buffer, start, length);
  if (range.isShared) return undefined;
  const fellows = all.filter((other) => other.buffer.sharesMemoryWith(buffer));
  // One range of a buffer can always count as the only one, if the others stay out of its way.
  const longest = fellows.reduce((best, other) => (other.length > best.length ? other : best));
  const isContended = range !== longest && fellows.some(({ isWritten }) => isWritten);
  if (start === 0 && !isContended) return buffer.first(length);
  // A recorded swap would move the buffer from under its part.
  if (queue.isRecording) return undefined;
  const whole = queue.use(buffer.lease, 'a buffer');
  const allocation = queue.device.range?.(whole, start, length, isContended);
  if (!allocation) return undefined;
  const { anchor } = buffer.lease;
  const lease = { owner: queue, allocation, anchor, words: length, disposed: false };
  return new DeviceBuffer(lease, 'u32', length);
}
