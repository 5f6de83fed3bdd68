import type { Mosaic } from '@isobit/stitch';
import { middleRange } from '../percentiles.ts';

/** Every `shrink`th pixel, with the contrast stretched. What no tile covers is clear. */
export async function previewOf(mosaic: Mosaic, shrink: number): Promise<ImageData> {
  const [width, height] = [mosaic.width, mosaic.height].map((side) => Math.ceil(side / shrink));
  const { channels } = mosaic;
  const levels = new Float32Array(width * height * channels);
  let [row, filled] = [0, 0];
  for await (const band of mosaic.bands()) {
    for (let y = 0; y < band.height; y++) {
      if (row++ % shrink > 0) continue;
      for (let x = 0; x < band.width; x += shrink)
        for (let k = 0; k < channels; k++)
          levels[filled++] = band.data[(y * band.width + x) * channels + k];
    }
  }
  const [dark, bright] = middleRange(levels.filter(Boolean), 0.002);
  const preview = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let k = 0; k < 3; k++) {
      const level = levels[pixel * channels + (k % channels)];
      preview.data[4 * pixel + k] = (255 * (level - dark)) / (bright - dark || 1);
      if (level !== 0) preview.data[4 * pixel + 3] = 255;
    }
  }
  return preview;
}
