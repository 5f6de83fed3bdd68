import { COPY_DST, COPY_SRC } from '../kit.ts';
import { having } from './buffers.ts';

/** With the bytes of a texel. Copies keep the bits of these. */
const BYTES = {
  r8uint: 1,
  rg8uint: 2,
  rgba8uint: 4,
  r32uint: 4,
  rgba16uint: 8,
  rgba32uint: 16,
  rgba8unorm: 4,
  'rgba8unorm-srgb': 4,
  bgra8unorm: 4,
  depth16unorm: 2,
  stencil8: 1,
};
const [COPIES, SAMPLED, STORED, DRAWN] = [3, 4, 8, 16];

const canStore = (format) => /^(rgba(8|16|32)uint|r32uint|rgba8unorm)$/.test(format);

export function createTexture(
  s,
  format = s.pick(Object.keys(BYTES)),
  shape = s.pick([0, 1, 2, 3]),
) {
  const [dimension, size, levels] = [
    ['2d', [4, 3, 3], 2],
    ['2d', [5, 4, 1], 3],
    ['3d', [3, 2, 2], 2],
    ['1d', [7, 1, 1], 1],
  ][/depth|stencil/.test(format) ? shape % 2 : shape];
  const usage = COPIES | SAMPLED | (canStore(format) ? STORED : 0);
  const descriptor = {
    format: s.mostly(format, 'depth24plus', 'depth32float', 'depth24plus-stencil8', 'rgb9e5ufloat'),
    dimension: s.mostly(dimension, '1d', '2d', '3d'),
    size: s.mostly(size, [0, 1, 1], [4, 4, 6], [1, 1, 3000]),
    mipLevelCount: s.mostly(levels, 0, 4),
    sampleCount: s.mostly(1, 2, 4),
    usage: s.mostly(usage, 0, COPIES, usage | STORED, usage | DRAWN),
    viewFormats: s.mostly([], ['rgba8unorm-srgb']),
  };
  s.create('texture', 'createTexture', descriptor, { bytes: BYTES[descriptor.format] ?? 4 });
}

export function createTextures(s) {
  for (const format of ['r32uint', 'r32uint', 'rgba8uint', 'rgba8unorm'])
    createTexture(s, format, 0);
  createTexture(s);
  for (const texture of s.pools.texture) writeTexture(s, texture);
}

export function destroyTexture(s) {
  if (!s.mostly(false, true)) return;
  const texture = s.choose('texture');
  texture.isDestroyed = true;
  s.call(texture.object, 'destroy');
}

const sizeAt = ({ size, dimension }, level) =>
  size.map((side, axis) => (axis === 2 && dimension !== '3d' ? side : Math.max(side >> level, 1)));

/** One end of a copy, and its size, unless that is given. */
function regionIn(s, texture, given) {
  const mipLevel = s.mostly(given ? 0 : s.below(texture.mipLevelCount), 5);
  const isWhole = s.mostly(/depth|stencil/.test(texture.format), false);
  const whole = sizeAt(texture, mipLevel);
  const size =
    given ??
    whole.map((side, axis) => (isWhole && axis < 2 ? side : s.mostly(1 + s.below(side), 0)));
  const origin = whole.map((side, axis) =>
    s.mostly(s.below(Math.max(side - size[axis], 0) + 1), side),
  );
  const aspect = s.mostly('all', 'depth-only', 'stencil-only');
  return [{ texture: texture.object, mipLevel, origin, aspect }, size];
}

export function writeTexture(s, texture = s.choose('texture')) {
  const [end, size] = regionIn(s, texture);
  const [offset, row, rows] = [
    s.below(4),
    size[0] * texture.bytes + s.below(4),
    size[1] + s.below(2),
  ];
  const layout = {
    offset,
    bytesPerRow: s.mostly(row, undefined, 0),
    rowsPerImage: s.mostly(rows, undefined, 0),
  };
  const length = offset + row * rows * size[2];
  s.call(s.device.queue, 'writeTexture', end, s.bytes(s.mostly(length, length >> 1)), layout, size);
}

