import { difference, pattern, type Check } from './check.ts';

/** Uploads to, samples, draws on and reads back a second layer, and sees that the first is intact. */
export const checkSecondLayer: Check = async (bench) => {
  const { device, info } = bench;
  const layer = Math.floor(info.limits.bindingBytes / 4);
  const words = layer + 16;
  const [start, seam] = [pattern(16), pattern(16, 100)];
  const [layered, small] = [bench.allocate(words), bench.allocate(16)];
  device.write(layered, 0, start);
  device.write(layered, layer - 8, seam);
  await bench.submit(
    { kind: 'copy', source: layered, sourceOffset: layer - 8, target: small, offset: 0, words: 16 },
    { kind: 'copy', source: small, sourceOffset: 0, target: layered, offset: layer + 8, words: 8 },
  );
  const [sampled, first, second] = await Promise.all([
    device.read(small, 0, 16),
    device.read(layered, 0, 16),
    device.read(layered, layer, 16),
  ]);
  const description =
    difference('sampling across two texture layers', sampled, seam) ??
    difference('the first of two texture layers', first, start) ??
    difference('the second of two texture layers', second, [...seam.slice(8), ...seam.slice(0, 8)]);
  return description === undefined ? undefined : { description };
};
