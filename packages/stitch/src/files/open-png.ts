import { checkSize } from '../image.ts';
import type { ImageFile, Samples } from '../types.ts';
import { viewOf, type FileBytes } from './file-bytes.ts';
import { coloursOf, decodePngSamples, readPngHeader, type PngHeader } from './png-samples.ts';
import { isLookupTable, PLAIN, withoutAlpha } from './samples.ts';

function lookupTableOf({ depth, palette }: PngHeader): Uint16Array | undefined {
  if (depth !== 8 || palette?.length !== 3 * 256) return undefined;
  const table = new Uint16Array(3 * 256).map((_, at) => 257 * palette[3 * (at % 256) + (at >> 8)]);
  return isLookupTable(table) ? table : undefined;
}

export async function openPng(file: FileBytes, name: string): Promise<ImageFile> {
  const bytes = await file.read(0, file.size);
  const size = { width: viewOf(bytes).getUint32(16), height: viewOf(bytes).getUint32(20) };
  checkSize(name, size);
  const header = readPngHeader(bytes);
  const palette = lookupTableOf(header);
  return {
    ...size,
    channels: header.hasColour && !palette ? 3 : 1,
    stack: palette ? { ...PLAIN, channels: [{ palette }] } : PLAIN,
    read: pixelReader(file, palette !== undefined),
  };
}

const pixelReader = (file: FileBytes, keepsIndices: boolean) => async (): Promise<Samples> => {
  const png = await decodePngSamples(await file.read(0, file.size));
  return keepsIndices ? png.data : withoutAlpha(png, coloursOf(png)).data;
};
