import * as kit from '../kit.ts';

const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, UNIFORM, STORAGE, INDIRECT, QUERY_RESOLVE } = kit;
const COPIES = COPY_SRC | COPY_DST;
const USAGES = [
  STORAGE | COPIES,
  STORAGE | UNIFORM | COPIES,
  UNIFORM | COPIES,
  MAP_READ | COPY_DST,
  MAP_WRITE | COPY_SRC,
  STORAGE | COPIES | QUERY_RESOLVE,
];

export const having =
  (usage, least = 0) =>
  (buffer) =>
    (buffer.usage & usage) === usage && buffer.size >= least && !buffer.isMapped;

/** An offset and a size within `whole` bytes, of multiples of `step` and of four. */
export function rangeIn(s, whole, step = 4, least = 0) {
  const room = Math.max(whole - least, 0);
  const offset = s.chance(0.4) ? 0 : step * s.below(Math.floor(room / step) + 1);
  const size = least + 4 * s.below(Math.floor((room - offset) / 4) + 1);
  return [
    s.mostly(offset, offset + 2, offset + 4, whole + step),
    s.mostly(size, size + 2, whole + 4, 0),
  ];
}

export function createBuffer(s, usage = s.pick(USAGES)) {
  const size = s.mostly(s.pick([64, 256, 520, 1024, 1024, 2048]), 0, 6, 2 ** 28 + 4);
  const mappedAtCreation = size < 9999 && size % 4 === 0 && s.chance(0.5);
  const wanted = s.mostly(usage, 0, usage | MAP_READ, usage & ~COPY_DST, usage | MAP_WRITE);
  const buffer = s.create('buffer', 'createBuffer', { size, usage: wanted, mappedAtCreation });
  if (!buffer) return;
  // No range in a buffer that was too large to make is valid anyway.
  buffer.size = Math.min(size, 2048);
  if (mappedAtCreation) useMapping(s, buffer, 0, size, true);
}

export function createBuffers(s) {
  for (const usage of [...USAGES, ...USAGES.slice(0, 2)]) createBuffer(s, usage);
  // These alone hold counts, so that no dispatch is vast.
  for (const usage of [INDIRECT | COPIES, INDIRECT | STORAGE | COPIES])
    s.create('counts', 'createBuffer', { size: 32, usage });
}

function useMapping(s, buffer, start, length, writes) {
  const pieces = Array.from({ length: s.mostly(1, 2, 3) }, () => {
    const [offset, size] = s.chance(0.5) ? [0, length] : rangeIn(s, length, 8, 4);
    // Dawn's binding takes an empty range for a failure.
    const [fill, bytes] = [s.bytes(size), size || 4];
    const piece = s.call(buffer.object, 'getMappedRange', start + offset, bytes);
    if (!piece) return undefined;
    s.note('mapped', new Uint32Array(piece));
    if (writes) new Uint8Array(piece).set(fill);
    return piece;
  });
  buffer.isMapped = s.mostly(false, true);
  if (!buffer.isMapped) s.call(buffer.object, 'unmap');
  s.note('state', [buffer.object.mapState, ...pieces.map((piece) => piece?.byteLength)]);
}

export async function map(s) {
  const mode = s.pick([MAP_READ, MAP_WRITE]);
  const buffer = s.choose('buffer', having(mode));
  if (buffer.isMapped) return unmap(s, buffer);
  const [offset, size] = rangeIn(s, buffer.size, 8, 4);
  const mapping = s.call(buffer.object, 'mapAsync', s.mostly(mode, 0, 3), offset, size);
  await Promise.allSettled([mapping]);
  useMapping(s, buffer, offset, size, mode === MAP_WRITE);
}

export function unmap(s, buffer = s.choose('buffer')) {
  buffer.isMapped = false;
  s.call(buffer.object, 'unmap');
}

export function destroyBuffer(s) {
  if (!s.mostly(s.chance(0.2), true)) return;
  const buffer = s.choose('buffer');
  buffer.isDestroyed = true;
  s.call(buffer.object, 'destroy');
  createBuffer(s, buffer.usage);
}

export function writeBuffer(s) {
  const buffer = s.choose('buffer', having(COPY_DST));
  const [offset, size] = rangeIn(s, buffer.size);
  const Typed = s.pick([Uint8Array, Uint16Array, Uint32Array]);
  const [width, skipped] = [Typed.BYTES_PER_ELEMENT, s.below(4)];
  const data = new Typed(s.bytes(4 * Math.ceil(size / 4) + 12).buffer);
  const elements = s.mostly(Math.floor(size / width), data.length + 4);
  s.call(s.device.queue, 'writeBuffer', buffer.object, offset, data, skipped, elements);
}

export function writeCounts(s) {
  const counts = Uint32Array.from({ length: 8 }, () => s.mostly(1 + s.below(3), 0, 70_000));
  s.call(s.device.queue, 'writeBuffer', s.choose('counts').object, 0, counts);
}

export function copyBuffer(s, encoder) {
  const source = s.choose('buffer', having(COPY_SRC));
  const target = s.choose('buffer', (each) => each !== source && having(COPY_DST)(each));
  const [from, size] = rangeIn(s, Math.min(source.size, target.size));
  const [to] = rangeIn(s, target.size, 4, size);
  const args = s.chance(0.2) ? [target.object, size] : [from, target.object, to, size];
  s.call(encoder, 'copyBufferToBuffer', source.object, ...args);
}

export function clearBuffer(s, encoder) {
  const buffer = s.choose('buffer', having(COPY_DST));
  s.call(encoder, 'clearBuffer', buffer.object, ...rangeIn(s, buffer.size).slice(0, s.below(3)));
}

/** Timestamps differ between any two runs, so they are cleared once resolved. */
export function resolveQueries(s, encoder) {
  const [queries, buffer] = [s.choose('queries'), s.choose('buffer', having(QUERY_RESOLVE))];
  // Dawn resolves with a shader of its own, which it cannot bind to a tiny buffer.
  if (buffer.size < 8) return;
  const first = s.mostly(s.below(2), 4);
  const [count, offset] = [s.mostly(s.below(3), 5), s.mostly(0, 8, 256, 4096)];
  s.call(encoder, 'resolveQuerySet', queries.object, first, count, buffer.object, offset);
  s.call(encoder, 'clearBuffer', buffer.object, offset, 8 * count);
}

/** Logs what each buffer that can be read holds. */
export async function readAll(s) {
  const all = [...s.pools.buffer, ...s.pools.counts].filter((each) => !each.isDestroyed);
  const reads = all.map(async ({ object, size: bytes }) => {
    const size = bytes - (bytes % 4);
    s.call(object, 'unmap');
    const staging = s.device.createBuffer({ size: size + 4, usage: MAP_READ | COPY_DST });
    const encoder = s.device.createCommandEncoder();
    encoder.copyBufferToBuffer(object, 0, staging, 0, size);
    s.call(s.device.queue, 'submit', [s.call(encoder, 'finish')]);
    await staging.mapAsync(MAP_READ);
    const words = String(new Uint32Array(staging.getMappedRange()));
    staging.destroy();
    return words;
  });
  (await Promise.all(reads)).forEach((words, k) =>
    s.note(`contents of ${all[k].object.label}`, words),
  );
}