export function copyWithBuffer(s, encoder) {
  const [texture, isUpload] = [s.choose('texture'), s.chance(0.5)];
  const [end, size] = regionIn(s, texture);
  const least = 256 * size[1] * size[2];
  const buffer = s.choose('buffer', having(isUpload ? COPY_SRC : COPY_DST, least));
  if (s.mostly(buffer.size < least, false)) return;
  const step = /depth|stencil/.test(texture.format) ? 4 : texture.bytes;
  const bytes = {
    buffer: buffer.object,
    offset: s.mostly(step * s.below(8), 1, 2048),
    bytesPerRow: s.mostly(256, 128, undefined),
    rowsPerImage: s.mostly(size[1], undefined, 0),
  };
  if (isUpload) s.call(encoder, 'copyBufferToTexture', bytes, end, size);
  else s.call(encoder, 'copyTextureToBuffer', end, bytes, size);
}

export function copyTexture(s, encoder) {
  const source = s.choose('texture');
  const target = s.choose(
    'texture',
    (each) => each.format === source.format && String(each.size) === String(source.size),
  );
  const [from, size] = regionIn(s, source);
  if (s.mostly(source === target && from.mipLevel === 0, false)) return;
  s.call(encoder, 'copyTextureToTexture', from, regionIn(s, target, size)[0], size);
}

/** A view or sampler for a slot of a shader's, away from what the dispatch has `taken`. */
export function handleFor(s, slot, taken) {
  if (slot.sampler) {
    const wishes = s.mostly(
      {},
      { magFilter: 'linear' },
      { compare: 'less' },
      { lodMinClamp: 40 },
      { maxAnisotropy: 2 },
    );
    return s.create('sampler', 'createSampler', {
      ...wishes,
      addressModeU: s.pick(['repeat', 'mirror-repeat']),
    }).object;
  }
  const format = slot.storageTexture?.format ?? slot.format;
  const texture = s.choose('texture', (each) => each.format === format && each.size[2] === 3);
  const free = [0, 1].filter(
    (level) => !taken.some((each) => each.texture === texture && each.level === level),
  );
  const level = s.mostly(s.pick(free), 0, 2);
  taken.push({ texture, level, end: Infinity, buffer: {} });
  const { viewDimension = '2d' } = slot.storageTexture ?? slot.texture;
  const descriptor = {
    dimension: s.mostly(viewDimension, undefined, '2d', 'cube', '3d'),
    baseMipLevel: level,
    mipLevelCount: s.mostly(1, undefined, 0),
    baseArrayLayer: s.mostly(s.below(3), 3),
    arrayLayerCount: s.mostly(undefined, 0, 2),
    format: s.mostly(undefined, 'rgba8unorm-srgb'),
    usage: s.mostly(0, SAMPLED, STORED, DRAWN),
    aspect: s.mostly('all', 'depth-only'),
  };
  return s.mostly(
    s.create('view', 'createView', descriptor, {}, texture.object).object,
    texture.object,
  );
}

/** Copies each level into a new buffer, whose contents are compared with the others'. */
export function copyAllOut(s) {
  for (const texture of s.pools.texture) {
    for (let mipLevel = 0; mipLevel < texture.mipLevelCount; mipLevel++) {
      const size = sizeAt(texture, mipLevel);
      const descriptor = {
        size: 256 * Math.min(size[1] * size[2], 24),
        usage: COPY_SRC | COPY_DST,
      };
      const { object: buffer } = s.create('buffer', 'createBuffer', descriptor);
      const encoder = s.device.createCommandEncoder();
      const rows = { buffer, bytesPerRow: 256, rowsPerImage: size[1] };
      encoder.copyTextureToBuffer({ texture: texture.object, mipLevel }, rows, size);
      s.call(s.device.queue, 'submit', [s.call(encoder, 'finish')]);
    }
  }
}
