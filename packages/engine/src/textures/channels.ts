/** Kernels between a format's texels and plain vectors of its channels. */
import {
  construct,
  decodeTexel,
  encodeTexel,
  input,
  kernel,
  output,
  TEXTURE_FORMATS,
  variants,
  vectorOf,
  wordsTypeOf,
  type FormatInfo,
  type NumericType,
  type TextureFormat,
  type Value,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';
import type { Words } from './boxes.ts';

export const channelsTypeOf = (format: FormatInfo, lanes = format.bits.length): NumericType =>
  vectorOf(format.scalar, lanes);

const encoder = /* @__PURE__ */ variants((name: TextureFormat, type: NumericType) => {
  const format = TEXTURE_FORMATS[name];
  const parameters = { channels: input(type), texels: output(wordsTypeOf(format)) };
  return kernel('encodeTexels', parameters, ({ channels }, i) => {
    const given = channels.at(i).lanes();
    const lanes = [0, 0, 0, 1].map((spare, channel) => given[channel] ?? spare);
    return { texels: encodeTexel(construct(channelsTypeOf(format, 4), lanes), format) as never };
  });
});

const decoder = /* @__PURE__ */ variants((name: TextureFormat, lanes: number) => {
  const format = TEXTURE_FORMATS[name];
  const type = channelsTypeOf(format, lanes);
  const parameters = { texels: input(wordsTypeOf(format)), channels: output(type) };
  return kernel('decodeTexels', parameters, ({ texels }, i) => {
    const all: Value[] = decodeTexel(texels.at(i), format).lanes();
    return { channels: construct(type, all.slice(0, lanes)) };
  });
});

/** Channels that the elements lack are as in (0, 0, 0, 1). */
export function encoded(runner: Runner, channels: DeviceBuffer, { name }: FormatInfo): Words {
  return runner.run(encoder(name, channels.type), channels.length, { channels }).texels.as('u32');
}

export function decoded(
  runner: Runner,
  words: Words,
  format: FormatInfo,
  lanes = format.bits.length,
): DeviceBuffer {
  const texels = words.as(wordsTypeOf(format));
  return runner.run(decoder(format.name, lanes), texels.length, { texels }).channels;
}
