import { checkSize } from '../image.ts';
import type { ImageFile, Samples, Size } from '../types.ts';
import { viewOf, type FileBytes } from './file-bytes.ts';
import { PLAIN, sampleOfEach } from './samples.ts';

const isFrameMarker = (marker: number): boolean =>
  marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);

export async function openJpeg(file: FileBytes, name: string): Promise<ImageFile> {
  for (let at = 2; ;) {
    const segment = viewOf(await file.read(at, 10));
    if (segment.getUint8(0) !== 0xff) throw new Error('it has no frame');
    const marker = segment.getUint8(1);
    if (isFrameMarker(marker)) {
      const size = { width: segment.getUint16(7), height: segment.getUint16(5) };
      checkSize(name, size);
      if (segment.getUint8(4) !== 8)
        throw new Error(`its samples have ${segment.getUint8(4)} bits`);
      const channels = segment.getUint8(9) === 1 ? 1 : 3;
      return { ...size, channels, stack: PLAIN, read: () => decodeJpeg(file, size, channels) };
    }
    // Any number of 0xff may pad a marker.
    at += marker === 0xff ? 1 : 2 + segment.getUint16(2);
  }
}

async function decodeJpeg(
  file: FileBytes,
  { width, height }: Size,
  channels: 1 | 3,
): Promise<Samples> {
  // Every block of 8 × 8 takes at least a bit.
  if (width * height > 512 * file.size)
    throw new Error(`its pixels do not end within its ${file.size} bytes`);
  const { decode } = (await import('jpeg-js')).default;
  const { data } = decode(await file.read(0, file.size), {
    useTArray: true,
    formatAsRGBA: false,
    tolerantDecoding: false,
    maxResolutionInMP: (width * height + 1) / 1e6,
    maxMemoryUsageInMB: 64 + (32 * width * height) / 1e6,
  });
  return channels === 3 ? data : sampleOfEach(data, 0, 3);
}
