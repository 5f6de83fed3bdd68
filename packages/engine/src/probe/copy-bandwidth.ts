import { LimitError, type Allocation, type Command, type Device } from '@isobit/ir';

/** Two of these outgrow most caches. */
const WORDS = 1 << 24;
const COPIES = 4;

/** Bytes a second that the fastest of a few copies reads and writes, or nothing if none fits. */
export async function copyBandwidth(device: Device): Promise<number | undefined> {
  const words = Math.min(WORDS, Math.floor(device.info.limits.bufferBytes / 4));
  const held: Allocation[] = [];
  let times: number[] = [];
  try {
    while (held.length < 2) held.push(device.allocate(words));
    const [source, target] = held;
    const fill: Command = { kind: 'fill', target: source, offset: 0, words, value: 1 };
    const copy: Command = { kind: 'copy', source, sourceOffset: 0, target, offset: 0, words };
    device.submit([fill, ...Array<Command>(COPIES).fill(copy)], (all) => (times = all.slice(1)));
    await device.finish();
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
  } finally {
    for (const allocation of held) device.free(allocation);
  }
  const measured = times.filter((milliseconds) => milliseconds > 0);
  return measured.length > 0 ? (8000 * words) / Math.min(...measured) : undefined;
}
