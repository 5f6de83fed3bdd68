/** Copies, fills and writes that start or end within a word. Their offsets and sizes are in words. */
import {
  bitsIn,
  inout,
  input,
  kernel,
  select,
  u32,
  uniform,
  variants,
  type NarrowScalar,
} from '@isobit/ir';
import { DeviceBuffer, type Lease } from '../buffer.ts';
import type { Runner } from '../runner.ts';

const spliceBytes = /* @__PURE__ */ variants(() =>
  kernel(
    'spliceBytes',
    {
      first: uniform(u32),
      size: uniform(u32),
      from: uniform(u32),
      source: input('u8'),
      bytes: inout('u8'),
    },
    ({ first, size, from, source, bytes }, i) => {
      const place = i.sub(first);
      return { bytes: select(place.lt(size), source.at(from.add(place)), bytes.get()) };
    },
  ),
);

function copyWords(
  { queue }: Runner,
  source: Lease,
  sourceOffset: number,
  target: Lease,
  offset: number,
  words: number,
): void {
  const ends = { source: queue.use(source, 'the source'), target: queue.use(target, 'the target') };
  if (words > 0) queue.push({ kind: 'copy', ...ends, sourceOffset, offset, words });
}

/** Takes out the words that it touches, since an invocation's slot lies at its own index. */
function splice(
  runner: Runner,
  source: Lease,
  from: number,
  target: Lease,
  to: number,
  size: number,
): void {
  if (size <= 0) return;
  const start = Math.floor(to);
  const words = runner.scratch(u32, Math.ceil(to + size) - start);
  copyWords(runner, target, start, words.lease, 0, words.length);
  runner.run(spliceBytes(), words.byteLength, {
    first: 4 * (to - start),
    size: 4 * size,
    from: 4 * from,
    source: new DeviceBuffer(source, 'u8', 4 * source.words),
    bytes: words.as('u8'),
  });
  copyWords(runner, words.lease, 0, target, start, words.length);
  words.dispose();
}

/** Gives `whole` the words that a range fills, and `part` what is left at each end. */
function byWords(
  target: Lease,
  offset: number,
  size: number,
  whole: (offset: number, words: number) => void,
  part: (offset: number, size: number) => void,
): void {
  // What follows a buffer's last lane in its word is never seen.
  const end = offset + size === target.words ? Math.ceil(offset + size) : offset + size;
  const [first, last] = [Math.ceil(offset), Math.floor(end)];
  if (first >= last) return part(offset, size);
  part(offset, first - offset);
  whole(first, last - first);
  part(last, end - last);
}

export function copyLanes(
  runner: Runner,
  source: Lease,
  from: number,
  target: Lease,
  to: number,
  size: number,
): void {
  const shift = from - to;
  const part = (offset: number, length: number): void =>
    splice(runner, source, offset + shift, target, offset, length);
  if (!Number.isInteger(shift)) return part(to, size);
  const whole = (offset: number, words: number): void =>
    copyWords(runner, source, offset + shift, target, offset, words);
  byWords(target, to, size, whole, part);
}

/** `bits` are those of one lane. */
export function fillLanes(
  runner: Runner,
  target: Lease,
  offset: number,
  size: number,
  scalar: NarrowScalar,
  bits: number,
): void {
  const value = bits * (bitsIn(scalar) === 8 ? 0x01010101 : 0x00010001);
  const allocation = runner.queue.use(target, 'the buffer to fill');
  const whole = (first: number, words: number): void =>
    runner.queue.push({ kind: 'fill', target: allocation, offset: first, words, value });
  byWords(target, offset, size, whole, (first, length) => {
    if (length <= 0) return;
    const pattern = runner.allocate(u32, 2, value);
    splice(runner, pattern.lease, 0, target, first, length);
    pattern.dispose();
  });
}

/** `words` hold the lanes from their start. */
export function writeLanes(
  runner: Runner,
  target: Lease,
  offset: number,
  size: number,
  words: Uint32Array,
): void {
  // This refuses what the engine would refuse of any write.
  runner.queue.write(target.allocation, 0, new Uint32Array(0));
  const source = runner.buffer(words);
  copyLanes(runner, source.lease, 0, target, offset, size);
  source.dispose();
}
